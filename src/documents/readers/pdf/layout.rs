//! Puts a page's fragments into reading order. Running text stays in its blocks, which keeps columns apart.
//! Whatever lies between, such as a table or a form, is sorted into rows.

use super::{fragments::CELL_GAP, glyphs::SLANTED, letters::in_reading_order};

/// Running text has at least this many lines in a row that are this many font sizes wide.
const PROSE_LINES: usize = 2;
const PROSE_WIDTH: f64 = 14.0;
/// A table's header often has an empty corner, so its columns are taken from one of the next few rows.
const ROWS_AHEAD: usize = 3;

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

/// Fragments that were written one below the other.
struct Block<'a> {
    lines: &'a [Fragment],
    is_prose: bool,
}

pub fn arrange(mut fragments: Vec<Fragment>) -> String {
    let slanted: Vec<_> = fragments.extract_if(.., |fragment| fragment.turn == SLANTED).collect();
    let blocks = blocks(&fragments);
    let mut page = Page::default();
    let mut loose = Vec::new();
    let mut prose: Vec<&[Fragment]> = blocks.iter().filter(|block| block.is_prose).map(|block| block.lines).collect();
    prose.sort_by(|a, b| a[0].baseline.total_cmp(&b[0].baseline));
    let has_columns = prose.windows(2).any(|pair| pair[0].iter().any(|line| line.baseline >= pair[1][0].baseline));
    if has_columns {
        for block in blocks {
            if block.is_prose {
                page.add_rows(&mut loose);
                page.add_prose(block.lines);
            } else {
                loose.extend(block.lines);
            }
        }
    } else {
        // With one column, the order of writing says nothing. A letterhead is often written last.
        loose.extend(blocks.iter().filter(|block| !block.is_prose).flat_map(|block| block.lines));
        for lines in prose {
            page.add_rows(
                &mut loose
                    .extract_if(.., |other| {
                        other.baseline < lines[0].baseline || other.is_beside(&lines[0]) && other.left < lines[0].left
                    })
                    .collect(),
            );
            page.add_prose(lines);
        }
    }
    page.add_rows(&mut loose);
    // A watermark or a stamp belongs to no line.
    slanted.into_iter().for_each(|fragment| page.text += &format!("\n{}", in_reading_order(fragment.text)));
    page.text
}

fn blocks(fragments: &[Fragment]) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut runs = fragments.chunk_by(|above, below| below.continues(above)).peekable();
    while let Some(run) = runs.next() {
        // If the next fragment is beside the last line, that line is the first cell of a table's row.
        let starts_row = runs.peek().zip(run.last()).is_some_and(|(next, last)| next[0].is_beside(last));
        let (lines, cell) = run.split_at(run.len() - usize::from(starts_row));
        let wide = lines.iter().filter(|line| line.right - line.left > PROSE_WIDTH * line.size).count();
        blocks.push(Block { lines, is_prose: wide >= PROSE_LINES && 2 * wide >= lines.len() });
        blocks.push(Block { lines: cell, is_prose: false });
    }
    blocks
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
    /// The left and right of each cell in the last full row of a table.
    columns: Vec<(f64, f64)>,
}

impl Page {
    fn add_rows(&mut self, loose: &mut Vec<&Fragment>) {
        loose.sort_by(|a, b| a.turn.cmp(&b.turn).then(a.baseline.total_cmp(&b.baseline)));
        let mut rest = loose.as_mut_slice();
        let mut rows = Vec::new();
        while let Some(&first) = rest.first() {
            let row;
            (row, rest) = rest.split_at_mut(1 + rest[1..].iter().take_while(|cell| cell.is_beside(first)).count());
            row.sort_by(|a, b| a.left.total_cmp(&b.left));
            rows.push(&*row);
        }
        for (index, row) in rows.iter().enumerate() {
            self.add_line(row, &rows[index + 1..]);
        }
        loose.clear();
    }

    fn add_prose(&mut self, lines: &[Fragment]) {
        for line in lines {
            // A word that was hyphenated at the end of the last line is joined again.
            let is_split = self.text.strip_suffix("-\n").is_some_and(|before| before.ends_with(char::is_lowercase));
            if is_split && line.text.starts_with(char::is_lowercase) {
                self.text.truncate(self.text.len() - 2);
            }
            self.add_line(&[line], &[]);
        }
    }

    fn add_line(&mut self, cells: &[&Fragment], below: &[&[&Fragment]]) {
        let Some(first) = cells.first() else { return };
        let in_table = cells.len() > 1 && !self.columns.is_empty();
        let gap = self.last_baseline.replace(first.baseline).map_or(0.0, |last| first.baseline - last);
        if gap > if in_table { 3.0 } else { 1.9 } * first.size {
            self.text.push('\n');
        }
        let mut line = String::new();
        let mut before = None::<&Fragment>;
        for (cell, empty_cells) in cells.iter().zip(self.empty_cells_before(cells, below)) {
            line += match before.replace(cell) {
                None => "",
                // A shadow or an outline repeats the text in the same spot.
                Some(before) if cell.text == before.text && cell.left - before.left < 0.3 * cell.size => continue,
                Some(before) if (-0.5..CELL_GAP).contains(&((cell.left - before.right) / cell.size)) => " ",
                Some(_) => " | ",
            };
            line += &"| ".repeat(empty_cells);
            line += &cell.text;
        }
        self.text += &in_reading_order(line);
        self.text.push('\n');
    }

    /// How many columns are empty before each cell, if the row lines up with a fuller one above or just below.
    /// Otherwise this row sets the columns.
    fn empty_cells_before(&mut self, cells: &[&Fragment], below: &[&[&Fragment]]) -> Vec<usize> {
        if cells.len() == 1 {
            self.columns.clear();
            return vec![0];
        }
        let fuller =
            below.iter().take(ROWS_AHEAD).take_while(|row| row.len() > 1).filter(|row| row.len() > cells.len());
        let above = Some(std::mem::take(&mut self.columns)).filter(|columns| columns.len() > cells.len());
        let spans = |row: &[&Fragment]| row.iter().map(|cell| (cell.left, cell.right)).collect::<Vec<_>>();
        let aligned = above
            .into_iter()
            .chain(fuller.map(|row| spans(row)))
            .find_map(|columns| Some((align(cells, &columns)?, columns)));
        let empty_cells;
        (empty_cells, self.columns) = aligned.unwrap_or_else(|| (vec![0; cells.len()], spans(cells)));
        empty_cells
    }
}

/// How many of the columns each cell skips, or None if a cell is in none of them.
fn align(cells: &[&Fragment], mut columns: &[(f64, f64)]) -> Option<Vec<usize>> {
    let skipped = |cell: &&Fragment| {
        let is_over = |(left, right): &(f64, f64)| cell.left < right + cell.size && *left < cell.right + cell.size;
        let skipped = columns.iter().position(is_over)?;
        columns = &columns[skipped + 1..];
        Some(skipped)
    };
    cells.iter().map(skipped).collect()
}
