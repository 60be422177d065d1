//! A row is the cells of one line of a table. A record is a row together with the names of its
//! columns.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    /// From 1, as a spreadsheet numbers it.
    pub number: u64,
    /// All the cells in one string, since a table may have millions of rows.
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    /// The value behind each cell that is stored as a number, such as 0.1949 for `19%`, by its
    /// column.
    pub numbers: Vec<(u32, f64)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Each is different, and none is empty.
    pub names: Vec<String>,
    pub rows: HeaderRows,
    pub origin: Origin,
}

/// Which rows were taken for a header.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum HeaderRows {
    /// The first alone, the one that the caller gave, or in a format that names its fields, no row
    /// at all.
    Expected,
    /// The first row is a record like the rest.
    None,
    One(u64),
    Two(u64, u64),
}

/// What a table was read from, which tells how far its cells can be taken at their word.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// Text with this byte between its cells.
    Delimited(u8),
    /// A sheet or JSON, in which each number is stored as one.
    Typed,
    /// Mail, the lines of a log or a map's answers, none of which is a row of totals.
    Messages,
}

#[derive(Clone)]
pub struct Record {
    pub header: Arc<Header>,
    /// It may have fewer or more cells than the header has names.
    pub row: Row,
}

impl Row {
    pub fn new(number: u64, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut row = Self {
            number,
            ..Self::default()
        };
        for cell in cells {
            row.push(cell.as_ref());
        }
        row
    }

    /// With room for `bytes` of text in so many `cells`.
    pub fn with_room(number: u64, bytes: usize, cells: usize) -> Self {
        Self {
            number,
            text: String::with_capacity(bytes),
            ends: Vec::with_capacity(cells),
            numbers: Vec::new(),
        }
    }

    /// Adds a cell at its end.
    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.text += cell;
        self.ends.push(self.text.len() as u32);
    }

    /// How many cells it has.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// A cell past its end is empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else {
            return "";
        };
        let start = if column == 0 {
            0
        } else {
            self.ends[column - 1]
        };
        self.text
            .get(start as usize..end as usize)
            .unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The text of all its cells, with nothing between them.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Drops the blank cells at its end.
    pub fn trim_end(&mut self) {
        while self.width() > 0 && self.cell(self.width() - 1).trim().is_empty() {
            self.ends.pop();
        }
        self.text
            .truncate(self.ends.last().map_or(0, |end| *end as usize));
    }

    /// The number that the cell stores, in a format that has types.
    pub fn stored_number(&self, column: usize) -> Option<f64> {
        self.numbers
            .iter()
            .find(|(own, _)| *own as usize == column)
            .map(|(_, number)| *number)
    }

    /// About how many bytes of memory it holds.
    pub fn weight(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + size_of_val(&self.numbers[..])
    }
}

impl HeaderRows {
    /// For a warning. None if there is nothing to say.
    pub fn describe(self) -> Option<String> {
        match self {
            Self::Expected => None,
            Self::None => {
                Some("it has no header, so its columns are column_1, column_2 and so on".to_owned())
            }
            Self::One(row) => Some(format!("the header is row {row}")),
            Self::Two(upper, lower) => Some(format!("the header is rows {upper} and {lower}")),
        }
    }
}

impl Header {
    /// For a format that names its fields.
    pub fn of_names(names: Vec<String>, origin: Origin) -> Self {
        Self {
            names,
            rows: HeaderRows::Expected,
            origin,
        }
    }

    /// A column past the end of the header is named by its position.
    pub fn name(&self, index: usize) -> Cow<'_, str> {
        match (self.names.get(index), self.names.first()) {
            (Some(name), _) => name.into(),
            (None, Some(first)) if *first == Self::numbered(0) => Self::numbered(index).into(),
            _ => Self::unnamed(index).into(),
        }
    }

    /// The name of a column in a table with no header. `index` is from 0.
    pub fn numbered(index: usize) -> String {
        format!("column_{}", index + 1)
    }

    /// The name of a column that has none. `index` is from 0.
    pub fn unnamed(index: usize) -> String {
        format!("column {}", index + 1)
    }
}

impl Record {
    /// Each column's name and value. A cell past the end of the header is named by its position.
    pub fn fields(&self) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
        let named = self.header.names.len();
        let filled = (0..self.row.width().max(named))
            .filter(move |index| *index < named || !self.row.cell(*index).is_empty());
        filled.map(|index| (self.header.name(index), self.row.cell(index)))
    }
}
