//! A table shows a map's stored rows beside their input, with a line for each item and the models side by side.

use std::{collections::HashSet, iter};

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{
    Journal,
    sheet::{Cell, Format},
};
use crate::{
    base::{fingerprint::Fingerprint, json},
    contract::{error::Result, results::MapRow},
    delegate::items::ItemList,
    documents::Record,
    workspace::{OutputFile, Receipts},
};

/// The columns that follow an answer's own, if any row has something for them.
const EXTRAS: [&str; 3] = ["correct", "unverified", "error"];

pub struct Table {
    pub output: OutputFile,
    format: Format,
    receipts: Receipts,
}

/// What a table is made from.
pub struct Contents<'a> {
    pub list: &'a ItemList,
    pub journal: &'a mut Journal,
    /// The names of the input's columns. Empty unless the items are records.
    pub columns: &'a IndexSet<String>,
    /// The schema's fields, which set the order of the answer's columns.
    pub fields: &'a [&'a str],
    /// Works out a row's `correct` for an item.
    pub mark: &'a dyn Fn(usize, &mut MapRow),
}

/// A line of the table comes from an item, or from a kept row whose file was not read.
#[derive(Clone, Copy)]
enum Origin {
    Item(usize),
    Kept(u64),
}

impl Table {
    pub fn new(output: OutputFile) -> Result<Self> {
        Ok(Self { format: Format::of(&output.name())?, receipts: Receipts::open(output.entry.parent()), output })
    }

    /// Fails now if `write` would refuse, so that no generation is wasted.
    pub fn check(&self) -> Result<()> {
        self.receipts.check(&self.output)
    }

    /// `record` gives an item's input again, and is asked in order. Gives how many cells had to be cut.
    pub fn write(
        &self,
        request: Fingerprint,
        mut contents: Contents,
        mut record: impl FnMut(usize) -> Result<Option<Record>>,
    ) -> Result<usize> {
        let list = contents.list;
        let columns = contents.columns;
        let read: HashSet<&str> = list.paths.iter().map(|path| &**path).collect();
        let kept = if list.models == [None] { contents.journal.others() } else { Vec::new() };
        let origins = || (0..list.items().len()).map(Origin::Item).chain(kept.iter().copied().map(Origin::Kept));

        let mut places = IndexMap::<String, (Value, bool)>::new();
        let mut answers = IndexSet::<String>::from_iter(contents.fields.iter().map(|field| (*field).to_owned()));
        let mut extras = [false; EXTRAS.len()];
        let mut has_kept = false;
        for origin in origins() {
            for row in contents.rows(origin, &read)?.into_iter().flatten() {
                has_kept |= matches!(origin, Origin::Kept(_));
                for (name, value) in place_of(&row) {
                    let (first, varies) = places.entry(name).or_insert((value.clone(), false));
                    *varies |= *first != value;
                }
                answers.extend(answer_of(&row).into_keys());
                extras.iter_mut().zip(extras_of(&row)).for_each(|(is_used, cell)| *is_used |= cell.is_some());
            }
        }
        // A record shows its own columns, and its place only where it takes that to tell the records apart.
        places.retain(|name, (_, varies)| columns.is_empty() || has_kept || *varies && name != "row");
        let answer_names = || {
            answers
                .iter()
                .map(String::as_str)
                .chain(EXTRAS.into_iter().zip(extras).filter(|(_, is_used)| *is_used).map(|(name, _)| name))
        };
        let own: Vec<&String> = places.keys().chain(columns).collect();
        let named_for = |model: &Option<String>, name: &str| match model {
            Some(model) => format!("{name} ({model})"),
            None if own.iter().any(|own| own.eq_ignore_ascii_case(name)) => format!("{name} (answer)"),
            None => name.to_owned(),
        };
        let names = list.models.iter().flat_map(|model| answer_names().map(|name| named_for(model, name)));
        let header: Vec<Cell> = own.iter().map(|name| (*name).clone()).chain(names).map(Cell::Text).collect();

        let mut line = |origin: Origin| {
            let rows = contents.rows(origin, &read)?;
            let Some(place) = rows.iter().flatten().next().map(place_of) else { return Ok(None) };
            let mut cells: Vec<Cell> = places.keys().map(|name| cell(place.get(name))).collect();
            cells.resize(own.len(), cell(None));
            if let (Origin::Item(item), false) = (origin, columns.is_empty()) {
                for (name, value) in record(item)?.iter().flat_map(Record::fields) {
                    columns
                        .get_index_of(&*name)
                        .into_iter()
                        .for_each(|index| cells[places.len() + index] = Cell::guess(value));
                }
            }
            for row in &rows {
                let (answer, more) = row.as_ref().map(|row| (answer_of(row), extras_of(row))).unwrap_or_default();
                cells.extend(answers.iter().map(|name| match (answer.get(name), row) {
                    (Some(Value::String(text)), Some(MapRow { answer: Some(_), .. })) => Cell::guess(text.trim()),
                    (value, _) => cell(value),
                }));
                cells.extend(
                    more.into_iter()
                        .zip(extras)
                        .filter(|(_, is_used)| *is_used)
                        .map(|(text, _)| Cell::Text(text.unwrap_or_default())),
                );
            }
            Ok(Some(cells))
        };
        let mut lines = iter::once(Ok(header)).chain(origins().filter_map(|origin| line(origin).transpose()));
        let mut cut_cells = 0;
        self.receipts
            .write(&self.output, request, |file| self.format.write(file, &mut lines).map(|cut| cut_cells = cut))?;
        Ok(cut_cells)
    }
}

impl Contents<'_> {
    /// A line's row for each model. A kept row of a file that was `read` is for text that is gone, and is left out.
    fn rows(&mut self, origin: Origin, read: &HashSet<&str>) -> Result<Vec<Option<MapRow>>> {
        match origin {
            Origin::Kept(offset) => Ok(vec![
                Some(self.journal.other_row(offset)?).filter(|row| !read.contains(row.row_key.path.0.as_str())),
            ]),
            Origin::Item(item) => (0..self.list.models.len())
                .map(|model| {
                    let mut row = self.journal.row(self.list, self.list.slot(model, item))?;
                    row.iter_mut().for_each(|row| (self.mark)(item, row));
                    Ok(row)
                })
                .collect(),
        }
    }
}

fn place_of(row: &MapRow) -> IndexMap<String, Value> {
    let place = if let Value::Object(place) = json::value(&row.row_key.place) { place } else { Default::default() };
    iter::once(("path".to_owned(), row.row_key.path.0.as_str().into())).chain(place).collect()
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
    let unverified = row.support.unverified.as_ref().filter(|unverified| !unverified.is_empty());
    let error = row.error.as_ref().map(|error| format!("{}: {}", error.name(), error.cause()));
    [row.correct.map(|is_correct| is_correct.to_string()), unverified.map(|unverified| unverified.join(", ")), error]
}

fn cell(value: Option<&Value>) -> Cell {
    match value {
        None | Some(Value::Null) => Cell::Text(String::new()),
        Some(Value::String(text)) => Cell::Text(text.clone()),
        Some(Value::Number(number)) => Cell::Number(number.to_string()),
        Some(other) => Cell::Text(other.to_string()),
    }
}
