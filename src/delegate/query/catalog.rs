//! The catalog has each table of a query's files, with its name and the types of its columns.

use std::{
    collections::{HashMap, HashSet},
    hash::{Hash, Hasher},
    path::Path,
    sync::Arc,
};

use regex::Regex;
use rustc_hash::FxHasher;
use unicode_normalization::UnicodeNormalization;

use super::surveying::read_file;
use crate::{
    base::strings,
    contract::{error::Result, results::JobReport},
    delegate::{
        input::survey::{Input, Survey, Vision, Visited},
        task::Task,
    },
    documents::Shape,
    tables::{
        TableOptions, header,
        sql::Statement,
        survey::SurveyedTable,
        types::{Column, Conventions},
    },
    text::{Record, Row, words},
    workspace::Selection,
};

/// The table that has all the rows of all the others.
const ALL: &str = "data";
/// How many tables an error lists, and how many columns of each.
const OUTLINED: (usize, usize) = (20, 60);

pub struct Catalog {
    pub survey: Survey,
    pub pattern: Option<Regex>,
    pub sources: Vec<Source>,
    given: Conventions,
    /// What the files had that is no record.
    notes: Vec<String>,
}

/// One file's table, or one sheet's.
pub struct Source {
    pub name: String,
    /// An index into the survey's inputs.
    pub file: usize,
    pub path: Arc<str>,
    pub sheet: Option<Arc<str>>,
    pub surveyed: SurveyedTable,
    /// Of its records, by which a change is noticed.
    pub checksum: Checksum,
    /// The reader may see none of its cells.
    pub is_private: bool,
    hides_names: bool,
    conventions: Conventions,
}

#[derive(Default)]
pub struct Checksum(FxHasher);

/// A table as a statement sees it: one source, or all of them.
pub struct Table<'a> {
    pub name: &'a str,
    /// Each with the index that each of the table's columns has in it.
    pub sources: Vec<(&'a Source, Vec<usize>)>,
    /// They differ even if case is ignored.
    pub names: Vec<String>,
    pub columns: Vec<Column>,
}

impl Catalog {
    /// Reads every file once. `header` and `given` are the caller's word on how they are written.
    pub fn survey(
        task: &Task,
        selection: Selection,
        header: Option<u64>,
        pattern: Option<Regex>,
        given: Conventions,
    ) -> Result<Self> {
        let mut opener = task.opener(if pattern.is_some() {
            Shape::Text
        } else {
            Shape::Records
        })?;
        opener.options.table = TableOptions {
            header,
            lists_attachments: true,
        };
        let mut sources = Vec::new();
        let mut notes = Vec::new();
        let survey = Survey::take(
            &opener,
            selection,
            Vision::Off("a query needs text"),
            |file, input, segments| {
                let (own, own_notes) = read_file(file, input, segments, pattern.as_ref())?;
                sources.extend(own);
                notes.extend(own_notes);
                Ok(Visited {
                    tokens: 0,
                    is_enough: false,
                })
            },
        )?;
        let shows_headers = task.shows_private_headers()?;
        for source in &mut sources {
            source.is_private = task
                .privacy
                .hides(&task.workspace, &survey.inputs[source.file].entry);
            // The names of a pattern's groups are the caller's own.
            source.hides_names = source.is_private && !shows_headers && pattern.is_none();
            source.conventions = source.surveyed.conventions();
        }
        name_all(&mut sources, &survey.inputs);
        Ok(Self {
            survey,
            pattern,
            sources,
            given,
            notes,
        })
    }

    /// What a result says of the files.
    pub fn report(&self) -> JobReport {
        let mut report = self.survey.report();
        if !report.skipped.is_empty() {
            report
                .warnings
                .push("The files in skipped are in no table, so no total includes them.".into());
        }
        report
            .warnings
            .extend(self.notes.iter().map(|note| note.as_str().into()));
        report
    }

    pub fn table_of<'a>(&self, source: &'a Source) -> Table<'a> {
        Table::new(
            &source.name,
            vec![(source, (0..source.surveyed.columns.len()).collect())],
            self.given,
        )
    }

    /// The tables that `statement` may read.
    pub fn named_in(&self, statement: &Statement) -> Vec<Table<'_>> {
        let named = self
            .sources
            .iter()
            .filter(|source| statement.names(&source.name));
        let mut tables: Vec<Table> = named.map(|source| self.table_of(source)).collect();
        if statement.names(ALL) {
            tables.extend(self.union());
        }
        tables
    }

    /// The tables with their columns, for an error. Tables that are all alike are given once.
    pub fn outline(&self) -> String {
        let union = self.union().filter(|table| table.sources.len() > 1);
        let names = strings::list(self.sources.iter().map(|source| &source.name), OUTLINED.0);
        if let Some(table) = union {
            return format!("{names}, and all of them as {}", table.outline());
        }
        let outlines: Vec<String> = self
            .sources
            .iter()
            .take(OUTLINED.0)
            .map(|source| self.table_of(source).outline())
            .collect();
        match self.sources.len() - outlines.len() {
            0 => outlines.join("; "),
            more => format!("{}; and {more} more", outlines.join("; ")),
        }
    }

    /// None unless all the sources have the same columns, and none of them has its name.
    fn union(&self) -> Option<Table<'_>> {
        let first = self.sources.first()?;
        let mut members = Vec::new();
        for source in &self.sources {
            let own: HashMap<String, usize> = source
                .surveyed
                .columns
                .keys()
                .map(|name| name.to_lowercase())
                .zip(0..)
                .collect();
            let indexes = first
                .surveyed
                .columns
                .keys()
                .map(|name| own.get(&name.to_lowercase()).copied());
            let indexes: Vec<usize> = indexes.collect::<Option<_>>()?;
            if source.name == ALL
                || indexes.len() != source.surveyed.columns.len()
                || own.len() < indexes.len()
            {
                return None;
            }
            members.push((source, indexes));
        }
        Some(Table::new(ALL, members, self.given))
    }
}

/// A private table is numbered if its name would tell of a file or a sheet that the call did not
/// name.
fn name_all(sources: &mut [Source], inputs: &[Input]) {
    let mut numbered = 0;
    let mut taken = HashSet::new();
    let mut counts = HashMap::<String, usize>::new();
    for of_one_file in sources.chunk_by_mut(|a, b| a.file == b.file) {
        let has_sheets = of_one_file.len() > 1;
        for source in of_one_file {
            let stem = Path::new(source.path.trim_end_matches(".gz"))
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy();
            let wanted = match &source.sheet {
                _ if source.is_private
                    && (has_sheets || inputs[source.file].entry.private_folder().is_some()) =>
                {
                    numbered += 1;
                    format!("t{numbered}")
                }
                Some(sheet) if has_sheets => plain_name(&format!("{stem}_{sheet}")),
                _ => plain_name(&stem),
            };
            let count = counts.entry(wanted.clone()).or_insert(1);
            source.name = wanted.clone();
            while !taken.insert(source.name.clone()) {
                *count += 1;
                source.name = format!("{wanted}_{count}");
            }
        }
    }
}

fn plain_name(name: &str) -> String {
    let plain: String = name
        .nfc()
        .flat_map(char::to_lowercase)
        .map(|letter| {
            if words::is_letter(letter) {
                letter
            } else {
                '_'
            }
        })
        .collect();
    // SQLite keeps such names for itself.
    if plain.starts_with("sqlite_") {
        format!("_{plain}")
    } else {
        plain
    }
}

impl Source {
    pub fn new(file: usize, path: Arc<str>, sheet: Option<Arc<str>>) -> Self {
        Self {
            name: String::new(),
            file,
            path,
            sheet,
            surveyed: SurveyedTable::default(),
            checksum: Checksum::default(),
            is_private: true,
            hides_names: true,
            conventions: Conventions::default(),
        }
    }
}

impl Checksum {
    pub fn add(&mut self, record: &Record) {
        (record.row.number, record.row.as_str()).hash(&mut self.0);
    }

    pub fn value(&self) -> u64 {
        self.0.finish()
    }
}

impl<'a> Table<'a> {
    fn new(name: &'a str, sources: Vec<(&'a Source, Vec<usize>)>, given: Conventions) -> Self {
        let own_names = sources[0]
            .0
            .surveyed
            .columns
            .keys()
            .map(|name| name.replace(char::is_control, " "));
        let names = header::distinct_names(&Row::new(0, own_names));
        let mut columns = Vec::new();
        for index in 0..names.len() {
            let members = sources.iter().map(|(source, indexes)| {
                source.surveyed.member(indexes[index], source.conventions)
            });
            columns.push(Column::decide(&members.collect::<Vec<_>>(), given));
        }
        Self {
            name,
            sources,
            names,
            columns,
        }
    }

    /// A column as the reader may know it: by its name, or in a private table by its position.
    pub fn column_name(&self, column: usize) -> String {
        if self.sources.iter().any(|(source, _)| source.hides_names) {
            format!("_{}", column + 1)
        } else {
            self.names[column].clone()
        }
    }

    /// A column with its table, for a message.
    pub fn shown_name(&self, column: usize) -> String {
        format!(
            "\"{}\" of {}",
            strings::clip(&self.column_name(column), 80),
            self.name
        )
    }

    fn outline(&self) -> String {
        let columns = (0..self.names.len())
            .map(|column| format!("\"{}\"", strings::clip(&self.column_name(column), 80)));
        format!("{} ({})", self.name, strings::list(columns, OUTLINED.1))
    }
}
