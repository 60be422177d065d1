//! The columns of a map's table: the item's place, the input's own columns, and for each model the
//! answer and its extras.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::{
    base::json, contract::results::MapRow, delegate::input::items::Items, tables::write::Cell,
};

/// The columns that follow an answer's own, if any row has something for them.
const EXTRAS: [&str; 5] = ["correct", "confidence", "corrected", "unverified", "error"];

/// It is known only when all rows have been seen.
#[derive(Default)]
pub struct Layout {
    pub places: IndexMap<String, PlaceColumn>,
    pub answers: IndexSet<String>,
    /// Which of `EXTRAS` are used.
    extras: [bool; EXTRAS.len()],
    /// With `expand`: the input's columns that hold amounts, which are numbers with a fraction
    /// somewhere.
    pub amounts: HashSet<usize>,
}

pub struct PlaceColumn {
    first: Value,
    pub varies: bool,
}

impl Layout {
    /// Makes room for the row's place and its extras.
    pub fn add(&mut self, row: &MapRow) {
        for (name, value) in place_of(row) {
            let column = self.places.entry(name).or_insert(PlaceColumn {
                first: value.clone(),
                varies: false,
            });
            column.varies |= column.first != value;
        }
        for (is_used, extra) in self.extras.iter_mut().zip(extras_of(row)) {
            *is_used |= extra.is_some();
        }
    }

    pub fn header(&self, items: &Items) -> Vec<Cell> {
        let own: Vec<&String> = self.places.keys().chain(&items.columns).collect();
        let mut names: Vec<String> = own.iter().copied().cloned().collect();
        for model in &items.list.models {
            let answers = self.answers.iter().map(String::as_str);
            for name in answers.chain(self.used(EXTRAS)) {
                let is_taken = own.iter().any(|own| own.eq_ignore_ascii_case(name));
                names.push(match model {
                    Some(model) => format!("{name} ({model})"),
                    None if is_taken => format!("{name} (answer)"),
                    None => name.to_owned(),
                });
            }
        }
        names.into_iter().map(Cell::Text).collect()
    }

    pub fn place_cells(&self, row: Option<&MapRow>) -> Vec<Cell> {
        let place = row.map(place_of).unwrap_or_default();
        self.places
            .keys()
            .map(|name| cell(place.get(name)))
            .collect()
    }

    /// They are empty for a model that has no row.
    pub fn extra_cells(&self, row: Option<&MapRow>) -> Vec<Cell> {
        let extras = row.map(extras_of).unwrap_or_default();
        self.used(extras)
            .map(|text| text.map_or(cell(None), |text| Cell::guess(&text)))
            .collect()
    }

    fn used<T>(&self, extras: [T; EXTRAS.len()]) -> impl Iterator<Item = T> + use<T> {
        extras
            .into_iter()
            .zip(self.extras)
            .filter_map(|(extra, is_used)| is_used.then_some(extra))
    }
}

/// None gives an empty cell.
pub fn cell(value: Option<&Value>) -> Cell {
    Cell::of_json(value.unwrap_or(&Value::Null))
}

fn place_of(row: &MapRow) -> IndexMap<String, Value> {
    let mut columns = IndexMap::new();
    columns.insert("path".to_owned(), row.row_key.path.0.as_str().into());
    if let Value::Object(place) = json::value(&row.row_key.place) {
        columns.extend(place);
    }
    columns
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
