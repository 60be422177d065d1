//! Puts a page's fragments into reading order. Running text keeps the order in which it was written, which keeps
//! columns apart. Whatever lies between, such as a table or a form, is sorted into rows.

use super::glyphs::CELL_GAP;

/// Running text has at least this many lines in a row that are this many font sizes wide.
const PROSE_LINES: usize = 2;
const PROSE_WIDTH: f64 = 14.0;

/// Text on one line with no wide gap in it. `baseline` grows down the page.
pub struct Fragment {
    pub text: String,
    /// Quarter turns from upright.
    pub turn: u8,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
}

pub fn arrange(fragments: Vec<Fragment>) -> String {
    let (mut page, mut loose) = (Page::default(), Vec::new());
    let mut blocks = fragments.chunk_by(|above, below| below.continues(above)).peekable();
    while let Some(block) = blocks.next() {
        let wide = block.iter().filter(|line| line.right - line.left > PROSE_WIDTH * line.size).count();
        // If the next fragment is beside the last line, that line is the first cell of a table's row.
        let starts_row = blocks.peek().zip(block.last()).is_some_and(|(next, last)| next[0].is_beside(last));
        let (lines, cell) = block.split_at(block.len() - usize::from(starts_row));
        if wide >= PROSE_LINES && 2 * wide >= lines.len() {
            page.add_rows(&mut loose);
            lines.iter().for_each(|line| page.add_line(&[line]));
            loose.extend(cell);
        } else {
            loose.extend(block);
        }
    }
    page.add_rows(&mut loose);
    page.text
}

impl Fragment {
    fn continues(&self, above: &Self) -> bool {
        let drop = (self.baseline - above.baseline) / self.size.max(above.size);
        self.turn == above.turn && (0.5..3.0).contains(&drop) && self.left < above.right && above.left < self.right
    }

    fn is_beside(&self, other: &Self) -> bool {
        self.turn == other.turn && (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }
}

#[derive(Default)]
struct Page {
    text: String,
    last_baseline: Option<f64>,
}

impl Page {
    fn add_rows(&mut self, loose: &mut Vec<&Fragment>) {
        loose.sort_by(|a, b| a.turn.cmp(&b.turn).then(a.baseline.total_cmp(&b.baseline)));
        let mut rest = loose.as_mut_slice();
        while let Some(&first) = rest.first() {
            let row;
            (row, rest) = rest.split_at_mut(1 + rest[1..].iter().take_while(|cell| cell.is_beside(first)).count());
            row.sort_by(|a, b| a.left.total_cmp(&b.left));
            self.add_line(row);
        }
        loose.clear();
    }

    fn add_line(&mut self, cells: &[&Fragment]) {
        let Some(first) = cells.first() else { return };
        if self.last_baseline.replace(first.baseline).is_some_and(|last| first.baseline - last > 1.9 * first.size) {
            self.text.push('\n');
        }
        let mut line = first.text.clone();
        for (before, cell) in cells.iter().zip(&cells[1..]) {
            // A shadow or an outline repeats the text in the same spot.
            if cell.text != before.text || cell.left - before.left > 0.3 * cell.size {
                let gap = (cell.left - before.right) / cell.size;
                line += if (-0.5..CELL_GAP).contains(&gap) { " " } else { " | " };
                line += &cell.text;
            }
        }
        self.text += &in_logical_order(line);
        self.text.push('\n');
    }
}

/// Hebrew and Arabic are drawn from left to right like everything else, so they come out backwards.
fn in_logical_order(line: String) -> String {
    let is_leftward = |letter: char| matches!(letter, '\u{590}'..='\u{8FF}') && !letter.is_numeric();
    if line.is_ascii() || 2 * line.matches(is_leftward).count() <= line.matches(char::is_alphabetic).count() {
        return line;
    }
    let word = |word: &str| if word.contains(is_leftward) { word.chars().rev().collect() } else { word.to_owned() };
    line.rsplit(' ').map(word).collect::<Vec<String>>().join(" ")
}
