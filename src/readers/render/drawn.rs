//! Writes the lines of a drawn page: `|` between cells, in the order of reading, and with
//! hyphenated words whole.

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_normalization::char::is_combining_mark;

use crate::{readers::model::DrawnLine, text::words::is_leftward};

/// Each line ends with a line end.
pub fn drawn(lines: Vec<DrawnLine>) -> String {
    let mut text = String::new();
    for line in lines {
        let is_hyphenated = text
            .strip_suffix("-\n")
            .is_some_and(|before| before.ends_with(char::is_lowercase));
        if is_hyphenated && line.may_end_word {
            text.truncate(text.len() - "-\n".len());
        }
        if line.is_set_apart {
            text.push('\n');
        }
        text += &in_reading_order(joined_cells(&line.cells));
        text.push('\n');
    }
    text
}

/// An empty column keeps its `|`, so that the next cell stays under its heading.
fn joined_cells(cells: &[(usize, String)]) -> String {
    let mut line = String::new();
    let mut last_column = None;
    for (column, words) in cells {
        if last_column.is_some() {
            line.push(' ');
        }
        line += &"| ".repeat(column - last_column.unwrap_or(0));
        line += words;
        last_column = Some(*column);
    }
    line
}

/// Turns a line from the order on the page into the order of reading. Unicode's rules for showing
/// text do that too, since they reverse the same runs.
fn in_reading_order(line: String) -> String {
    if line.is_ascii() || !line.contains(is_leftward) {
        return line;
    }
    let is_mostly_leftward =
        2 * line.matches(is_leftward).count() > line.matches(char::is_alphabetic).count();
    let level = if is_mostly_leftward {
        Level::rtl()
    } else {
        Level::ltr()
    };
    let reordered = ParagraphBidiInfo::new(&line, Some(level))
        .reorder_line(0..line.len())
        .into_owned();
    // A vowel mark that was drawn after its letter has now come before it.
    let mut words: Vec<Vec<char>> = reordered
        .split(' ')
        .map(|word| word.chars().collect())
        .collect();
    for word in words
        .iter_mut()
        .filter(|word| word.first().is_some_and(|first| is_combining_mark(*first)))
    {
        for cluster in word.split_inclusive_mut(|letter| !is_combining_mark(*letter)) {
            cluster.reverse();
        }
    }
    words
        .into_iter()
        .map(String::from_iter)
        .collect::<Vec<_>>()
        .join(" ")
}
