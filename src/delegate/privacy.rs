//! What may leave a private folder is decided here, and nowhere else.
//!
//! A job needs to do nothing for most of it. It can select a private file only if
//! `may_read_private` says so, and `release` then takes the files' text and names out of whatever
//! it reports.

use crate::{
    base::seal::{Seal, Withhold},
    contract::error::{Error, ErrorKind, Result},
    engine::{self, Engine},
    jobs::Outcome,
    workspace::{Entry, OutputFile, Workspace},
};

/// Who gets a job's result.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// Claude, through a tool.
    Host,
    /// Whatever reads a command's piped output, which may be Claude too.
    Program,
    /// The files' owner, at a terminal.
    Owner,
}

/// The paths that a job writes.
#[derive(Clone, Copy, Default)]
pub struct Outputs<'a> {
    pub output: Option<&'a str>,
    pub table: Option<&'a str>,
    /// `output_dir` or `output_file`.
    pub rewritten: Option<&'a str>,
    pub overwrite: bool,
    /// The job gives only the shapes of tables, and asks `hides` before it tells more of one.
    pub is_shapes_only: bool,
}

pub struct Privacy {
    reader: Reader,
    /// The job writes somewhere, and only into private folders.
    writes_privately: bool,
    may_read_private: bool,
    seal: Option<Seal>,
}

impl<'a> Outputs<'a> {
    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        [self.output, self.table, self.rewritten]
            .into_iter()
            .flatten()
    }
}

impl Privacy {
    pub fn new(workspace: &Workspace, reader: Reader, outputs: Outputs) -> Result<Self> {
        let destinations: Vec<Entry> = outputs
            .paths()
            .map(|path| workspace.resolve(path))
            .collect::<Result<_>>()?;
        let writes_privately = !destinations.is_empty()
            && destinations
                .iter()
                .all(|entry| workspace.lies_in_private(entry));
        let seal = match reader {
            Reader::Owner => None,
            _ if writes_privately => Some(Seal::Private),
            Reader::Program => None,
            Reader::Host if outputs.output.is_some() && outputs.table.is_none() => {
                Some(Seal::TextAndCounts)
            }
            Reader::Host => outputs.output.or(outputs.rewritten).map(|_| Seal::Text),
        };
        let may_read_private = writes_privately
            || outputs.is_shapes_only
            || reader == Reader::Owner && destinations.is_empty();
        Ok(Self {
            reader,
            writes_privately,
            may_read_private,
            seal,
        })
    }

    /// The outcome as its reader may see it.
    pub fn release(&self, workspace: &Workspace, outcome: Outcome) -> Outcome {
        let Outcome {
            mut report,
            mut error,
        } = outcome;
        if let Some(seal) = self.seal {
            report.take_if(|report| !report.withhold(seal));
            error = error.map(|mut error| {
                if error.failure.withhold(seal) {
                    Error {
                        quote: None,
                        ..error
                    }
                } else {
                    Error::internal()
                }
            });
        }
        let mut error = error.map(Error::told);
        let screen = |words: &mut String| workspace.veil().screen(words);
        report.screen(&screen);
        if let Some(error) = &mut error {
            error.failure.screen(&screen);
        }
        Outcome { report, error }
    }

    /// Whether the job may select files in private folders.
    pub fn may_read_private(&self) -> bool {
        self.may_read_private
    }

    /// Whether the bridge's own words may quote a file, as by the name of a sheet, a heading or an
    /// attachment.
    pub fn may_quote(&self, workspace: &Workspace, file: &Entry) -> bool {
        self.seal.is_none() && !self.hides(workspace, file)
    }

    /// Whether the file is private, and the job's reader is not its owner.
    pub fn hides(&self, workspace: &Workspace, file: &Entry) -> bool {
        self.reader != Reader::Owner && workspace.is_private(file)
    }

    /// Whether the file's converted text may rest on disk.
    pub fn may_cache(workspace: &Workspace, file: &Entry) -> bool {
        !workspace.is_private(file) && !file.is_piped()
    }

    /// A job that may read private files writes nothing outside the private folders. `argument`
    /// names the output.
    pub fn check_output(
        &self,
        workspace: &Workspace,
        argument: &str,
        output: &OutputFile,
    ) -> Result<()> {
        if self.writes_privately && !workspace.lies_in_private(&output.entry) {
            let message = format!(
                "{argument}: {:?} is reached by a link out of the private folders.",
                output.name()
            );
            return Err(Error::new(ErrorKind::PrivateInput, message));
        }
        Ok(())
    }

    /// The rows that `stored` already holds go into the job's table and its counts.
    pub fn check_stored_rows(&self, workspace: &Workspace, stored: &OutputFile) -> Result<()> {
        if workspace.is_private(&stored.entry) && !self.writes_privately {
            let message = format!(
                "{:?} is in a private folder, so the call's other outputs must be too.",
                stored.name()
            );
            return Err(Error::new(ErrorKind::PrivateInput, message));
        }
        Ok(())
    }

    /// Refuses `review` before any request, since its rows would be withheld.
    pub fn check_review(&self) -> Result<()> {
        if self.seal == Some(Seal::Private) {
            let message =
                "review shows the text of rows, so it cannot be used with private outputs.";
            let hint = "Leave it out, or have the user run the map at a terminal.";
            return Err(Error::new(ErrorKind::PrivateInput, message).with_hint(hint));
        }
        Ok(())
    }

    /// The engine for a job that has private files. It must be sure to run the model on this
    /// server.
    pub fn local(mut engine: Engine) -> Result<Engine> {
        if engine.is_remote {
            return Err(engine::remote_refusal());
        }
        engine.must_be_local = true;
        engine.doubt.clone().map_or(Ok(engine), Err)
    }
}
