//! Reads a table of examples, which is shaped as `table` writes one. A wrong example is refused
//! with its row.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::{Example, Form};
use crate::{
    base::{fingerprint, json, limits, strings},
    contract::error::{Error, Result},
    delegate::{
        answer::{AnswerValue, JsonSchema},
        input::{items::folded, survey::Opener},
    },
    tables,
    text::{Blame, Content, Fault, Record},
    workspace::Selection,
};

/// Makes examples of the rows of one table.
struct Reader<'a> {
    form: Form<'a>,
    fields: Vec<&'a str>,
    /// The input's columns that the model sees, each with its name as it is compared.
    shown: Vec<(&'a str, String)>,
    examples: Vec<Example>,
}

/// The examples in the one file of `selection`.
pub fn read(form: Form, opener: &Opener, selection: Selection) -> Result<Vec<Example>> {
    let [file] = &selection.files[..] else {
        return Err(Error::invalid_arguments("examples: it must name one file"));
    };
    let name = file.entry.name();
    let unreadable = |fault: Fault| match fault.blame {
        Blame::Stop => Error::shutting_down(),
        _ => Error::invalid_arguments(format!("examples: cannot read {name:?}: {fault}.")),
    };
    let mut reader = Reader::new(form);
    for segment in opener.open(&file.entry).map_err(unreadable)?.segments() {
        let segment = segment.map_err(unreadable)?;
        let Content::Record(record) = segment.content else {
            continue;
        };
        reader.add(
            &record,
            &format!(
                "examples: row {} of {name:?}",
                segment.place.fields().row.unwrap_or_default()
            ),
        )?;
    }
    reader.finish(&format!("{name:?} has no rows below its header"))
}

/// Each object is a row, and its keys are the columns.
pub fn of_list(form: Form, list: &[Map<String, Value>]) -> Result<Vec<Example>> {
    let mut reader = Reader::new(form);
    for (index, object) in list.iter().enumerate() {
        reader.add(
            &tables::json::record_of(index as u64 + 1, object.clone().into()),
            &format!("examples.{index}"),
        )?;
    }
    reader.finish("the list is empty")
}

impl<'a> Reader<'a> {
    fn new(form: Form<'a>) -> Self {
        let shown = form
            .items
            .columns
            .iter()
            .filter(|column| form.items.cutter.shows(column));
        let shown = shown
            .map(|column| (column.as_str(), folded(column)))
            .collect();
        Self {
            form,
            fields: form.schema.map(JsonSchema::fields).unwrap_or_default(),
            shown,
            examples: Vec::new(),
        }
    }

    fn add(&mut self, record: &Record, row: &str) -> Result<()> {
        if self.examples.len() == limits::EXAMPLES {
            let message = format!(
                "examples: there are more than the limit of {}",
                limits::EXAMPLES
            );
            return Err(Error::invalid_arguments(message));
        }
        self.examples.push(example(self, record, row)?);
        Ok(())
    }

    fn finish(self, if_empty: &str) -> Result<Vec<Example>> {
        if self.examples.is_empty() {
            return Err(Error::invalid_arguments(format!("examples: {if_empty}")));
        }
        Ok(self.examples)
    }
}

/// `row` names it in messages.
fn example(
    Reader {
        form,
        fields,
        shown,
        ..
    }: &Reader,
    record: &Record,
    row: &str,
) -> Result<Example> {
    let mut cells = HashMap::new();
    for (column, text) in record.fields() {
        cells
            .entry(folded(&column))
            .or_insert(without_formula_mark(text.trim()));
    }
    let cell = |name: &str| cells.get(&folded(name)).copied();
    // Beside an input column of the same name, a table calls it "kind (answer)".
    let answer_cell = |name: &str| cell(&format!("{name} (answer)")).or_else(|| cell(name));
    let only_answer = || answer_cell("answer").or_else(|| cell(form.expected?));
    let lacks = |what: &str| {
        Error::invalid_arguments(format!("{row} has no {what}.")).quoting(format!(
            "Its columns are {}.",
            strings::list(&record.header.names, 50)
        ))
    };

    let answer = match form.schema {
        None => AnswerValue::Text(
            only_answer()
                .filter(|answer| !answer.is_empty())
                .ok_or_else(|| lacks("answer"))?
                .to_owned(),
        ),
        Some(schema) => {
            let of_field = |field: &&str| {
                let text =
                    answer_cell(field).or_else(|| only_answer().filter(|_| fields.len() == 1))?;
                Some(((*field).to_owned(), typed(text, schema, &[Some(field)])?))
            };
            let value = match &fields[..] {
                [] => only_answer().and_then(|text| typed(text, schema, &[])),
                _ => Some(fields.iter().filter_map(of_field).collect::<Map<_, _>>())
                    .filter(|found| !found.is_empty())
                    .map(Value::from),
            };
            let value = value.ok_or_else(|| lacks("answer in the schema's fields"))?;
            AnswerValue::Json(
                schema
                    .validate(value)
                    .map_err(|mismatch| mismatch.into_refusal(row))?,
            )
        }
    };

    let answer_names = if fields.is_empty() {
        &["answer"][..]
    } else {
        fields
    };
    let answer_names: HashSet<String> = answer_names.iter().map(|name| folded(name)).collect();
    let is_answer = |column: &String| {
        answer_names.contains(column) && cell(&format!("{column} (answer)")).is_none()
    };
    let shown: Vec<_> = shown.iter().filter(|(_, key)| !is_answer(key)).collect();
    let lines: Vec<String> = shown
        .iter()
        .filter_map(|(name, key)| Some(format!("{name}: {}", cells.get(key)?)))
        .collect();
    let text = match (cell("text"), &shown[..]) {
        _ if !lines.is_empty() => lines.join("\n"),
        (Some(text), [(only, _)]) => format!("{only}: {text}"),
        (Some(text), _) => text.to_owned(),
        (None, _) => return Err(lacks("column of the input, and no column named text")),
    };
    Ok(Example {
        fingerprint: fingerprint::of(&text),
        text,
        answer,
    })
}

/// Without the mark that keeps a spreadsheet from running it as a formula.
fn without_formula_mark(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .unwrap_or(text)
}

/// The value that a cell stands for at `path` of the schema. None if it is blank, and that is no
/// value there.
fn typed(text: &str, schema: &JsonSchema, path: &[Option<&str>]) -> Option<Value> {
    let listed = schema
        .choices(path)
        .into_iter()
        .find(|choice| json::as_words(choice).eq_ignore_ascii_case(text));
    match listed {
        Some(listed) => Some(listed),
        None if text.is_empty() && schema.allows_null(path) => Some(Value::Null),
        None if schema.names_type(path, "string")
            && !(text.is_empty() && schema.is_choice(path)) =>
        {
            Some(text.into())
        }
        None if text.is_empty() => None,
        None => Some(json::parse_exact(text).unwrap_or_else(|_| text.into())),
    }
}
