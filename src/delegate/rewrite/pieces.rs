//! `keep_format`: an editor gives the pieces of prose, and each goes to the model with its marks.
//! A piece whose marks do not come back is rewritten as the bare texts between them, which cannot
//! break anything.

use indexmap::IndexMap;

use super::{
    Job,
    batches::{BatchSize, Batches, Step},
    doubts, marks,
    marks::Marked,
};
use crate::{
    base::strings,
    contract::{
        arguments::Question,
        error::{Error, ErrorKind, Result},
        results::Notice,
        warning::Warning,
    },
    editors::{Editor, Span, joined},
    text::cutting,
};

/// So many pieces are held with their marks at a time.
const WINDOW: usize = 8192;
const NAMED_PLACES: usize = 50;

struct Pieces<'a> {
    job: &'a Job<'a>,
    editor: &'a dyn Editor,
    batches: Batches<'a>,
    /// By piece. None while it is as in the source.
    replacements: Vec<Option<Vec<Span>>>,
    /// The pieces that each warning is about.
    doubts: IndexMap<Warning, Vec<usize>>,
}

/// The new file, and its warnings.
pub async fn rewrite(
    job: &Job<'_>,
    question: &Question,
    batch_size: &BatchSize,
) -> Result<(Vec<u8>, Vec<Notice>)> {
    let unreadable = |fault| job.input.unreadable(&fault);
    let editor = job.input.document.editor().map_err(unreadable)?;

    let mut pieces = Pieces {
        job,
        editor: &*editor,
        batches: Batches::new(
            job,
            batch_size,
            question.think == Some(true) || question.max_tokens.is_some(),
        ),
        replacements: vec![None; editor.prose().len()],
        doubts: IndexMap::new(),
    };
    let all: Vec<usize> = (0..editor.prose().len()).collect();
    let mut failed = Vec::new();
    for window in all.chunks(WINDOW) {
        failed.extend(pieces.ask_whole(Step::Whole, window).await?);
    }
    pieces.ask_bare(&failed).await?;
    // A word or two may be a name, which a model that is pressed would only spoil.
    let sentences: Vec<usize> = pieces
        .copied()
        .into_iter()
        .filter(|piece| pieces.is_copy(*piece) == Some(true))
        .collect();
    pieces.ask_whole(Step::Again, &sentences).await?;
    pieces.note_doubts();

    if !all.is_empty() && pieces.doubts.get(&Warning::LeftAsItWas) == Some(&all) {
        job.progress.remove();
        let error = Error::new(
            ErrorKind::NoAnswer,
            "The model gave no usable answer for any of the text.",
        );
        return Err(error.with_hint("Reword the prompt, or try another model."));
    }
    let mut warnings = pieces.warnings();
    for span in pieces.replacements.iter_mut().flatten().flatten() {
        if let Span::Text(text) = span {
            *text = job.progress.redacted(std::mem::take(text));
        }
    }
    let written = editor
        .write(&pieces.replacements)
        .inspect_err(|_| job.progress.remove())
        .map_err(unreadable)?;
    warnings.extend(written.notes.into_iter().map(Notice::from));
    Ok((written.bytes, warnings))
}

impl Pieces<'_> {
    /// Gives the pieces that got no usable answer.
    async fn ask_whole(&mut self, step: Step, pieces: &[usize]) -> Result<Vec<usize>> {
        let editor = self.editor;
        let marked: Vec<Marked> = pieces
            .iter()
            .map(|piece| Marked::new(&editor.prose()[*piece].spans))
            .collect();
        let texts: Vec<&str> = marked.iter().map(|marked| marked.text.as_str()).collect();
        let accepts =
            |index: usize, answer: &str| self.read(pieces[index], &marked[index], answer).is_some();
        let answers = self.batches.answers(step, &texts, &accepts).await?;
        let mut failed = Vec::new();
        for ((&piece, marked), answer) in pieces.iter().zip(&marked).zip(answers) {
            match answer.and_then(|answer| self.read(piece, marked, &answer)) {
                Some(replacement) => self.replacements[piece] = replacement,
                None => failed.push(piece),
            }
        }
        Ok(failed)
    }

    /// The piece's replacement, if `answer` will do.
    fn read(&self, piece: usize, marked: &Marked, answer: &str) -> Option<Option<Vec<Span>>> {
        if answer == marked.text {
            return Some(None);
        }
        if doubts::runs_on(answer, &marked.text) {
            return None;
        }
        let mut spans = marked.read(answer)?;
        spans.shrink_to_fit();
        self.editor.fits(piece, &spans).then_some(Some(spans))
    }

    async fn ask_bare(&mut self, pieces: &[usize]) -> Result<()> {
        let prose = self.editor.prose();
        let room = self.batches.room()?;
        let fragments: Vec<Vec<Span>> = pieces
            .iter()
            .map(|piece| self.fragments(&prose[*piece].spans, room))
            .collect();
        let texts: Vec<&str> = fragments.iter().flatten().filter_map(words_of).collect();
        let accepts = |index: usize, answer: &str| {
            !marks::without_marks(answer).is_empty() && !doubts::is_essay(answer, texts[index])
        };
        let mut answers = self
            .batches
            .answers(Step::Bare, &texts, &accepts)
            .await?
            .into_iter();

        for (&piece, fragments) in pieces.iter().zip(&fragments) {
            let mut is_whole = true;
            let mut rewritten = |span: &Span| match (span, words_of(span)) {
                (Span::Text(text), Some(words)) => {
                    let answer = answers
                        .next()
                        .flatten()
                        .map(|answer| marks::without_marks(&answer));
                    is_whole &= answer.is_some();
                    Span::Text(text.replacen(words, answer.as_deref().unwrap_or(words), 1))
                }
                _ => span.clone(),
            };
            let spans = joined(fragments.iter().map(&mut rewritten));
            let fits = self.editor.fits(piece, &spans);
            let is_cut_up = Marked::new(&prose[piece].spans).has_marks()
                || fragments.len() > prose[piece].spans.len();
            let warning = if is_whole && fits {
                is_cut_up.then_some(Warning::Fragments)
            } else {
                Some(Warning::LeftAsItWas)
            };
            self.doubt(warning, piece);
            self.replacements[piece] =
                Some(spans).filter(|spans| fits && *spans != prose[piece].spans);
        }
        Ok(())
    }

    /// With each text cut to `room` tokens.
    fn fragments(&self, spans: &[Span], room: usize) -> Vec<Span> {
        let mut fragments = Vec::new();
        for span in spans {
            let Span::Text(text) = span else {
                fragments.push(span.clone());
                continue;
            };
            let mut rest = text.as_str();
            while !rest.is_empty() {
                let fragment;
                (fragment, rest) = rest.split_at(cutting::next_part(
                    rest,
                    self.job.model.ruler().fit(rest, room).0,
                ));
                fragments.push(Span::Text(fragment.to_owned()));
            }
        }
        fragments
    }

    /// The pieces that kept their words while most others lost theirs, as when a translation skips
    /// a line.
    fn copied(&self) -> Vec<usize> {
        let verdicts: Vec<Option<bool>> = (0..self.replacements.len())
            .map(|piece| self.is_copy(piece))
            .collect();
        let count = |verdict| {
            verdicts
                .iter()
                .filter(|found| **found == Some(verdict))
                .count()
        };
        let is_untouched = |piece: usize| {
            self.replacements[piece].is_none() && self.new_text(piece).contains(char::is_alphabetic)
        };
        let is_translation = count(false) > count(true);
        (0..verdicts.len())
            .filter(|piece| {
                is_translation && (verdicts[*piece] == Some(true) || is_untouched(*piece))
            })
            .collect()
    }

    fn is_copy(&self, piece: usize) -> Option<bool> {
        doubts::is_copy(&self.new_text(piece), &self.editor.prose()[piece].text())
    }

    fn new_text(&self, piece: usize) -> String {
        let spans = self.replacements[piece]
            .as_ref()
            .unwrap_or(&self.editor.prose()[piece].spans);
        spans
            .iter()
            .filter_map(|span| {
                if let Span::Text(text) = span {
                    Some(&**text)
                } else {
                    None
                }
            })
            .collect()
    }

    fn note_doubts(&mut self) {
        for piece in self.copied() {
            self.doubt(Some(Warning::Copied), piece);
        }
        for (piece, source) in self.editor.prose().iter().enumerate() {
            self.doubt(doubts::about(&self.new_text(piece), &source.text()), piece);
        }
    }

    fn doubt(&mut self, warning: Option<Warning>, piece: usize) {
        if let Some(warning) = warning {
            self.doubts.entry(warning).or_default().push(piece);
        }
    }

    fn warnings(&self) -> Vec<Notice> {
        let mut warnings = Vec::new();
        for (warning, pieces) in &self.doubts {
            let mut places: Vec<&str> = pieces
                .iter()
                .map(|piece| self.editor.prose()[*piece].place.as_str())
                .collect();
            places.dedup();
            warnings.push(warning.at(&strings::list(places, NAMED_PLACES)));
        }
        if !self.replacements.is_empty() && self.replacements.iter().all(Option::is_none) {
            warnings.push(Warning::Unchanged.into());
        }
        warnings
    }
}

/// A text without the spaces around it, and without the punctuation that follows the mark before
/// it.
fn words_of(span: &Span) -> Option<&str> {
    let Span::Text(text) = span else { return None };
    span.has_words().then(|| {
        text.trim_start_matches([',', '.', ';', ':', '!', '?', ')'])
            .trim()
    })
}
