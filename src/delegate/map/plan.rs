//! A plan is a map's checked arguments, worked out once: the models, the items, and where the rows
//! go. It alone decides which workers make the rows, and which consumers get them.

use super::{
    destinations::{Destinations, is_rewriting},
    examples::{Examples, Form},
    request_hash, workers,
    workers::{Answerer, Copier, ExampleTaker, Rewriter, Worker},
};
use crate::{
    base::{fingerprint::Fingerprint, limits},
    contract::{
        arguments::{Map, MapEach, MapExamples},
        error::{Error, Result},
        results::JobReport,
    },
    delegate::{
        answer::{Condenser, JsonSchema, Model, ModelOptions},
        input::{
            items::{Choice, Cutter, Items, Listing},
            survey::{Survey, Vision},
        },
        rewrite,
        rows::{
            Consumer, Counts, Journal, Marker, Memory, Remarks, Review, Scores, Store, Table,
            Totals,
        },
        task,
        task::Task,
    },
    documents::Shape,
    engine::Engine,
    text::Fault,
    workspace::Selection,
};

pub struct Plan<'a> {
    pub task: &'a Task<'a>,
    pub arguments: &'a Map,
    pub request: Fingerprint,
    /// Never empty.
    pub models: Vec<Model<'a>>,
    pub items: Items,
    pub examples: Option<Examples>,
    /// How many rows the call is to have.
    pub total: u64,
    pub sampled_from: Option<u64>,
    destinations: Destinations,
}

impl<'a> Plan<'a> {
    /// It also gives the store, with the rows of earlier calls matched to the items.
    pub async fn new(task: &'a Task<'a>, arguments: &'a Map) -> Result<(Self, Box<dyn Store>)> {
        let cutter = Cutter::new(
            arguments,
            task::pattern(arguments.handling.match_.as_deref())?,
        );
        let destinations = Destinations::new(task, arguments)?;
        let selection = task.select(&destinations.entries())?;
        if destinations.file.is_some() && selection.files.len() != 1 {
            let error = Error::invalid_arguments("output_file: files must name one file");
            return Err(error.with_hint("For several files, pass output_dir."));
        }
        let example_file = match &arguments.examples {
            Some(MapExamples::String(path)) => Some(task.select_one("examples", path)?),
            _ => None,
        };
        let has_private = [&selection]
            .into_iter()
            .chain(&example_file)
            .any(|files| task.has_private(files));
        if arguments.review.is_some() {
            task.privacy.check_review()?;
        }
        let engines = engines(task, arguments, has_private).await?;
        let models: Vec<Model> = engines
            .iter()
            .map(|engine| model(task, arguments, engine))
            .collect::<Result<_>>()?;
        let request = request_hash::of(arguments, models[0].name());
        let journal = destinations.open(request, arguments.handling.dry_run, &task.control.halt)?;

        let is_stored = |fingerprint| {
            journal
                .as_ref()
                .is_some_and(|journal| journal.knows(fingerprint))
        };
        let most_items = if destinations.journal.is_none() && !arguments.handling.dry_run {
            limits::ITEMS_IN_MEMORY / models.len()
        } else {
            limits::ITEMS_WITH_OUTPUT
        };
        let choice = Choice {
            limit: arguments.limit,
            most_items: if arguments
                .sample
                .is_some_and(|size| size as usize <= most_items)
            {
                limits::ITEMS_WITH_OUTPUT
            } else {
                most_items
            },
            keeps_extents: arguments.handling.dry_run,
            is_stored: journal
                .as_ref()
                .is_some_and(|journal| !journal.is_empty())
                .then_some(&is_stored),
        };
        let mut items = list_items(task, arguments, selection, &engines, cutter, choice)?;
        let sampled_from = arguments
            .sample
            .map(|size| items.list.sample(size as usize));

        let store = matched_store(journal, arguments, &items);
        let total = items.list.selected_slots().count() as u64;
        let form = Form {
            items: &items,
            schema: models[0].schema.as_ref(),
            expected: arguments.expected.as_deref(),
        };
        let examples = match (&arguments.examples, example_file) {
            (Some(MapExamples::Array(list)), _) => Some(Examples::of_list(form, list)?),
            (_, Some(file)) => Some(Examples::read(form, &task.opener(Shape::Records)?, file)?),
            _ => None,
        };
        Ok((
            Self {
                task,
                arguments,
                request,
                models,
                items,
                examples,
                total,
                sampled_from,
                destinations,
            },
            store,
        ))
    }

    /// In the order in which they run. Loading a model takes longer than an item, so each finishes
    /// before the next starts.
    pub fn workers(&self, store: &dyn Store) -> Result<Vec<Box<dyn Worker + '_>>> {
        if let Some(folder) = &self.destinations.folder {
            let rewriter = Rewriter::new(
                self.task,
                self.arguments,
                &self.items,
                &self.models[0],
                self.request,
                folder,
                self.destinations.file.as_ref(),
            )?;
            return Ok(vec![Box::new(rewriter)]);
        }
        let mut workers: Vec<Box<dyn Worker>> = Vec::new();
        for (index, model) in self.models.iter().enumerate() {
            workers.push(Box::new(Answerer::new(
                self.arguments,
                &self.items,
                self.examples.as_ref(),
                model,
                index,
            )));
        }
        // A file or a page is shown under its own label. A caller who asks for randomness wants
        // each item asked.
        let is_random = self
            .arguments
            .question
            .temperature
            .as_ref()
            .is_some_and(|temperature| temperature.as_f64() > Some(0.0));
        if matches!(self.arguments.each, MapEach::Line | MapEach::Row) && !is_random {
            workers.push(Box::new(Copier::new(&self.items.list, store)));
        }
        if let Some(examples) = &self.examples {
            workers.push(Box::new(ExampleTaker {
                items: &self.items,
                examples,
                gives_confidence: self.arguments.review.is_some(),
            }));
        }
        Ok(workers)
    }

    /// In the order in which they add to the result.
    pub fn consumers(&self) -> Result<Vec<Box<dyn Consumer + '_>>> {
        let mut consumers: Vec<Box<dyn Consumer>> =
            vec![Box::new(Totals::new(self.arguments.handling.evidence))];
        if let Some(file) = &self.destinations.table {
            consumers.push(Box::new(Table::new(
                file,
                self.request,
                &self.items,
                self.task.control,
                self.schema(),
                self.arguments.expand.as_deref(),
            )?));
        }
        consumers.push(Box::new(Remarks::new(self.destinations.folder.is_some())));
        if let Some(schema) = self.schema()
            && self.models.len() == 1
        {
            consumers.push(Box::new(Counts::new(schema)));
        }
        if let Some(column) = &self.arguments.expected {
            let names = self
                .models
                .iter()
                .map(|model| model.name().unwrap_or_default().to_owned())
                .collect();
            let marker = Marker::new(column, self.schema())?;
            consumers.push(Box::new(Scores::new(
                &self.items,
                marker,
                names,
                self.destinations.journal.is_some(),
            )));
        }
        if let Some(most) = self.arguments.review {
            consumers.push(Box::new(Review::new(&self.items, most as usize)));
        }
        Ok(consumers)
    }

    /// The caller's `json_schema`.
    pub fn schema(&self) -> Option<&JsonSchema> {
        self.models[0].schema.as_ref()
    }

    /// What can be said of the call before it has any rows.
    pub fn report(&self) -> JobReport {
        let output = self
            .arguments
            .handling
            .output
            .as_deref()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let is_named_as_table = [".csv", ".tsv", ".xlsx"]
            .iter()
            .any(|extension| output.ends_with(extension));
        let mut report = self.items.survey.report();
        if is_named_as_table {
            report.warnings.push(
                "output holds JSON Lines, whatever its name. For a spreadsheet, pass table.".into(),
            );
        }
        if self.total == 0 {
            report
                .warnings
                .push("There is no item: the files are empty, or nothing matches.".into());
        }
        if self.destinations.folder.is_some() {
            let advice =
                workers::rewriting_advice(&self.items.survey.inputs, self.arguments.keep_format);
            report.warnings.extend(advice.map(Into::into));
        }
        report
    }
}

async fn engines(task: &Task<'_>, arguments: &Map, has_private: bool) -> Result<Vec<Engine>> {
    let Some(names) = &arguments.models else {
        return Ok(vec![
            task.engine(
                task.named_model(&arguments.question).as_deref(),
                has_private,
            )
            .await?,
        ]);
    };
    let mut engines = Vec::new();
    for name in names {
        engines.push(task.engine(Some(name), has_private).await?);
    }
    Ok(engines)
}

fn model<'a>(task: &Task<'a>, arguments: &'a Map, engine: &Engine) -> Result<Model<'a>> {
    let instructions = if is_rewriting(arguments) {
        rewrite::INSTRUCTIONS
    } else {
        Condenser::instructions(&arguments.handling)
    };
    let options = task.model_options(&arguments.question, &arguments.handling, instructions)?;
    let model = task.model(
        engine,
        ModelOptions {
            wants_probabilities: arguments.review.is_some(),
            ..options
        },
    )?;
    if model.budget.room(0) == 0 {
        Err(model.budget.too_small())
    } else {
        Ok(model)
    }
}

fn list_items(
    task: &Task,
    arguments: &Map,
    selection: Selection,
    engines: &[Engine],
    cutter: Cutter,
    choice: Choice,
) -> Result<Items> {
    let mut opener = task.opener(if arguments.keep_format {
        Shape::Editing
    } else {
        cutter.shape()
    })?;
    opener.options.table.header = arguments.header;
    opener.needs_text_of_pictures = task::needs_text(&arguments.handling);
    let vision = match arguments.each {
        MapEach::Line => Vision::Off("each: \"line\" needs lines"),
        _ => Vision::Of(engines.into()),
    };
    let mut listing = Listing::new(choice);
    let mut survey = Survey::take(&opener, selection, vision, |file, input, segments| {
        let is_long_text =
            !input.document.is_converted() && input.document.size > limits::REWRITE_BYTES as u64;
        if is_rewriting(arguments) && is_long_text {
            return Err(Fault::too_large("for rewriting, it", limits::REWRITE_BYTES).into());
        }
        listing.visit(&cutter, file, input, segments)
    })?;
    for engine in engines {
        survey.note_engine(engine);
    }
    let models = arguments.models.as_ref().map_or(vec![None], |names| {
        names.iter().cloned().map(Some).collect()
    });
    Ok(listing.finish(cutter, survey, models))
}

fn matched_store(journal: Option<Journal>, arguments: &Map, items: &Items) -> Box<dyn Store> {
    let Some(mut journal) = journal else {
        return Box::new(Memory::default());
    };
    let is_partial =
        arguments.limit.or(arguments.sample).is_some() || arguments.handling.match_.is_some();
    journal.assign(&items.list, is_partial, arguments.corrections.is_some());
    Box::new(journal)
}
