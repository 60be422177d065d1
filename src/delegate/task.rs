//! A task is one job's arguments with the workspace that they refer to.

use std::{sync::Arc, time::Duration};

use encoding_rs::Encoding;
use regex::{Regex, RegexBuilder};

use super::{
    answer::{Model, ModelOptions, Speeds, UnfinishedAsks},
    input::survey::Opener,
    privacy::{Outputs, Privacy, Reader},
};
use crate::{
    base::{limits, location::Unnamed, secret::Secret, strings},
    contract::{
        arguments::{Conversion, Handling, Question},
        error::{Error, ErrorKind, Result},
    },
    documents::{Converter, Options, Shape, Tesseract},
    engine::Engine,
    jobs::Control,
    pico::Pico,
    settings::{Settings, table},
    tables::TableOptions,
    workspace::{Entry, OutputFile, Selection, Wanted, Workspace},
};

/// What the bridge lends to a job.
pub struct Environment {
    pub pico: Arc<Pico>,
    /// What the files that it writes must not hold.
    pub secret: Arc<Secret>,
    pub settings: Settings,
    pub unfinished_asks: Arc<UnfinishedAsks>,
    pub speeds: Arc<Speeds>,
    pub reach: Reach,
}

/// Which files a caller may name.
pub enum Reach {
    Workspace,
    /// For a command at a terminal.
    Everywhere {
        piped: Option<Unnamed>,
        /// Its output goes to a screen, so the reader is the files' owner, and not a program such
        /// as Claude.
        is_on_screen: bool,
    },
}

/// Which files a job reads, and how.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub files: &'a [String],
    pub exclude: &'a [String],
    /// A file that another argument names.
    pub other_file: Option<&'a str>,
    pub encoding: Option<&'a str>,
    pub convert: Option<Conversion>,
}

impl<'a> Sources<'a> {
    /// With no other file, and the usual conversion.
    pub fn new(
        files: &'a [String],
        exclude: &'a Option<Vec<String>>,
        encoding: &'a Option<String>,
    ) -> Self {
        Self {
            files,
            exclude: exclude.as_deref().unwrap_or_default(),
            other_file: None,
            encoding: encoding.as_deref(),
            convert: None,
        }
    }
}

pub struct Task<'a> {
    pub environment: &'a Environment,
    pub control: &'a Control,
    pub sources: Sources<'a>,
    pub workspace: Workspace,
    pub privacy: Privacy,
    converter: Arc<Converter>,
    overwrite: bool,
}

impl<'a> Task<'a> {
    pub fn new(
        environment: &'a Environment,
        control: &'a Control,
        sources: Sources<'a>,
        outputs: Outputs,
    ) -> Result<Self> {
        let settings = &environment.settings;
        settings.check()?;
        let reader = match environment.reach {
            Reach::Workspace => Reader::Host,
            Reach::Everywhere {
                is_on_screen: false,
                ..
            } => Reader::Program,
            Reach::Everywhere {
                is_on_screen: true, ..
            } => Reader::Owner,
        };
        let given = sources
            .files
            .iter()
            .map(String::as_str)
            .chain(sources.other_file)
            .chain(outputs.paths());
        let given: Vec<&str> = given.collect();
        let given = (reader != Reader::Owner).then_some(&given[..]);
        let private = settings.folders(table::PRIVATE);
        let workspace = match &environment.reach {
            Reach::Workspace => {
                Workspace::open(&settings.folders(table::WORKSPACE), &private, given)?
            }
            Reach::Everywhere { piped, .. } => {
                Workspace::everywhere(piped.clone(), &private, given)?
            }
        };
        let privacy = Privacy::new(&workspace, reader, outputs)?;
        let converter = Arc::new(Converter::new(
            settings.count(table::CACHE_MB)?.unwrap_or(0),
            Tesseract::of(settings),
            control.halt.clone(),
        ));
        Ok(Self {
            environment,
            control,
            sources,
            workspace,
            privacy,
            converter,
            overwrite: outputs.overwrite,
        })
    }

    /// A file to write. `argument` names its path in messages.
    pub fn output(&self, argument: &str, path: &str) -> Result<OutputFile> {
        let output = self.workspace.output(
            argument,
            path,
            self.overwrite,
            self.environment.secret.clone(),
        )?;
        self.privacy
            .check_output(&self.workspace, argument, &output)?;
        Ok(output)
    }

    /// A folder to write into.
    pub fn folder(&self, argument: &str, path: &str) -> Result<Entry> {
        let folder = self.workspace.writable(argument, path)?;
        if folder.path().is_file() {
            return Err(Error::invalid_arguments(format!(
                "{argument}: it is a file, and not a folder"
            )));
        }
        Ok(folder)
    }

    /// One of the hidden files in which the bridge keeps its own records.
    pub fn own_file(&self, folder: &Entry, name: &str) -> OutputFile {
        OutputFile::own(folder, name, self.environment.secret.clone())
    }

    /// `outputs` are the files and folders that the job writes.
    pub fn select(&self, outputs: &[Entry]) -> Result<Selection> {
        self.workspace.select(&Wanted {
            outputs,
            ..self.wanted()
        })
    }

    /// As `select`, for an answer that must rest on what people wrote. The bridge's own outputs
    /// count only if named.
    pub fn select_sources(&self, outputs: &[Entry]) -> Result<Selection> {
        self.workspace.select(&Wanted {
            outputs,
            skips_generated: true,
            ..self.wanted()
        })
    }

    /// A file that another argument than `files` names.
    pub fn select_one(&self, argument: &str, path: &String) -> Result<Selection> {
        let selected = self.workspace.select(&Wanted {
            patterns: std::slice::from_ref(path),
            exclude: &[],
            ..self.wanted()
        });
        selected.map_err(|error| match error.kind() {
            Some(ErrorKind::InvalidArguments) => {
                Error::invalid_arguments(format!("{argument}: {path:?} is not a file"))
            }
            _ => error,
        })
    }

    /// Whether any selected file is private.
    pub fn has_private(&self, selection: &Selection) -> bool {
        selection
            .files
            .iter()
            .any(|file| self.workspace.is_private(&file.entry))
    }

    /// The call's files, as most jobs select them.
    pub fn wanted(&self) -> Wanted<'_> {
        Wanted {
            patterns: self.sources.files,
            exclude: self.sources.exclude,
            outputs: &[],
            may_read_private: self.privacy.may_read_private(),
            is_browsing: false,
            skips_generated: false,
            most_files: limits::FILES,
            stop: &self.control.halt,
        }
    }

    /// For reading the job's files in this `shape`.
    pub fn opener(&self, shape: Shape) -> Result<Opener<'_>> {
        let label = self.sources.encoding.unwrap_or("utf-8");
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::invalid_arguments(format!(
                "encoding: {:?} is not a WHATWG label",
                strings::clip(label, 100)
            ))
            .with_hint("Some labels are utf-16le, windows-1252, shift_jis, gbk and euc-kr.")
        })?;
        Ok(Opener {
            workspace: &self.workspace,
            converter: self.converter.clone(),
            options: Options {
                encoding,
                conversion: self.sources.convert.unwrap_or(Conversion::Auto),
                shape,
                table: TableOptions::default(),
            },
            privacy: &self.privacy,
            needs_text_of_pictures: false,
            needs_files: !self.sources.files.is_empty(),
        })
    }

    /// Whether the owner lets the names of private tables' columns through.
    pub fn shows_private_headers(&self) -> Result<bool> {
        match self
            .environment
            .settings
            .text(table::PRIVATE_HEADERS)
            .as_deref()
        {
            None | Some("hide") => Ok(false),
            Some("show") => Ok(true),
            Some(_) => Err(Error::invalid_configuration(
                "PICO_PRIVATE_HEADERS must be show or hide.",
            )),
        }
    }

    /// The model that the call or the settings name.
    pub fn named_model(&self, question: &Question) -> Option<String> {
        question
            .model
            .clone()
            .or_else(|| self.environment.settings.text(table::MODEL))
    }

    /// `instructions` is what the bridge adds to every prompt of this job.
    pub fn model_options<'h>(
        &self,
        question: &'a Question,
        handling: &'h Handling,
        instructions: &str,
    ) -> Result<ModelOptions<'a, 'h>> {
        let settings = &self.environment.settings;
        Ok(ModelOptions {
            question,
            handling,
            instructions: instructions.to_owned(),
            speeds: &self.environment.speeds,
            configured_context: question
                .context_tokens
                .or(settings.count(table::CONTEXT_TOKENS)?),
            patience: Duration::from_secs(
                settings.count(table::RETRY_SECONDS)?.unwrap_or_default(),
            ),
            wants_probabilities: false,
        })
    }

    /// The model as the job talks to it.
    pub fn model(&self, engine: &Engine, options: ModelOptions<'a, '_>) -> Result<Model<'a>> {
        Model::new(
            &self.environment.pico,
            &self.control.progress,
            engine,
            options,
        )
    }

    /// Asks the server about `model`, and refuses to send it private files if it may not run on
    /// this server.
    pub async fn engine(&self, model: Option<&str>, has_private: bool) -> Result<Engine> {
        let engine = self
            .control
            .unless_stopped(Engine::examine(&self.environment.pico, model))
            .await?;
        if has_private {
            Privacy::local(engine)
        } else {
            Ok(engine)
        }
    }

    /// The engine of a job that asks one model about the files of `selection`.
    pub async fn engine_for(&self, question: &Question, selection: &Selection) -> Result<Engine> {
        let model = self.named_model(question);
        self.engine(model.as_deref(), self.has_private(selection))
            .await
    }
}

/// The `match` argument. `^` and `$` match at each line.
pub fn pattern(given: Option<&str>) -> Result<Option<Regex>> {
    let Some(given) = given else { return Ok(None) };
    match RegexBuilder::new(given).multi_line(true).build() {
        Ok(pattern) => Ok(Some(pattern)),
        Err(error) => Err(Error::invalid_arguments(format!(
            "match: {}",
            strings::clip(&error.to_string(), 400)
        ))),
    }
}

/// Whether the call checks or ranks text, and so needs that of a picture which the model is shown.
pub fn needs_text(handling: &Handling) -> bool {
    handling.evidence || handling.terms.is_some() || handling.read_tokens.is_some()
}
