//! The files and the folder that a map writes.

use tokio_util::sync::CancellationToken;

use crate::{
    base::fingerprint::Fingerprint,
    contract::{
        arguments::Map,
        error::{Error, Result},
    },
    delegate::{
        rows::{Journal, TableFile},
        task::Task,
    },
    workspace::{Entry, OutputFile},
};

pub struct Destinations {
    pub journal: Option<OutputFile>,
    pub table: Option<TableFile>,
    /// For a rewriting, the folder that holds its files and its hidden records.
    pub folder: Option<Entry>,
    /// `output_file`.
    pub file: Option<OutputFile>,
}

impl Destinations {
    pub fn new(task: &Task, arguments: &Map) -> Result<Self> {
        let table = arguments
            .table
            .as_ref()
            .map(|path| TableFile::new(task.output("table", path)?))
            .transpose()?;
        let folder = arguments
            .output_dir
            .as_ref()
            .map(|path| task.folder("output_dir", path))
            .transpose()?;
        let file = arguments
            .output_file
            .as_ref()
            .map(|path| task.output("output_file", path))
            .transpose()?;
        let folder = folder.or(file.as_ref().map(|file| file.entry.parent()));
        let journal = match (&arguments.handling.output, &arguments.table, &folder) {
            (Some(path), ..) => Some(rows_output(task, path)?),
            (None, Some(table), _) => Some(task.output("table", &format!("{table}.jsonl"))?),
            (None, None, Some(folder)) => {
                let mut own = task.own_file(folder, &rewriting_journal(file.as_ref()));
                own.overwrite = arguments.handling.overwrite;
                Some(own)
            }
            (None, None, None) => None,
        };
        if let Some(journal) = &journal {
            task.privacy.check_stored_rows(&task.workspace, journal)?;
        }
        if journal
            .as_ref()
            .zip(table.as_ref())
            .is_some_and(|(journal, table)| journal.entry.path() == table.output.entry.path())
        {
            return Err(Error::invalid_arguments("table: it is also the output"));
        }
        Ok(Self {
            journal,
            table,
            folder,
            file,
        })
    }

    /// Fails now if an output would be refused later, and opens the journal if there is one.
    pub fn open(
        &self,
        request: Fingerprint,
        is_dry_run: bool,
        halt: &CancellationToken,
    ) -> Result<Option<Journal>> {
        if let Some(table) = &self.table {
            table.check()?;
        }
        match self.journal.clone() {
            Some(output) if is_dry_run => Journal::look_at(output, request, halt.clone()),
            output => output
                .map(|output| Journal::open(output, request, halt.clone()))
                .transpose(),
        }
    }

    /// All that the map writes, which is never its input.
    pub fn entries(&self) -> Vec<Entry> {
        let files = self
            .journal
            .iter()
            .chain(self.table.iter().map(|table| &table.output));
        files
            .map(|file| file.entry.clone())
            .chain(
                self.file
                    .as_ref()
                    .map(|file| file.entry.clone())
                    .or(self.folder.clone()),
            )
            .collect()
    }
}

/// Rows that are already stored under a misleading name still resume.
fn rows_output(task: &Task, path: &str) -> Result<OutputFile> {
    let output = task.output("output", path)?;
    if output.holds_rows() {
        return Ok(output);
    }
    if ["csv", "tsv", "xlsx"].contains(&output.extension().as_str()) {
        let error = Error::invalid_arguments(format!(
            "output: it would hold JSON Lines, which {path:?} is no name for"
        ));
        return Err(error
            .with_hint("For a spreadsheet, pass table with a name that ends in .csv or .xlsx."));
    }
    output.check_text_name("output")?;
    Ok(output)
}

/// The name of a rewriting's stored rows, when the call gives none. Each `output_file` has its
/// own, so that several languages can share a folder.
fn rewriting_journal(file: Option<&OutputFile>) -> String {
    match file {
        Some(file) => format!(".pico-rows-{}.jsonl", file.file_name().display()),
        None => ".pico-rows.jsonl".to_owned(),
    }
}

pub fn is_rewriting(arguments: &Map) -> bool {
    arguments.output_dir.is_some() || arguments.output_file.is_some()
}
