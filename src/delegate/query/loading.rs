//! Loads a table into the database. Only the columns that the statement may read are loaded.

use std::collections::BTreeSet;

use super::{
    catalog::{Catalog, Checksum, Source, Table},
    records::{self, Found},
};
use crate::{
    contract::{
        error::{Error, Result},
        results::ColumnType,
    },
    tables::{
        sql::{Database, Failure, Statement},
        survey::Positions,
        types::Typed,
    },
    text::Fault,
};

/// Where a loaded column's values come from.
#[derive(Clone, Copy)]
enum Content {
    Column(usize),
    Path,
    Row,
}

pub struct Load<'a> {
    pub table: &'a Table<'a>,
    /// By their names in the database. The first so many are the table's own, and the rest are no
    /// part of `*`.
    loaded: Vec<(String, Content)>,
    shown: usize,
}

impl<'a> Load<'a> {
    pub fn new(table: &'a Table<'a>, statement: &Statement) -> Result<Self> {
        let mut loaded = Vec::new();
        for (column, name) in table.names.iter().enumerate() {
            if statement.reads_all_columns || statement.names(name) {
                loaded.push((name.clone(), Content::Column(column)));
            }
        }
        let shown = loaded.len();
        let positions = (0..table.names.len())
            .map(|column| (format!("_{}", column + 1), Content::Column(column)));
        for (name, content) in positions.chain([
            ("_path".to_owned(), Content::Path),
            ("_row".to_owned(), Content::Row),
        ]) {
            if statement.names(&name)
                && !table
                    .names
                    .iter()
                    .any(|own| own.eq_ignore_ascii_case(&name))
            {
                loaded.push((name, content));
            }
        }
        if loaded.len() > shown && statement.depends_on_all_columns {
            let message = "sql: beside _path, _row or _1, a * cannot be used with DISTINCT, UNION, a natural join or a sort by position.";
            return Err(
                Error::invalid_arguments(message).with_hint("Name the columns in its place.")
            );
        }
        if loaded.is_empty() {
            // A count needs the rows, and a table needs a column.
            loaded.push(("_row".to_owned(), Content::Row));
        }
        Ok(Self {
            table,
            loaded,
            shown,
        })
    }

    /// The table's own columns that are loaded, under any name.
    pub fn columns(&self) -> BTreeSet<usize> {
        let own = self.loaded.iter().filter_map(|(_, content)| match content {
            Content::Column(column) => Some(*column),
            Content::Path | Content::Row => None,
        });
        own.collect()
    }

    pub fn create(&self, database: &Database) -> Result<(), Failure> {
        let columns: Vec<_> = self
            .loaded
            .iter()
            .map(|(name, content)| (name.as_str(), self.type_of(*content)))
            .collect();
        database.create(
            self.table.name,
            &columns[..self.shown],
            &columns[self.shown..],
        )
    }

    /// Reads the table's files again. The inner error is for one that can no longer be read as it
    /// was.
    pub fn fill(&self, database: &mut Database, catalog: &Catalog) -> Result<Result<()>, Failure> {
        let names: Vec<&str> = self.loaded.iter().map(|(name, _)| name.as_str()).collect();
        database.fill(self.table.name, &names, |add| {
            for (member, (source, _)) in self.table.sources.iter().enumerate() {
                self.read(member, source, catalog, add)
                    .map_err(|fault| fault.of_file(&source.path))?;
            }
            Ok(())
        })
    }

    /// The first column that is no number and has `text` in a cell.
    pub fn column_holding(&self, database: &Database, text: &str) -> Option<usize> {
        self.loaded
            .iter()
            .find_map(|(name, content)| match content {
                Content::Column(column)
                    if self.type_of(*content) != ColumnType::Number
                        && database.holds(self.table.name, name, text) =>
                {
                    Some(*column)
                }
                _ => None,
            })
    }

    fn type_of(&self, content: Content) -> ColumnType {
        match content {
            Content::Column(column) => self.table.columns[column].kind,
            Content::Path => ColumnType::Text,
            Content::Row => ColumnType::Number,
        }
    }

    fn read(
        &self,
        member: usize,
        source: &Source,
        catalog: &Catalog,
        add: &mut dyn FnMut(Typed),
    ) -> Result<(), Fault> {
        let input = &catalog.survey.inputs[source.file];
        let indexes = &self.table.sources[member].1;
        let mut checksum = Checksum::default();
        let mut positions = Positions::default();
        // For each column of the source, its cell in the record at hand.
        let mut cells = vec![usize::MAX; source.surveyed.columns.len()];
        for found in records::of(input, input.segments(), catalog.pattern.as_ref()) {
            let Found::Record(sheet, record) = found? else {
                continue;
            };
            if sheet != source.sheet {
                continue;
            }
            checksum.add(&record);
            if source.surveyed.is_left_out(record.row.number) {
                continue;
            }
            cells.fill(usize::MAX);
            let columns = positions.of(&record, |name| {
                source
                    .surveyed
                    .columns
                    .get_index_of(name)
                    .unwrap_or(usize::MAX)
            });
            for (cell, column) in columns.iter().enumerate() {
                *cells.get_mut(*column).ok_or_else(Fault::changed)? = cell;
            }
            for (_, content) in &self.loaded {
                add(match *content {
                    Content::Column(column) => {
                        let cell = cells[indexes[column]];
                        self.table.columns[column].readings[member]
                            .value(record.row.cell(cell), record.row.stored_number(cell))
                    }
                    Content::Path => Typed::Text(source.path.to_string()),
                    Content::Row => Typed::Number(record.row.number as f64),
                });
            }
        }
        if checksum.value() == source.checksum.value() {
            Ok(())
        } else {
            Err(Fault::changed())
        }
    }
}
