//! A survey reads each selected file once before anything is sent, and notes what had to be left
//! out or mended.

pub mod albums;
mod digest;
mod input;
mod opener;
mod opening;

use std::{cell::RefCell, mem, rc::Rc, sync::Arc};

pub use digest::{Digest, measure};
use indexmap::{IndexMap, IndexSet};
pub use input::{Input, Vision};
pub use opener::Opener;
use opening::Opening;

use crate::{
    base::{json, limits, strings},
    contract::{
        error::{Error, Result},
        results::{JobReport, Notice, SkippedReason, Verbatim},
    },
    documents::Document,
    engine::Engine,
    text::{Blame, Content, Fault, Header, Place, Segment, Segments},
    workspace::{Selected, Selection, Skips},
};

/// How many files a warning names.
const NAMED_FILES: usize = 10;

#[derive(Default)]
pub struct Survey {
    pub inputs: Vec<Input>,
    skips: Skips,
    ignored: Vec<String>,
    in_other_case: Vec<String>,
    /// Each names a file, and its pages or attachments that were not read.
    gaps: Vec<String>,
    /// How many places those name.
    unread_places: u64,
    undecodable: Vec<String>,
    /// Each names a table, and what was taken for its header.
    headers: Vec<String>,
    /// The files that each remark is about.
    remarks: IndexMap<String, Vec<String>>,
    is_remote: bool,
}

/// Why a file was not read to its end.
pub enum VisitError {
    /// The other files go on.
    Skip(Fault),
    Fatal(Error),
}

impl From<Fault> for VisitError {
    fn from(fault: Fault) -> Self {
        Self::Skip(fault)
    }
}

/// What a visitor made of a file.
pub struct Visited {
    pub tokens: usize,
    /// It has all that it needs, so the remaining files are not read.
    pub is_enough: bool,
}

/// What was noticed in one file.
#[derive(Default)]
struct Findings {
    gaps: Vec<(Place, String)>,
    has_bad_bytes: bool,
    remarks: IndexSet<String>,
    /// What was taken for a header that is not just the first row, with the place of its first
    /// record.
    headers: Vec<(Place, String)>,
    last_header: Option<Arc<Header>>,
}

impl Survey {
    /// With what the selection left out, and no file read yet.
    pub fn of_selection(selection: &mut Selection) -> Self {
        Self {
            skips: mem::take(&mut selection.skips),
            ignored: mem::take(&mut selection.ignored),
            in_other_case: mem::take(&mut selection.in_other_case),
            ..Self::default()
        }
    }

    /// Gives `visit` each usable file with its index in `inputs`, and its segments.
    pub fn take(
        opener: &Opener,
        mut selection: Selection,
        vision: Vision,
        mut visit: impl FnMut(usize, &Input, Segments) -> Result<Visited, VisitError>,
    ) -> Result<Self> {
        let mut survey = Self::of_selection(&mut selection);
        let mut kept_bytes = 0;
        let mut files = Opening::new(opener, &vision, selection.files);
        while let Some((file, document)) = files.next() {
            let entry = file.entry.clone();
            if files.leaves_out(&file) {
                let Fault { reason, detail, .. } = albums::too_many_pictures();
                survey.skips.count(&entry, reason, &detail);
                continue;
            }
            let read = document.map_err(VisitError::Skip);
            match read.and_then(|document| survey.read(opener, file, document, &vision, &mut visit))
            {
                _ if opener.converter.is_stopped() => return Err(Error::shutting_down()),
                Err(VisitError::Fatal(error)) => return Err(error),
                Err(VisitError::Skip(fault)) if fault.blame == Blame::Bridge => {
                    return Err(fault.of_file(&entry.name()));
                }
                Err(VisitError::Skip(fault)) => {
                    survey.skips.add(&entry, fault.reason, &fault.detail)
                }
                Ok((mut input, visited)) => {
                    kept_bytes += input.document.weight();
                    if kept_bytes > limits::JOB_TEXT_BYTES && !survey.inputs.is_empty() {
                        input.document.forget_text();
                    }
                    survey.inputs.push(Input {
                        tokens: visited.tokens,
                        ..input
                    });
                    if visited.is_enough {
                        break;
                    }
                }
            }
        }
        if survey.inputs.is_empty() && opener.needs_files {
            return Err(survey.nothing_to_read());
        }
        Ok(survey)
    }

    /// A model that runs in the cloud gets a warning.
    pub fn note_engine(&mut self, engine: &Engine) {
        self.is_remote |= engine.is_remote;
    }

    /// What a result says of the files.
    pub fn report(&self) -> JobReport {
        let naming = |names: &[String], before: &str, after: &str| {
            (!names.is_empty())
                .then(|| format!("{before}{}{after}", strings::list(names, NAMED_FILES)))
        };
        let warnings = [
            self.is_remote.then(|| {
                "This model runs in the cloud, so the text leaves your machine.".to_owned()
            }),
            naming(&self.gaps, "Not read: ", "."),
            naming(
                &self.undecodable,
                "Some bytes of ",
                " could not be decoded, and were sent as U+FFFD. Pass encoding, or save the text as UTF-8.",
            ),
            naming(
                &self.ignored,
                "A .gitignore left out ",
                ". Name a file itself to read it.",
            ),
            naming(
                &self.in_other_case,
                "A glob left out ",
                ", which it would match in another letter case.",
            ),
            naming(
                &self.headers,
                "Check the header of ",
                ". If that is wrong, pass header.",
            ),
        ];
        let skipped = self.skips.listed();
        let skipped_total = Some(self.skips.total()).filter(|total| *total > skipped.len() as u64);
        let remarks = self.remarks.iter().map(|(remark, names)| match &names[..] {
            [name] => format!("Note that {name} {remark}."),
            _ => format!(
                "Note that each of {} files {remark}: {}.",
                names.len(),
                strings::list(names, NAMED_FILES)
            ),
        });
        let warnings = warnings
            .into_iter()
            .flatten()
            .chain(remarks)
            .map(Notice)
            .collect();
        JobReport {
            skipped,
            skipped_total,
            warnings,
            ..JobReport::default()
        }
    }

    /// How many files, and parts of files, were not read. None if all were.
    pub fn unread(&self) -> Option<u64> {
        Some(self.skips.total() + self.unread_places).filter(|unread| *unread > 0)
    }

    /// The five files with the most to send, apart from those whose names are private.
    pub fn largest(&self) -> Vec<Verbatim> {
        let mut inputs: Vec<&Input> = self
            .inputs
            .iter()
            .filter(|input| input.entry.private_folder().is_none())
            .collect();
        inputs.sort_by_key(|input| std::cmp::Reverse(input.tokens));
        inputs
            .iter()
            .take(5)
            .map(|input| (*input.name).into())
            .collect()
    }

    fn read(
        &mut self,
        opener: &Opener,
        Selected { entry, short, .. }: Selected,
        document: Document,
        vision: &Vision,
        visit: &mut impl FnMut(usize, &Input, Segments) -> Result<Visited, VisitError>,
    ) -> Result<(Input, Visited), VisitError> {
        let name = entry.name().into();
        let input = Input {
            name,
            document,
            entry,
            short,
            tokens: 0,
            vision: vision.clone(),
        };
        let findings = Rc::new(RefCell::new(Findings::default()));
        let notes = findings.clone();
        let vision = input.vision.clone();
        let segments = input.document.segments();
        let mut segments = segments
            .filter(move |segment| {
                segment
                    .as_ref()
                    .map_or(true, |segment| notes.borrow_mut().admit(segment, &vision))
            })
            .peekable();
        if segments.peek().is_none()
            && input.document.is_converted()
            && !input.document.is_for_editing()
        {
            let why = findings
                .borrow()
                .gaps
                .first()
                .map(|(_, why)| format!("it {why}"));
            let is_unseen = input.document.is_image() && matches!(input.vision, Vision::Of(_));
            let reason = if is_unseen {
                SkippedReason::NoVision
            } else {
                SkippedReason::NoText
            };
            return Err(Fault::new(reason, why.unwrap_or_else(|| "it is empty".to_owned())).into());
        }
        let visited = visit(self.inputs.len(), &input, Box::new(segments))?;
        self.note(&input, findings.take(), opener.may_quote(&input.entry));
        Ok((input, visited))
    }

    /// Keeps what the result is to say of a file that was read.
    fn note(&mut self, input: &Input, findings: Findings, may_quote: bool) {
        let name = &input.name;
        self.unread_places += findings.gaps.len() as u64;
        let mut by_cause = IndexMap::<&str, Vec<String>>::new();
        for (place, why) in &findings.gaps {
            by_cause
                .entry(why)
                .or_default()
                .push(words_for(place, !may_quote));
        }
        for (why, places) in by_cause {
            let places = strings::list(places, 12);
            self.gaps
                .push(format!("{} ({why})", format!("{name} {places}").trim_end()));
        }
        if findings.has_bad_bytes {
            self.undecodable.push(name.to_string());
        }
        for (place, taken) in findings.headers {
            self.headers.push(match place {
                Place::Row {
                    sheet: Some(sheet), ..
                } if may_quote => format!("{name} sheet {sheet} ({taken})"),
                _ => format!("{name} ({taken})"),
            });
        }
        for remark in findings.remarks {
            self.remarks
                .entry(remark)
                .or_default()
                .push(name.to_string());
        }
    }

    /// An answer made without any of the files would only mislead.
    fn nothing_to_read(&self) -> Error {
        let skips = self.skips.listed().into_iter().take(5).map(|skip| {
            let files = skip
                .files
                .map(|files| format!(", {}", strings::count(files as usize, "file")))
                .unwrap_or_default();
            let detail = skip.detail.as_ref().map_or("", |detail| &detail.0);
            format!(
                "{}{files} ({}): {detail}",
                skip.path.0,
                json::name(skip.reason)
            )
        });
        match skips.collect::<Vec<_>>().join("; ") {
            skips if skips.is_empty() => {
                Error::invalid_arguments("files: exclude leaves no file to read")
            }
            skips => Error::invalid_arguments(format!("files: every file was skipped. {skips}")),
        }
    }
}

/// A sealed result quotes nothing of a file, not even the name of a sheet or a section.
fn words_for(place: &Place, is_sealed: bool) -> String {
    match place {
        Place::Section(_) if is_sealed => "a section or an attachment".to_owned(),
        Place::Sheet(_) if is_sealed => "a sheet".to_owned(),
        Place::Row { row, .. } if is_sealed => format!("row {row}"),
        place => place.to_string().trim().to_owned(),
    }
}

impl Findings {
    /// Notes what there is to say of `segment`. False if the job is not to get it.
    fn admit(&mut self, segment: &Segment, vision: &Vision) -> bool {
        self.has_bad_bytes |= segment.has_bad_bytes;
        match &segment.content {
            Content::Record(record)
                if self
                    .last_header
                    .as_ref()
                    .is_none_or(|last| !Arc::ptr_eq(last, &record.header)) =>
            {
                self.last_header = Some(record.header.clone());
                if let Some(taken) = record.header.rows.describe() {
                    self.headers.push((segment.place.clone(), taken));
                }
            }
            Content::Remark(words) => {
                self.remarks.insert(words.clone());
                return false;
            }
            _ => {}
        }
        let Some(why) = vision.objection_to(&segment.content) else {
            return true;
        };
        self.gaps.push((segment.place.clone(), why));
        false
    }
}
