//! A source is one passage while a reply is looked up in it. It gives the evidence for any of its
//! bytes.

use std::{cell::OnceCell, ops::Range};

use super::{
    figure,
    figure::{Figure, Heading},
    numbers,
    numbers::Written,
    words,
    words::Word,
};
use crate::{
    contract::results::{Evidence, Verbatim},
    text::{Passage, TableHead, numerals::Numeral},
};

const QUOTE_CHARACTERS: usize = 300;
/// A longer line is no table's row.
const LONGEST_ROW: usize = 4000;

pub struct Source<'a> {
    pub passage: &'a Passage,
    pub words: Vec<Word>,
    doubts: Vec<Range<usize>>,
    /// Where each line starts, with the head that is in force there.
    heads: OnceCell<Vec<(usize, TableHead)>>,
}

impl<'a> Source<'a> {
    pub fn new(passage: &'a Passage) -> Self {
        Self {
            passage,
            words: words::split(&passage.text),
            doubts: passage.doubts(),
            heads: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &'a str {
        &self.passage.text
    }

    /// From the start of the first of these words to the end of the last.
    pub fn bytes_of(&self, words: Range<usize>) -> Range<usize> {
        self.words[words.start].bytes.start..self.words[words.end - 1].bytes.end
    }

    /// Whether OCR was unsure of a figure among these `bytes`.
    pub fn is_doubted(&self, bytes: &Range<usize>) -> bool {
        self.doubts
            .iter()
            .any(|doubt| doubt.start < bytes.end && bytes.start < doubt.end)
    }

    /// What a figure could be copied from, without what OCR was unsure of.
    pub fn sure_figures(&self, wants_days: bool) -> Vec<Written> {
        let mut all = numbers::in_source(self.passage, wants_days);
        all.retain(|written| !self.is_doubted(&written.bytes));
        all
    }

    pub fn is_whole_line(&self, words: Range<usize>) -> bool {
        self.words[words.start].starts_line
            && self
                .words
                .get(words.end)
                .is_none_or(|next| next.starts_line)
    }

    /// Whether these words are a whole row of a table.
    pub fn is_row(&self, words: Range<usize>) -> bool {
        let line = &self.text()[self.bytes_of(words.clone())];
        let has_cells = line.contains(['|', '\t', ',', ';']) || line.contains("  ");
        self.is_whole_line(words) && !line.contains('\n') && has_cells
    }

    /// The figure whose digits are at `bytes`, read under its table's head and its row's label.
    pub fn figure(&self, bytes: Range<usize>, numeral: Numeral) -> Figure {
        let (head, line) = self.line_at(bytes.start);
        let header = head.header_of(line);
        let above = header.as_deref().or(head.caption()).unwrap_or_default();
        let sentence = figure::sentence(self.text(), &bytes);
        let label = sentence
            .split(|letter: char| letter.is_ascii_digit())
            .next()
            .unwrap_or_default();
        // A currency's sign at the end of the label is that of the first figure alone.
        let label = label
            .trim_end_matches(|letter: char| !letter.is_alphabetic() && !"%)".contains(letter));
        let heading = Heading::of(&[above, label].join("\n"));
        Figure::read(self.text(), bytes, numeral, &heading)
    }

    /// The source's own text at `bytes`. It is widened to whole sentences where they fit, so that
    /// it can be judged alone.
    pub fn cite(&self, bytes: Range<usize>) -> Evidence {
        let (head, line) = self.line_at(bytes.start);
        let shown = self.cited_bytes(bytes);
        Evidence {
            path: Verbatim(self.passage.name.to_string()),
            quote: self.text()[shown.clone()].trim().to_owned(),
            header: head.header_of(line),
            field: None,
            ocr: self.passage.ocr.is_some().then_some(true),
            place: self
                .passage
                .place
                .after(&self.text()[..shown.start])
                .fields(),
        }
    }

    fn cited_bytes(&self, bytes: Range<usize>) -> Range<usize> {
        let text = self.text();
        let Range { start, end } = figure::sentence_bytes(text, &bytes, 4 * QUOTE_CHARACTERS);
        let start =
            start + text[start..bytes.start].len() - text[start..bytes.start].trim_start().len();
        let fits = text[start..bytes.end]
            .chars()
            .nth(QUOTE_CHARACTERS)
            .is_none();
        let start = if fits { start } else { bytes.start };
        start
            ..text[start..end]
                .char_indices()
                .nth(QUOTE_CHARACTERS)
                .map_or(end, |(length, _)| start + length)
    }

    /// The line that holds `position`, and the head before it.
    fn line_at(&self, position: usize) -> (&TableHead, &'a str) {
        let heads = self.heads.get_or_init(|| {
            let mut head = self.passage.head.clone();
            let mut heads = vec![(0, head.clone())];
            let mut end = 0;
            for line in self.text().split_inclusive('\n') {
                end += line.len();
                head.pass(line);
                heads.push((end, head.clone()));
            }
            heads
        });
        let index = heads.partition_point(|(start, _)| *start <= position) - 1;
        let (start, head) = &heads[index];
        let end = heads.get(index + 1).map_or(*start, |(end, _)| *end);
        let line = if end - start <= LONGEST_ROW {
            self.text()[*start..end].trim_end()
        } else {
            ""
        };
        (head, line)
    }
}
