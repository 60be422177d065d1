//! Puts a page's fragments into reading order. Running text stays in its blocks, which keeps
//! columns apart. Whatever lies between, such as a table or a form, is sorted into rows.

use super::{
    columns::Columns,
    fragments::{CELL_GAP, Fragment, WIDE_SPACE},
    glyphs::SLANTED,
};
use crate::{readers::model::DrawnLine, text::numbers::is_amount};

/// Running text has at least this many lines in a row that are this many font sizes wide.
const PROSE_LINES: usize = 2;
const PROSE_WIDTH: f64 = 14.0;

/// Fragments that were written one below the other.
struct Block<'a> {
    lines: &'a [Fragment],
    is_prose: bool,
}

/// `columns` are those of the pages before, since a table may go on without its heading.
pub fn arrange(mut fragments: Vec<Fragment>, columns: &mut Columns) -> Vec<DrawnLine> {
    let slanted: Vec<_> = fragments
        .extract_if(.., |fragment| fragment.turn == SLANTED)
        .collect();
    let mut blocks = blocks(&fragments);
    find_cells_among_prose(&mut blocks, &fragments);
    let mut page = Page {
        lines: Vec::new(),
        last_baseline: None,
        columns,
    };
    let mut loose = Vec::new();
    let mut prose: Vec<&[Fragment]> = blocks
        .iter()
        .filter(|block| block.is_prose)
        .map(|block| block.lines)
        .collect();
    prose.sort_by(|a, b| a[0].baseline.total_cmp(&b[0].baseline));
    let has_columns = prose.windows(2).any(|pair| {
        pair[0]
            .iter()
            .any(|line| line.baseline >= pair[1][0].baseline)
    });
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
        loose.extend(
            blocks
                .iter()
                .filter(|block| !block.is_prose)
                .flat_map(|block| block.lines),
        );
        for lines in prose {
            page.add_rows(
                &mut loose
                    .extract_if(.., |other| {
                        other.baseline < lines[0].baseline
                            || other.is_beside(&lines[0]) && other.left < lines[0].left
                    })
                    .collect(),
            );
            page.add_prose(lines);
        }
    }
    page.add_rows(&mut loose);
    // A watermark or a stamp belongs to no line.
    for (index, fragment) in slanted.iter().enumerate() {
        page.lines.push(DrawnLine {
            cells: vec![(0, fragment.words())],
            is_set_apart: index == 0,
            may_end_word: false,
        });
    }
    page.lines
}

fn blocks(fragments: &[Fragment]) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut runs = fragments
        .chunk_by(|above, below| below.continues(above))
        .peekable();
    while let Some(run) = runs.next() {
        // If the next fragment is beside the last line, that line is the first cell of a table's
        // row.
        let starts_row = runs
            .peek()
            .zip(run.last())
            .is_some_and(|(next, last)| next[0].is_beside(last));
        let (lines, cell) = run.split_at(run.len() - usize::from(starts_row));
        let wide = lines
            .iter()
            .filter(|line| line.right - line.left > PROSE_WIDTH * line.size)
            .count();
        blocks.push(Block {
            lines,
            is_prose: wide >= PROSE_LINES && 2 * wide >= lines.len(),
        });
        blocks.push(Block {
            lines: cell,
            is_prose: false,
        });
    }
    blocks
}

/// Long descriptions look like running text. They are cells if amounts stand beside them.
fn find_cells_among_prose(blocks: &mut [Block], fragments: &[Fragment]) {
    let is_money = |cell: &&Fragment| {
        cell.text.len() > 3 && cell.text.contains(['.', ',']) && is_amount(&cell.text)
    };
    let mut amounts: Vec<&Fragment> = fragments.iter().filter(is_money).collect();
    amounts.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let has_amount_beside = |line: &&Fragment| {
        let first =
            amounts.partition_point(|amount| amount.baseline < line.baseline - 0.2 * line.size);
        let mut level = amounts[first..]
            .iter()
            .take_while(|amount| amount.baseline < line.baseline + 0.2 * line.size);
        level.any(|amount| amount.left > line.right)
    };
    for block in blocks.iter_mut().filter(|block| block.is_prose) {
        let beside = block.lines.iter().filter(has_amount_beside).count();
        block.is_prose = beside == 0 || beside < block.lines.len().div_ceil(3);
    }
}

impl Fragment {
    fn continues(&self, above: &Self) -> bool {
        let drop = (self.baseline - above.baseline) / self.size.max(above.size);
        self.turn == above.turn
            && (0.5..3.0).contains(&drop)
            && self.left < above.right
            && above.left < self.right
    }

    fn is_beside(&self, other: &Self) -> bool {
        self.turn == other.turn
            && (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }
}

struct Page<'a> {
    lines: Vec<DrawnLine>,
    last_baseline: Option<f64>,
    columns: &'a mut Columns,
}

impl Page<'_> {
    fn add_rows(&mut self, loose: &mut Vec<&Fragment>) {
        loose.sort_by(|a, b| a.turn.cmp(&b.turn).then(a.baseline.total_cmp(&b.baseline)));
        let mut rest = loose.as_mut_slice();
        let mut rows = Vec::new();
        while let Some(&first) = rest.first() {
            let row;
            (row, rest) = rest.split_at_mut(
                1 + rest[1..]
                    .iter()
                    .take_while(|cell| cell.is_beside(first))
                    .count(),
            );
            row.sort_by(|a, b| a.left.total_cmp(&b.left));
            rows.push(cells_of(row));
        }
        for (index, row) in rows.iter().enumerate() {
            self.add_line(row, &rows[index + 1..], false);
        }
        loose.clear();
    }

    fn add_prose(&mut self, lines: &[Fragment]) {
        for line in lines {
            self.add_line(
                std::slice::from_ref(line),
                &[],
                line.text.starts_with(char::is_lowercase),
            );
        }
    }

    fn add_line(&mut self, cells: &[Fragment], below: &[Vec<Fragment>], may_end_word: bool) {
        let Some(first) = cells.first() else { return };
        let in_table = cells.len() > 1 && self.columns.is_in_table();
        let gap = self
            .last_baseline
            .replace(first.baseline)
            .map_or(0.0, |last| first.baseline - last);
        let is_set_apart = gap > if in_table { 3.0 } else { 1.9 } * first.size;
        let cells = self
            .columns
            .place(cells, below)
            .into_iter()
            .map(|(cell, column)| (column, cell.words()))
            .collect();
        self.lines.push(DrawnLine {
            cells,
            is_set_apart,
            may_end_word,
        });
    }
}

/// The cells of a row, whose fragments are in order from the left. Those that nearly touch are one
/// cell.
fn cells_of(row: &[&Fragment]) -> Vec<Fragment> {
    let mut cells = Vec::<Fragment>::new();
    for &next in row {
        match cells.last_mut() {
            // A shadow or an outline repeats the text in the same spot.
            Some(last) if next.text == last.text && next.left - last.left < 0.3 * next.size => {}
            Some(last) if (-0.5..CELL_GAP).contains(&((next.left - last.right) / next.size)) => {
                last.append(next)
            }
            _ => cells.push(next.clone()),
        }
    }
    // Columns of amounts are often set close. The groups of one number have no point or comma
    // before the last.
    let are_amounts = |a: &Fragment, b: &Fragment| {
        a.text.contains(['.', ',']) && is_amount(&a.text) && is_amount(&b.text)
    };
    cells
        .iter()
        .flat_map(|cell| cell.split(WIDE_SPACE, are_amounts))
        .collect()
}
