//! A flow lays out paragraphs and tables as plain text, and starts a section at each heading.

use std::mem;

use crate::{
    base::text,
    documents::{Extract, Fault, Place},
};

pub struct Flow {
    place: Place,
    text: String,
    /// Where the current paragraph starts in `text`.
    paragraph: usize,
    /// How many table cells are open. Inside one, a row stays on one line.
    cells: usize,
}

impl Flow {
    pub fn new(place: Place) -> Self {
        Self { place, text: String::new(), paragraph: 0, cells: 0 }
    }

    pub fn push(&mut self, text: &str) {
        self.text += text;
    }

    pub fn break_line(&mut self) {
        self.push(if self.cells > 0 { " " } else { "\n" });
    }

    pub fn end_paragraph(&mut self) {
        if !self.text[self.paragraph..].trim().is_empty() {
            self.push(if self.cells > 0 { " " } else { "\n\n" });
            self.paragraph = self.text.len();
        }
        self.text.truncate(self.paragraph);
    }

    /// Ends a paragraph that is a heading. It becomes the first line of a new section.
    pub fn end_heading(&mut self, extract: &mut Extract) -> Result<(), Fault> {
        let title = self.text[self.paragraph..].split_whitespace().collect::<Vec<_>>().join(" ");
        if self.cells == 0 && !title.is_empty() {
            let before = mem::replace(&mut self.place, Place::Section(text::clip(&title, 80).into()));
            extract.push_text(before, &self.text[..self.paragraph])?;
            self.text = title;
            self.paragraph = 0;
        }
        self.end_paragraph();
        Ok(())
    }

    pub fn start_cell(&mut self) {
        self.cells += 1;
    }

    pub fn end_cell(&mut self) {
        self.cells = self.cells.saturating_sub(1);
        self.end_with(&[' '], " | ");
    }

    pub fn skip_cells(&mut self, count: usize) {
        // Word allows 63 columns.
        (0..count.min(63)).for_each(|_| self.end_with(&[' '], " | "));
    }

    pub fn end_row(&mut self) {
        self.end_with(&[' ', '|'], if self.cells > 0 { "; " } else { "\n" });
    }

    pub fn end_table(&mut self) {
        self.end_with(&[' ', '\n'], if self.cells > 0 { " " } else { "\n\n" });
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn finish(self, extract: &mut Extract) -> Result<(), Fault> {
        extract.push_text(self.place, &self.text)
    }

    fn end_with(&mut self, trimmed: &[char], end: &str) {
        self.text.truncate(self.text.trim_end_matches(trimmed).len());
        self.push(end);
        self.paragraph = self.text.len();
    }
}
