//! A table shows a map's stored rows beside their input, with a line for each item and the models
//! side by side.

mod answers;
mod file;
mod layout;

use std::{collections::HashSet, iter};

use answers::{Answer, AnswerColumns};
pub use file::TableFile;
use layout::{Layout, cell};
use serde_json::Value;

use super::{Consumer, Store};
use crate::{
    base::fingerprint::Fingerprint,
    contract::{
        error::Result,
        results::{MapResult, MapRow, Verbatim},
    },
    delegate::{
        answer::JsonSchema,
        input::items::{Cursor, ItemContent, Items},
    },
    jobs::Control,
    tables::write::Cell,
};

const REPEAT: &str =
    "The table was not written. Repeat the call: the answers for unchanged rows are kept.";

pub struct Table<'a> {
    file: &'a TableFile,
    request: Fingerprint,
    items: &'a Items,
    control: &'a Control,
    columns: AnswerColumns<'a>,
    /// How many cells were too long for the format. None until the table is written.
    cut_cells: Option<usize>,
}

/// What one line of the table is made from.
struct Line {
    /// None for a kept row, whose file was not read.
    item: Option<usize>,
    /// By model. At least one is there.
    rows: Vec<Option<MapRow>>,
}

impl Consumer for Table<'_> {
    fn finish(&mut self, store: &mut dyn Store) -> Result<()> {
        let layout = self.layout(store)?;
        let mut cursor = self.items.cursor();
        let lines = self.lines(store).flat_map(|line| {
            match line.and_then(|line| self.cells(&layout, &line, &mut cursor)) {
                Ok(lines) => lines.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        });
        let mut lines = iter::once(Ok(layout.header(self.items))).chain(lines);
        let cut_cells = self.file.write(self.request, &mut lines)?;
        drop(lines);
        self.cut_cells = Some(cut_cells);
        Ok(())
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        result.table = self.cut_cells.map(|_| Verbatim(self.file.output.name()));
        if let Some(cut @ 1..) = self.cut_cells {
            let warning = format!(
                "Cells that were cut at the 32,767 characters that .xlsx allows: {cut}. The stored rows are whole."
            );
            result.job_report.warnings.push(warning.into());
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(
        file: &'a TableFile,
        request: Fingerprint,
        items: &'a Items,
        control: &'a Control,
        schema: Option<&JsonSchema>,
        expanded: Option<&'a str>,
    ) -> Result<Self> {
        Ok(Self {
            file,
            request,
            items,
            control,
            columns: AnswerColumns::new(schema, expanded)?,
            cut_cells: None,
        })
    }

    /// The lines that have a row: one for each item, and then one for each kept row.
    fn lines(&self, store: &mut dyn Store) -> impl Iterator<Item = Result<Line>> {
        let read: HashSet<&str> = self.items.list.paths.iter().map(|path| &**path).collect();
        let lines = (0..).map_while(move |index| self.line_at(index, store, &read).transpose());
        lines.filter(|line| {
            line.as_ref()
                .map_or(true, |line| line.rows.iter().any(Option::is_some))
        })
    }

    /// None after the last. `read` are the paths of the files that the call read.
    fn line_at(
        &self,
        index: usize,
        store: &mut dyn Store,
        read: &HashSet<&str>,
    ) -> Result<Option<Line>> {
        self.control.check_halt()?;
        let list = &self.items.list;
        let Some(kept) = index.checked_sub(list.items().len()) else {
            let mut rows = Vec::new();
            for model in 0..list.models.len() {
                rows.push(
                    store
                        .row(list, list.slot(model, index))?
                        .map(|row| row.result),
                );
            }
            return Ok(Some(Line {
                item: Some(index),
                rows,
            }));
        };
        if list.models != [None] {
            return Ok(None);
        }
        let Some(row) = store.other_row(kept)? else {
            return Ok(None);
        };
        // A kept row of a file that was read is for text that is gone.
        let is_gone = read.contains(&*row.row_key.path.0);
        Ok(Some(Line {
            item: None,
            rows: vec![if is_gone { None } else { Some(row) }],
        }))
    }

    /// Goes through all the lines once, to see which columns they need.
    fn layout(&self, store: &mut dyn Store) -> Result<Layout> {
        let mut layout = Layout::default();
        layout.answers.extend(self.columns.names.iter().cloned());
        let mut has_kept = false;
        let mut cursor = self.items.cursor();
        for line in self.lines(store) {
            let line = line?;
            has_kept |= line.item.is_none();
            if self.columns.expanded.is_some() {
                for (column, cell) in self.input_cells(&line, &mut cursor)?.iter().enumerate() {
                    if cell.has_fraction() {
                        layout.amounts.insert(column);
                    }
                }
            }
            for row in line.rows.iter().flatten() {
                layout.add(row);
                for answer in self.columns.answers_of(row) {
                    layout.answers.extend(answer.into_keys());
                }
            }
        }
        // A record shows its own columns, and its place only where it takes that to tell the
        // records apart.
        if !self.items.columns.is_empty() && !has_kept {
            layout
                .places
                .retain(|name, column| column.varies && name != "row");
        }
        Ok(layout)
    }

    /// The cells of each line that `line` expands to.
    fn cells(&self, layout: &Layout, line: &Line, cursor: &mut Cursor) -> Result<Vec<Vec<Cell>>> {
        let mut start = layout.place_cells(line.rows.iter().flatten().next());
        start.extend(self.input_cells(line, cursor)?);
        let mut answers_by_model = Vec::new();
        for row in &line.rows {
            answers_by_model.push(match row {
                Some(row) => self.columns.answers_of(row),
                None => Vec::new(),
            });
        }
        let count = answers_by_model.iter().map(Vec::len).max().unwrap_or(1);
        let mut lines = vec![start; count];
        for (index, cells) in lines.iter_mut().enumerate() {
            if index > 0 {
                for column in &layout.amounts {
                    cells[layout.places.len() + column] = cell(None);
                }
            }
            for (row, answers) in line.rows.iter().zip(&answers_by_model) {
                cells.extend(answer_cells(layout, row.as_ref(), answers.get(index)));
                cells.extend(layout.extra_cells(row.as_ref()));
            }
        }
        Ok(lines)
    }

    /// The record's own columns.
    fn input_cells(&self, line: &Line, cursor: &mut Cursor) -> Result<Vec<Cell>> {
        let columns = &self.items.columns;
        let mut cells = vec![cell(None); columns.len()];
        if let Some(item) = line.item
            && !columns.is_empty()
            && let ItemContent::Record(.., record) = cursor
                .read_whole(item)
                .map_err(|error| error.with_hint(REPEAT))?
        {
            for (column, (name, shown)) in record.fields().enumerate() {
                let cell = Cell::of_record(&record, column, shown);
                if let Some(index) = columns.get_index_of(&*name) {
                    cells[index] = cell;
                }
            }
        }
        Ok(cells)
    }
}

/// An answer in free text becomes a number if it is one. A schema's values keep their types.
fn answer_cells(layout: &Layout, row: Option<&MapRow>, answer: Option<&Answer>) -> Vec<Cell> {
    let is_free_text = row.is_some_and(|row| row.answer.is_some());
    let mut cells = Vec::new();
    for name in &layout.answers {
        cells.push(match answer.and_then(|answer| answer.get(name)) {
            Some(Value::String(text)) if is_free_text => Cell::guess(text.trim()),
            value => cell(value),
        });
    }
    cells
}
