//! The document model. Every reader builds it, and `render` alone decides how it is written.

use std::sync::Arc;

use super::symbols::Font;

pub enum Block {
    /// It starts a section.
    Heading {
        text: Text,
        /// From 1, or 0 for the title of the whole document.
        level: u8,
        /// It is written after a `#` for each level.
        is_marked: bool,
    },
    Paragraph(Text),
    /// A paragraph that follows the last one with no blank line, such as an item of a tight list.
    Item(Text),
    /// Lines that are already laid out.
    Lines(String),
    /// The lines of a page, whose cells were placed by their positions.
    Drawn(Vec<DrawnLine>),
    Table(Grid),
    /// A table in which each row is a place of its own.
    Sheet(Arc<str>, Grid),
    /// Something that a person would see and the reader cannot give. The words say why, such as
    /// "has a chart".
    Unread(&'static str),
}

#[derive(Default)]
pub struct DrawnLine {
    /// From left to right, each with its column. Two may share one.
    pub cells: Vec<(usize, String)>,
    /// There is more room above it than between the lines of a paragraph.
    pub is_set_apart: bool,
    /// It is running text and starts in lower case, so it may finish a word that the line above
    /// began.
    pub may_end_word: bool,
}

/// Runs of text, each with its look.
#[derive(Clone, Default)]
pub struct Text {
    plain: String,
    /// Where each change of look starts. Most text has none.
    changes: Vec<(usize, Look)>,
}

/// What of a run's appearance changes its meaning.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Look {
    pub shift: Shift,
    pub is_struck: bool,
    pub is_hidden: bool,
    pub font: Font,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shift {
    #[default]
    None,
    Raised,
    Lowered,
}

#[derive(Default)]
pub struct Grid {
    /// In order. A row with nothing in it may be missing.
    pub rows: Vec<GridRow>,
}

#[derive(Clone, Default)]
pub struct GridRow {
    /// From 0.
    pub index: u64,
    pub is_hidden: bool,
    /// In order. Empty cells, and those that a merged cell covers, may be missing.
    pub cells: Vec<Cell>,
}

#[derive(Clone)]
pub struct Cell {
    /// From 0.
    pub column: u32,
    pub width: u32,
    pub height: u32,
    pub text: Text,
    /// The value behind what is shown, if that is a number.
    pub number: Option<f64>,
}

impl Text {
    /// Hidden text is left out, and the codes of a symbol font become their signs.
    pub fn push(&mut self, text: &str, look: Look) {
        if look.is_hidden || text.is_empty() {
            return;
        }
        let kept = Look {
            font: Font::Text,
            ..look
        };
        if self
            .changes
            .last()
            .map_or(Look::default(), |(_, last)| *last)
            != kept
        {
            self.changes.push((self.plain.len(), kept));
        }
        match look.font {
            Font::Text => self.plain += text,
            font => self
                .plain
                .extend(text.chars().map(|code| font.letter(code))),
        }
    }

    pub fn push_plain(&mut self, text: &str) {
        self.push(text, Look::default());
    }

    pub fn append(&mut self, other: &Self) {
        for (text, look) in other.runs() {
            self.push(text, look);
        }
    }

    /// Appends `other` after a space, unless it is blank.
    pub fn append_apart(&mut self, other: &Self) {
        if !other.is_blank() {
            self.push_plain(if self.ends_in_space() { "" } else { " " });
            self.append(other);
        }
    }

    /// Each stretch that has one look. None is empty.
    pub fn runs(&self) -> impl Iterator<Item = (&str, Look)> {
        let starts = [(0, Look::default())]
            .into_iter()
            .chain(self.changes.iter().copied());
        let ends = self
            .changes
            .iter()
            .map(|(start, _)| *start)
            .chain([self.plain.len()]);
        starts
            .zip(ends)
            .filter(|((start, _), end)| start < end)
            .map(|((start, look), end)| (&self.plain[start..end], look))
    }

    pub fn trim_end(&mut self) {
        self.plain.truncate(self.plain.trim_end().len());
        self.changes.retain(|(start, _)| *start < self.plain.len());
    }

    /// Its letters, without their looks.
    pub fn as_str(&self) -> &str {
        &self.plain
    }

    pub fn is_blank(&self) -> bool {
        self.plain.trim().is_empty()
    }

    /// True also if it is empty.
    pub fn ends_in_space(&self) -> bool {
        self.plain
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    }
}

impl Shift {
    /// By a word such as `superscript` or `sub`.
    pub fn named(name: &str) -> Self {
        match name.get(..3) {
            Some("sup") => Self::Raised,
            Some("sub") => Self::Lowered,
            _ => Self::None,
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self {
            plain: text.to_owned(),
            changes: Vec::new(),
        }
    }
}

impl Cell {
    pub fn new(column: u32, text: Text) -> Self {
        Self {
            column,
            width: 1,
            height: 1,
            text,
            number: None,
        }
    }
}

impl Grid {
    /// Appends it below the last one.
    pub fn add_row(&mut self, cells: Vec<Cell>) {
        self.rows.push(GridRow {
            index: self.rows.len() as u64,
            is_hidden: false,
            cells,
        });
    }

    /// None for a cell that is empty or covered.
    pub fn cell_mut(&mut self, row: u64, column: u32) -> Option<&mut Cell> {
        let row = self.rows.binary_search_by_key(&row, |row| row.index).ok()?;
        let cells = &mut self.rows[row].cells;
        cells
            .binary_search_by_key(&column, |cell| cell.column)
            .ok()
            .map(|index| &mut cells[index])
    }
}

/// The text of `blocks` in a row, for a cell or a note. What is unread in them goes to `unread`.
pub fn flatten(blocks: Vec<Block>, unread: &mut Vec<Block>) -> Text {
    let mut all = Text::default();
    for block in blocks {
        match block {
            Block::Heading { text, .. } | Block::Paragraph(text) | Block::Item(text) => {
                all.append_apart(&text)
            }
            Block::Lines(lines) => all.append_apart(&lines.as_str().into()),
            Block::Drawn(lines) => all.append_apart(&super::render::drawn(lines).as_str().into()),
            Block::Table(grid) | Block::Sheet(_, grid) => {
                all.append_apart(&super::render::table(grid).join("; ").as_str().into())
            }
            Block::Unread(_) => unread.push(block),
        }
    }
    all
}
