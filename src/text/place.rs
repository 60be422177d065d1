//! A place says where in its file a text stands.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::contract::results;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// Nothing narrower than the file is known.
    File,
    /// The first line of the text, as `grep -n` counts.
    Line(u64),
    Page(u64),
    Slide(u64),
    /// As a spreadsheet numbers it.
    Row {
        sheet: Option<Arc<str>>,
        row: u64,
    },
    /// What a sheet has beside its rows.
    Sheet(Arc<str>),
    /// A heading, an attachment or a notebook cell.
    Section(Arc<str>),
}

impl Place {
    pub fn in_sheet(sheet: &Arc<str>, row: u64) -> Self {
        Self::Row {
            sheet: Some(sheet.clone()),
            row,
        }
    }

    /// The place of what comes after `text`, if `text` starts here.
    pub fn after(&self, text: &str) -> Self {
        match self {
            Self::Line(line) => Self::Line(line + bytecount::count(text.as_bytes(), b'\n') as u64),
            other => other.clone(),
        }
    }

    /// The place as results give it.
    pub fn fields(&self) -> results::Place {
        let mut fields = results::Place::default();
        match self {
            Self::File => {}
            Self::Line(line) => fields.line = Some(*line),
            Self::Page(page) => fields.page = Some(*page),
            Self::Slide(slide) => fields.slide = Some(*slide),
            Self::Row { sheet, row } => {
                fields.sheet = sheet.as_deref().map(str::to_owned);
                fields.row = Some(*row);
            }
            Self::Sheet(sheet) => fields.sheet = Some(sheet.to_string()),
            Self::Section(section) => fields.section = Some(section.to_string()),
        }
        fields
    }
}

/// The words that follow a file's name in a label, with a space before them.
impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File => Ok(()),
            Self::Line(line) => write!(formatter, " line {line}"),
            Self::Page(page) => write!(formatter, " page {page}"),
            Self::Slide(slide) => write!(formatter, " slide {slide}"),
            Self::Row {
                sheet: Some(sheet),
                row,
            } => write!(formatter, " sheet {sheet} row {row}"),
            Self::Row { sheet: None, row } => write!(formatter, " row {row}"),
            Self::Sheet(sheet) => write!(formatter, " sheet {sheet}"),
            Self::Section(section) => write!(formatter, " section {section}"),
        }
    }
}
