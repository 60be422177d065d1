//! Reads a table of examples, which is shaped as `table` writes one. A wrong example is refused with its row.

use serde_json::{Map, Value};

use super::Example;
use crate::{
    base::{fingerprint, json, limits, text},
    contract::error::{Error, Result},
    delegate::{
        answer::{Given, JsonSchema},
        items::folded,
        map::Plan,
    },
    documents::{Content, Fault, Record, Shape},
    workspace::Selection,
};

pub fn read(plan: &Plan, selection: Selection) -> Result<Vec<Example>> {
    let [file] = &selection.files[..] else { return Err(Error::invalid_arguments("examples: it must name one file")) };
    let name = file.entry.name();
    let unreadable = |fault: Fault| Error::invalid_arguments(format!("examples: cannot read {name:?}: {fault}."));
    let mut examples = Vec::new();
    for segment in plan.task.open(&file.entry, plan.task.options(Shape::Records)?).map_err(unreadable)?.segments() {
        let segment = segment.map_err(unreadable)?;
        let Content::Record(record) = segment.content else { continue };
        let row = format!("examples: row {} of {name:?}", segment.place.fields().row.unwrap_or_default());
        examples.push(example(plan, &record, &row)?);
        if examples.len() > limits::EXAMPLES {
            return Err(Error::invalid_arguments(format!(
                "examples: there are more than the limit of {}",
                limits::EXAMPLES
            )));
        }
    }
    if examples.is_empty() {
        Err(Error::invalid_arguments(format!("examples: {name:?} has no rows below its header")))
    } else {
        Ok(examples)
    }
}

/// `row` names it in messages.
fn example(plan: &Plan, record: &Record, row: &str) -> Result<Example> {
    let fields = plan.schema().map(JsonSchema::fields).unwrap_or_default();
    let cell = |name: &str| cell(record, name);
    // Beside an input column of the same name, a table calls it "kind (answer)".
    let answer_cell = |name: &str| cell(&format!("{name} (answer)")).or_else(|| cell(name));
    let only_answer = || answer_cell("answer").or_else(|| cell(plan.arguments.expected.as_deref()?));
    let lacks = |what: &str| {
        Error::invalid_arguments(format!("{row} has no {what}."))
            .quoting(format!("Its columns are {}.", text::list(&record.header.names, 50)))
    };

    let answer = match plan.schema() {
        None => {
            Given::Text(only_answer().filter(|answer| !answer.is_empty()).ok_or_else(|| lacks("answer"))?.to_owned())
        }
        Some(schema) => {
            let of_field = |field: &&str| {
                let text = answer_cell(field).or_else(|| only_answer().filter(|_| fields.len() == 1))?;
                Some(((*field).to_owned(), typed(text, schema, &[Some(field)])?))
            };
            let value = match &fields[..] {
                [] => only_answer().and_then(|text| typed(text, schema, &[])),
                _ => Some(fields.iter().filter_map(of_field).collect::<Map<_, _>>())
                    .filter(|found| !found.is_empty())
                    .map(Value::from),
            };
            let value = value.ok_or_else(|| lacks("answer in the schema's fields"))?;
            Given::Json(schema.validate(value).map_err(|mismatch| mismatch.into_refusal(row))?)
        }
    };

    let is_answer = |column: &str| {
        let names = if fields.is_empty() { &["answer"][..] } else { &fields };
        names.iter().any(|name| folded(name) == folded(column)) && cell(&format!("{column} (answer)")).is_none()
    };
    let shown: Vec<&String> =
        plan.items.columns.iter().filter(|column| plan.items.cutter.shows(column) && !is_answer(column)).collect();
    let lines: Vec<String> = shown.iter().filter_map(|column| Some(format!("{column}: {}", cell(column)?))).collect();
    let text = match (cell("text"), &shown[..]) {
        _ if !lines.is_empty() => lines.join("\n"),
        (Some(text), [only]) => format!("{only}: {text}"),
        (Some(text), _) => text.to_owned(),
        (None, _) => return Err(lacks("column of the input, and no column named text")),
    };
    Ok(Example { fingerprint: fingerprint::of(&text), text, answer })
}

/// Without the mark that keeps a spreadsheet from running it as a formula.
fn cell<'a>(record: &'a Record, name: &str) -> Option<&'a str> {
    let text = record.fields().find(|(column, _)| folded(column) == folded(name))?.1.trim();
    Some(text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text))
}

/// The value that a cell stands for at `path` of the schema. None if it is blank, and that is no value there.
fn typed(text: &str, schema: &JsonSchema, path: &[Option<&str>]) -> Option<Value> {
    let listed = schema.choices(path).into_iter().find(|choice| json::as_words(choice).eq_ignore_ascii_case(text));
    match listed {
        Some(listed) => Some(listed),
        None if text.is_empty() && schema.allows_null(path) => Some(Value::Null),
        None if schema.names_type(path, "string") && !(text.is_empty() && schema.is_choice(path)) => Some(text.into()),
        None if text.is_empty() => None,
        None => Some(json::parse_exact(text).unwrap_or_else(|_| text.into())),
    }
}
