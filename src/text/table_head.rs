//! A table's head is what its rows cannot be read without: the names of its columns, and a caption
//! such as "in millions". It is followed line by line through any text, whether cells are delimited
//! or only aligned. A search meets every line once and cannot look ahead, as `tables/header/`
//! does for records.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{Place, numbers::is_year};
use crate::base::strings;

const HEAD_BYTES: usize = 300;
/// A delimited file may have a title or a bank's preamble in this many lines above its header.
const PREAMBLE_LINES: u32 = 30;
/// A caption stops applying after this many lines of prose.
const CAPTION_REACH: u32 = 6;
/// A longer line with no cells is prose, and not a subheading inside the table.
const LONGEST_SUBHEADING: usize = 90;

static SCALE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi)
        (?: (?-u:\b)in\s | [($€£] | (?-u:\b)(?:usd|eur|gbp|chf) ) \s? (?:us\$|\$|usd\s|eur\s)? \s?
        ( (?:thousands?|millions?|billions?|bn|mn|mio|mrd|'000s?)(?-u:\b) | (?:m|k|000s?)\) )";
    Regex::new(pattern).expect("a valid pattern")
});
// Every passage of a search meets these. A search for several words is only as fast as the shortest
// allows, so the long and the short ones are apart.
static LONG_SCALE_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"llion|usand|LLION|USAND|'000|000s?\)|Mio|Mrd").expect("a valid pattern")
});
static SHORT_MARKS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"  |[mk]\)|bn").expect("a valid pattern"));

#[derive(Clone, Default)]
pub struct TableHead {
    /// Every line is a row, as in a CSV file or a sheet.
    is_delimited: bool,
    caption: Option<Arc<str>>,
    columns: Option<Arc<str>>,
    column_count: usize,
    /// The lines so far of a delimited table. In other text, the lines of prose since the last row
    /// or caption.
    lines: u32,
    is_after_row: bool,
}

/// Follows the head through the texts of one file, which come in order.
pub struct TableHeads {
    head: TableHead,
    sheet: Option<Arc<str>>,
}

/// The powers of ten that `text` gives for a table's figures, as 6 for "in millions".
pub fn stated_scales(text: &str) -> Vec<i32> {
    let mut scales = Vec::new();
    for found in SCALE.captures_iter(text) {
        let word = found[1].to_ascii_lowercase();
        scales.push(match word.as_bytes() {
            [b'b', ..] | b"mrd" => 9,
            [b'm', ..] => 6,
            _ => 3,
        });
    }
    scales
}

impl TableHeads {
    pub fn new(name: &str) -> Self {
        let extension = Path::new(name.trim_end_matches(".gz"))
            .extension()
            .unwrap_or_default();
        let is_delimited =
            extension.eq_ignore_ascii_case("csv") || extension.eq_ignore_ascii_case("tsv");
        Self {
            head: TableHead {
                is_delimited,
                ..TableHead::default()
            },
            sheet: None,
        }
    }

    /// As `pass`, for a long text that nothing is quoted from. Unless it ends in a table, only its
    /// end can matter.
    pub fn skim(&mut self, place: &Place, text: &str) {
        const REACH: usize = 2000;
        let last_line = text.trim_end().rsplit('\n').next().unwrap_or_default();
        let may_end_in_table =
            self.head.is_delimited || last_line.contains(['|', '\t']) || last_line.contains("  ");
        let start = text.floor_char_boundary(text.len().saturating_sub(REACH));
        match text[..start].rfind('\n') {
            Some(end) if !may_end_in_table => {
                self.head = TableHead::default();
                self.pass(place, &text[end + 1..])
            }
            _ => self.pass(place, text),
        };
    }

    /// Gives the head that is in force where `text` starts.
    pub fn pass(&mut self, place: &Place, text: &str) -> TableHead {
        let sheet = if let Place::Row { sheet, .. } = place {
            sheet.clone()
        } else {
            None
        };
        if sheet != self.sheet {
            self.head = TableHead {
                is_delimited: sheet.is_some(),
                ..TableHead::default()
            };
            self.sheet = sheet;
        }
        let before = self.head.clone();
        self.head.pass(text);
        before
    }
}

impl TableHead {
    /// The header of `line`, which comes next. None if that is no row, or is itself the header.
    pub fn header_of(&self, line: &str) -> Option<String> {
        let mut after = self.clone();
        after.pass_line(line);
        let is_header = after.columns.is_some() && after.columns != self.columns;
        if is_header || !after.is_after_row {
            return None;
        }
        match (after.caption, after.columns) {
            (Some(caption), Some(columns)) if caption != columns => {
                Some(format!("{caption}\n{columns}"))
            }
            (_, Some(only)) | (Some(only), None) => Some(only.to_string()),
            (None, None) => None,
        }
    }

    /// The header that `text` lacks, if it starts among the rows of a table or at a subheading
    /// between them.
    pub fn header_of_first_row(&self, text: &str) -> Option<String> {
        if self.columns.is_none() && self.caption.is_none() {
            return None;
        }
        let mut head = self.clone();
        for line in text.lines().filter(|line| !line.trim().is_empty()).take(2) {
            if let Some(header) = head.header_of(line) {
                return (head.columns == self.columns).then_some(header);
            }
            head.pass_line(line);
        }
        None
    }

    /// The line that gives the scale of the figures here, even of those in no row.
    pub fn caption(&self) -> Option<&str> {
        self.caption.as_deref()
    }

    /// Follows the head through `text`, which comes next.
    pub fn pass(&mut self, text: &str) {
        if self.is_delimited && self.lines >= PREAMBLE_LINES {
            return;
        }
        let is_outside = !self.is_delimited && self.caption.is_none() && self.columns.is_none();
        if is_outside && !may_start_table(text) {
            self.is_after_row = false;
            return;
        }
        for line in text.lines() {
            self.pass_line(line);
        }
    }

    fn pass_line(&mut self, line: &str) {
        let line = line.trim_matches(' ');
        if line.trim().is_empty() {
            // Aligned rows often have blank lines between them, and the rows of a Markdown table
            // never do.
            self.is_after_row &= !self
                .columns
                .as_ref()
                .is_some_and(|columns| columns.contains('|'));
        } else if self.is_delimited {
            self.pass_delimited(line);
        } else {
            self.pass_other(line);
        }
    }

    fn pass_delimited(&mut self, line: &str) {
        self.is_after_row = true;
        self.lines = self.lines.saturating_add(1);
        if self.lines > PREAMBLE_LINES {
            return;
        }
        let delimiter = ['\t', '|', ';']
            .into_iter()
            .find(|delimiter| line.contains(*delimiter))
            .unwrap_or(',');
        let cells = Cells::count(line.split(delimiter));
        let is_first_wide = self.column_count < 2 || cells.filled > 2 * self.column_count;
        if cells.filled > self.column_count && is_first_wide {
            self.column_count = cells.filled;
            self.columns = (cells.amounts == 0).then(|| shortened(line));
        }
        if cells.amounts == 0 && SCALE.is_match(line) {
            self.caption = Some(shortened(line));
        }
    }

    fn pass_other(&mut self, line: &str) {
        let has_marks = line.contains(" | ") || line.starts_with('|') || line.contains('\t');
        let cells = if has_marks {
            Cells::count(line.split(['|', '\t']))
        } else {
            Cells::count(line.split("  "))
        };
        if has_marks && cells.filled == 0 {
            // This is the rule below a Markdown table's header.
            return;
        }
        if cells.amounts == 0 && SCALE.is_match(line) {
            self.caption = Some(shortened(line));
            self.lines = 0;
        }
        // Prose and code have runs of spaces too, so aligned cells count only with figures, or in
        // threes.
        let is_row = cells.filled >= 2
            && (has_marks || cells.amounts > 0 || cells.years > 1 || cells.filled > 2);
        if !is_row {
            self.pass_prose(line);
            return;
        }
        if cells.amounts == 0 && (!self.is_after_row || cells.years > 1) {
            self.columns = Some(shortened(line));
            self.column_count = cells.filled;
        } else if has_marks && !self.is_after_row && cells.filled.abs_diff(self.column_count) > 1 {
            self.columns = None;
        }
        self.is_after_row = true;
        self.lines = 0;
    }

    fn pass_prose(&mut self, line: &str) {
        self.is_after_row = false;
        self.lines = self.lines.saturating_add(1);
        let is_sentence = line.len() > LONGEST_SUBHEADING || line.ends_with('.');
        if line.starts_with('#') || self.lines > CAPTION_REACH || is_sentence && self.lines > 1 {
            self.columns = None;
        }
        if self.lines > CAPTION_REACH {
            self.caption = None;
        }
    }
}

/// False for most prose, and quick to say so.
fn may_start_table(text: &str) -> bool {
    memchr::memchr2(b'|', b'\t', text.as_bytes()).is_some()
        || SHORT_MARKS.is_match(text)
        || LONG_SCALE_WORDS.is_match(text) && SCALE.is_match(text)
}

/// What the cells of one line hold.
#[derive(Default)]
struct Cells {
    filled: usize,
    years: usize,
    /// Numbers and dates in digits, apart from years, which may name a column.
    amounts: usize,
}

impl Cells {
    fn count<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut counted = Self::default();
        for cell in cells {
            let cell = cell.trim_matches([' ', '"']);
            if !cell.contains(char::is_alphanumeric) {
                continue;
            }
            counted.filled += 1;
            let last_word = cell
                .rsplit(' ')
                .next()
                .unwrap_or(cell)
                .trim_start_matches("FY");
            if is_year(last_word) {
                counted.years += 1;
            } else if !cell.contains(char::is_alphabetic) {
                counted.amounts += 1;
            }
        }
        counted
    }
}

/// Two spaces still set aligned cells apart.
fn shortened(line: &str) -> Arc<str> {
    let start = &line[..line.floor_char_boundary(10 * HEAD_BYTES)];
    let cells: Vec<&str> = start
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    strings::clip(&cells.join("  "), HEAD_BYTES).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_has_its_tables_header() {
        for (name, text, header) in [
            (
                "a.md",
                "| Item | Price |\n| --- | --- |\n| Rope | 7 |\n| Oar | 42 |",
                Some("| Item | Price |"),
            ),
            (
                "a.md",
                "| A | B |\n| x | y |\n\n| Name | Town |\n| Ann | Bern |",
                Some("| Name | Town |"),
            ),
            (
                "a.md",
                "| Item | Price |\n| Rope | 7 |\n\nThat is all.",
                None,
            ),
            (
                "a.csv",
                "Prices,,\nItem,Retail,Wholesale\nOar,42,29",
                Some("Item,Retail,Wholesale"),
            ),
            ("a.csv", "Rope,7,5\nOar,42,29", None),
            (
                "a.txt",
                "(In millions)\n     2023     2022\nAssets:\n\nCash   1,5   12",
                Some("(In millions)\n2023  2022"),
            ),
            ("a.txt", "Item | Price", None),
        ] {
            let (before, last) = text.rsplit_once('\n').unwrap_or(("", text));
            let mut heads = TableHeads::new(name);
            heads.pass(&Place::Line(1), before);
            assert_eq!(
                heads.pass(&Place::Line(9), last).header_of(last).as_deref(),
                header,
                "{text}"
            );
        }
    }

    #[test]
    fn a_caption_gives_its_scale() {
        for (caption, scales) in [
            ("(Millions, except shares in thousands)", &[6, 3][..]),
            ("€bn", &[9]),
            ("Sales ($m)", &[6]),
            ("£'000", &[3]),
            ("It cost $4 million, and thousands came.", &[]),
        ] {
            assert_eq!(stated_scales(caption), scales, "{caption}");
        }
    }
}
