//! A table shows a map's stored rows beside their input, with a line for each item and the models
//! side by side.

use std::{collections::HashSet, iter};

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Consumer, Store};
use crate::{
    base::{fingerprint::Fingerprint, json},
    contract::{
        error::{Error, Result},
        results::{MapResult, MapRow, Verbatim},
    },
    delegate::{
        answer::JsonSchema,
        input::items::{Cursor, ItemContent, Items},
    },
    jobs::Control,
    tables::write::{Cell, Format, Rows},
    workspace::{OutputFile, Receipts, Stamp},
};

/// The columns that follow an answer's own, if any row has something for them.
const EXTRAS: [&str; 5] = ["correct", "confidence", "corrected", "unverified", "error"];

const REPEAT: &str =
    "The table was not written. Repeat the call: the answers for unchanged rows are kept.";

pub struct TableFile {
    pub output: OutputFile,
    format: Format,
    receipts: Receipts,
}

pub struct Table<'a> {
    file: &'a TableFile,
    request: Fingerprint,
    items: &'a Items,
    control: &'a Control,
    /// The schema's fields, which set the order of the answer's columns.
    fields: Vec<String>,
    /// The array field that gives a line for each of its elements.
    expanded: Option<&'a str>,
    /// The fields that the schema calls integers. They may be ids, so they repeat on each line of
    /// an expanded item.
    integers: Vec<String>,
    /// How many cells were too long for the format. None until the table is written.
    cut_cells: Option<usize>,
}

/// What one line of the table is made from.
struct Line {
    /// None for a kept row, whose file was not read.
    item: Option<usize>,
    /// By model. At least one is there.
    rows: Vec<Option<MapRow>>,
}

/// The columns, which are known only when all rows have been seen.
struct Layout {
    places: Vec<String>,
    answers: IndexSet<String>,
    extras: [bool; EXTRAS.len()],
    /// With `expand`: the input's columns that hold amounts, which are numbers with a fraction
    /// somewhere.
    amounts: HashSet<usize>,
}

impl TableFile {
    pub fn new(output: OutputFile) -> Result<Self> {
        Ok(Self {
            format: Format::of(&output.name())?,
            receipts: Receipts::open(output.entry.parent()),
            output,
        })
    }

    /// Replaces the file in one step. It gives how many cells were too long for the format, and
    /// were cut.
    pub fn write(&self, request: Fingerprint, rows: Rows) -> Result<usize> {
        let mut cut_cells = 0;
        self.receipts.write(
            &self.output,
            Stamp {
                request,
                input: None,
            },
            |file| {
                cut_cells = self.format.write(file, rows)?;
                Ok(())
            },
        )?;
        Ok(cut_cells)
    }

    /// Fails now if writing would be refused, so that no generation is wasted.
    pub fn check(&self) -> Result<()> {
        self.receipts.check(&self.output, None)
    }
}

impl Consumer for Table<'_> {
    fn finish(&mut self, store: &mut dyn Store) -> Result<()> {
        let layout = self.layout(store)?;
        let mut cursor = self.items.cursor();
        let lines = self.lines(store).flat_map(|line| {
            match line.and_then(|line| self.cells(&layout, &line, &mut cursor)) {
                Ok(lines) => lines.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        });
        let mut lines = iter::once(Ok(self.header(&layout))).chain(lines);
        let cut_cells = self.file.write(self.request, &mut lines)?;
        drop(lines);
        self.cut_cells = Some(cut_cells);
        Ok(())
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        result.table = self.cut_cells.map(|_| Verbatim(self.file.output.name()));
        if let Some(cut @ 1..) = self.cut_cells {
            let warning = format!(
                "Cells that were cut at the 32,767 characters that .xlsx allows: {cut}. The stored rows are whole."
            );
            result.job_report.warnings.push(warning.into());
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(
        file: &'a TableFile,
        request: Fingerprint,
        items: &'a Items,
        control: &'a Control,
        schema: Option<&JsonSchema>,
        expanded: Option<&'a str>,
    ) -> Result<Self> {
        let names = schema.map(JsonSchema::fields).unwrap_or_default();
        let is_array = |field: &str| {
            names.contains(&field)
                && schema.is_some_and(|schema| schema.names_type(&[Some(field)], "array"))
        };
        if let Some(field) = expanded.filter(|field| !is_array(field)) {
            return Err(Error::invalid_arguments(format!(
                "expand: json_schema has no top-level field {field:?} of type array"
            )));
        }
        let mut fields = Vec::new();
        for field in &names {
            let inner = match schema {
                Some(schema) if expanded == Some(field) => schema.fields_at(&[Some(field), None]),
                _ => Vec::new(),
            };
            if inner.is_empty() {
                fields.push((*field).to_owned());
            }
            for name in inner {
                fields.push(element_column(field, name, names.contains(&name)));
            }
        }
        let has_type = |field: &str, name: &str| {
            schema.is_some_and(|schema| schema.names_type(&[Some(field)], name))
        };
        let integers = names
            .iter()
            .filter(|field| has_type(field, "integer") && !has_type(field, "number"));
        let integers = integers.map(|field| (*field).to_owned()).collect();
        Ok(Self {
            file,
            request,
            items,
            control,
            fields,
            expanded,
            integers,
            cut_cells: None,
        })
    }

    /// The answer's columns, once for each line that the row takes. One with no elements still
    /// takes one.
    fn answers_of(&self, row: &MapRow) -> Vec<IndexMap<String, Value>> {
        let mut rest = answer_of(row);
        let Some(field) = self.expanded else {
            return vec![rest];
        };
        let Some(Value::Array(elements)) = rest
            .shift_remove(field)
            .filter(|value| value.get(0).is_some())
        else {
            return vec![rest];
        };
        let mut answers = Vec::new();
        for element in elements {
            let mut answer = rest.clone();
            // An item's own amount stands once, so that its column adds up.
            if !answers.is_empty() {
                answer.retain(|name, value| !value.is_number() || self.integers.contains(name));
            }
            if let Value::Object(inner) = element {
                for (name, value) in inner {
                    let is_taken = rest.contains_key(&name)
                        || self.fields.contains(&format!("{field}.{name}"));
                    answer.insert(element_column(field, &name, is_taken), value);
                }
            } else {
                answer.insert(field.to_owned(), element);
            }
            answers.push(answer);
        }
        answers
    }

    /// The lines that have a row: one for each item, and then one for each kept row.
    fn lines(&self, store: &mut dyn Store) -> impl Iterator<Item = Result<Line>> {
        let read: HashSet<&str> = self.items.list.paths.iter().map(|path| &**path).collect();
        let lines = (0..).map_while(move |index| self.line_at(index, store, &read).transpose());
        lines.filter(|line| {
            line.as_ref()
                .map_or(true, |line| line.rows.iter().any(Option::is_some))
        })
    }

    /// None after the last. `read` are the paths of the files that the call read.
    fn line_at(
        &self,
        index: usize,
        store: &mut dyn Store,
        read: &HashSet<&str>,
    ) -> Result<Option<Line>> {
        self.control.check_halt()?;
        let list = &self.items.list;
        let Some(kept) = index.checked_sub(list.items().len()) else {
            let mut rows = Vec::new();
            for model in 0..list.models.len() {
                rows.push(
                    store
                        .row(list, list.slot(model, index))?
                        .map(|row| row.result),
                );
            }
            return Ok(Some(Line {
                item: Some(index),
                rows,
            }));
        };
        if list.models != [None] {
            return Ok(None);
        }
        let Some(row) = store.other_row(kept)? else {
            return Ok(None);
        };
        // A kept row of a file that was read is for text that is gone.
        let is_gone = read.contains(&*row.row_key.path.0);
        Ok(Some(Line {
            item: None,
            rows: vec![if is_gone { None } else { Some(row) }],
        }))
    }

    fn layout(&self, store: &mut dyn Store) -> Result<Layout> {
        let mut places = IndexMap::<String, (Value, bool)>::new();
        let mut answers: IndexSet<String> = self.fields.iter().cloned().collect();
        let mut extras = [false; EXTRAS.len()];
        let mut has_kept = false;
        let mut amounts = HashSet::new();
        let mut cursor = self.items.cursor();
        for line in self.lines(store) {
            let line = line?;
            has_kept |= line.item.is_none();
            if self.expanded.is_some() {
                let cells = self
                    .input_cells(&line, &mut cursor)?
                    .into_iter()
                    .enumerate();
                amounts.extend(
                    cells
                        .filter(|(_, cell)| cell.has_fraction())
                        .map(|(column, _)| column),
                );
            }
            for row in line.rows.iter().flatten() {
                for (name, value) in place_of(row) {
                    let (first, varies) = places.entry(name).or_insert((value.clone(), false));
                    *varies |= *first != value;
                }
                answers.extend(
                    self.answers_of(row)
                        .into_iter()
                        .flat_map(IndexMap::into_keys),
                );
                for (is_used, cell) in extras.iter_mut().zip(extras_of(row)) {
                    *is_used |= cell.is_some();
                }
            }
        }
        // A record shows its own columns, and its place only where it takes that to tell the
        // records apart.
        places.retain(|name, (_, varies)| {
            self.items.columns.is_empty() || has_kept || *varies && name != "row"
        });
        Ok(Layout {
            places: places.into_keys().collect(),
            answers,
            extras,
            amounts,
        })
    }

    fn header(&self, layout: &Layout) -> Vec<Cell> {
        let own: Vec<&String> = layout.places.iter().chain(&self.items.columns).collect();
        let mut names: Vec<String> = own.iter().copied().cloned().collect();
        for model in &self.items.list.models {
            let answer_names = layout
                .answers
                .iter()
                .map(String::as_str)
                .chain(layout.used(EXTRAS));
            names.extend(answer_names.map(|name| match model {
                Some(model) => format!("{name} ({model})"),
                None if own.iter().any(|own| own.eq_ignore_ascii_case(name)) => {
                    format!("{name} (answer)")
                }
                None => name.to_owned(),
            }));
        }
        names.into_iter().map(Cell::Text).collect()
    }

    /// The cells of each line that `line` expands to.
    fn cells(&self, layout: &Layout, line: &Line, cursor: &mut Cursor) -> Result<Vec<Vec<Cell>>> {
        let place = line
            .rows
            .iter()
            .flatten()
            .next()
            .map(place_of)
            .unwrap_or_default();
        let mut start: Vec<Cell> = layout
            .places
            .iter()
            .map(|name| cell(place.get(name)))
            .collect();
        start.extend(self.input_cells(line, cursor)?);
        let answers: Vec<Vec<_>> = line
            .rows
            .iter()
            .map(|row| row.iter().flat_map(|row| self.answers_of(row)).collect())
            .collect();
        let mut lines = vec![start; answers.iter().map(Vec::len).max().unwrap_or(1)];
        for (index, cells) in lines.iter_mut().enumerate() {
            if index > 0 {
                for column in &layout.amounts {
                    cells[layout.places.len() + column] = cell(None);
                }
            }
            for (row, answers) in line.rows.iter().zip(&answers) {
                let is_free_text = row.as_ref().is_some_and(|row| row.answer.is_some());
                cells.extend(layout.answers.iter().map(|name| {
                    match answers.get(index).and_then(|answer| answer.get(name)) {
                        Some(Value::String(text)) if is_free_text => Cell::guess(text.trim()),
                        value => cell(value),
                    }
                }));
                let extras = row.as_ref().map(extras_of).unwrap_or_default();
                cells.extend(
                    layout
                        .used(extras)
                        .map(|text| text.map_or(cell(None), |text| Cell::guess(&text))),
                );
            }
        }
        Ok(lines)
    }

    /// The record's own columns.
    fn input_cells(&self, line: &Line, cursor: &mut Cursor) -> Result<Vec<Cell>> {
        let columns = &self.items.columns;
        let mut cells = vec![cell(None); columns.len()];
        if let Some(item) = line.item
            && !columns.is_empty()
            && let ItemContent::Record(.., record) = cursor
                .read_whole(item)
                .map_err(|error| error.with_hint(REPEAT))?
        {
            for (column, (name, shown)) in record.fields().enumerate() {
                let cell = Cell::of_record(&record, column, shown);
                if let Some(index) = columns.get_index_of(&*name) {
                    cells[index] = cell;
                }
            }
        }
        Ok(cells)
    }
}

impl Layout {
    fn used<T>(&self, extras: [T; EXTRAS.len()]) -> impl Iterator<Item = T> + use<T> {
        extras
            .into_iter()
            .zip(self.extras)
            .filter_map(|(extra, is_used)| is_used.then_some(extra))
    }
}

fn element_column(field: &str, name: &str, is_taken: bool) -> String {
    if is_taken {
        format!("{field}.{name}")
    } else {
        name.to_owned()
    }
}

fn place_of(row: &MapRow) -> IndexMap<String, Value> {
    let place = if let Value::Object(place) = json::value(&row.row_key.place) {
        place
    } else {
        Default::default()
    };
    iter::once(("path".to_owned(), row.row_key.path.0.as_str().into()))
        .chain(place)
        .collect()
}

fn answer_of(row: &MapRow) -> IndexMap<String, Value> {
    let only = |name: &str, value: Value| IndexMap::from([(name.to_owned(), value)]);
    match (&row.json, &row.answer, &row.written) {
        (Some(Value::Object(fields)), ..) => fields.clone().into_iter().collect(),
        (Some(value), ..) => only("answer", value.clone()),
        (_, Some(text), _) => only("answer", text.as_str().into()),
        (.., Some(path)) => only("written", path.0.as_str().into()),
        _ => IndexMap::new(),
    }
}

fn extras_of(row: &MapRow) -> [Option<String>; EXTRAS.len()] {
    let unverified = row
        .support
        .unverified
        .as_ref()
        .filter(|unverified| !unverified.is_empty());
    let error = row
        .error
        .as_ref()
        .map(|error| format!("{}: {}", error.name(), error.cause()));
    [
        row.correct.map(|is_correct| is_correct.to_string()),
        row.confidence.as_ref().map(ToString::to_string),
        row.corrected.map(|is_corrected| is_corrected.to_string()),
        unverified.map(|unverified| unverified.join(", ")),
        error,
    ]
}

fn cell(value: Option<&Value>) -> Cell {
    Cell::of_json(value.unwrap_or(&Value::Null))
}
