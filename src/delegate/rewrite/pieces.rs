//! `keep_format`: an editor gives the pieces of prose, and each goes to the model with its marks.
//! A piece whose marks do not come back is rewritten as the bare texts between them, which cannot
//! break anything.

use std::{cell::RefCell, collections::BTreeSet};

use indexmap::IndexMap;

use super::{Job, batches::Batches, doubts, figures, marks, marks::Marked};
use crate::{
    base::strings,
    contract::{
        error::{Error, ErrorKind, Result},
        results::{Notice, RewritingStep as Step},
        warning::Warning,
    },
    editors::{Editor, Links, SlotTexts, Span, joined, words_of},
    text::cutting,
};

/// So many pieces are held with their marks at a time.
const WINDOW: usize = 8192;
const NAMED_PLACES: usize = 50;

struct Pieces<'a> {
    job: &'a Job<'a>,
    editor: &'a dyn Editor,
    batches: &'a Batches<'a>,
    /// The pieces that the model is to rewrite.
    asked: Vec<usize>,
    /// Those of them that got no usable answer.
    unanswered: BTreeSet<usize>,
    /// By piece. None while it is as in the source.
    replacements: Vec<Option<Vec<Span>>>,
    /// The pieces that each warning is about.
    doubts: IndexMap<Warning, Vec<usize>>,
}

pub struct Rewritten {
    /// By piece.
    pub replacements: Vec<Option<Vec<Span>>>,
    pub warnings: Vec<Notice>,
    /// The places of the pieces that got no usable answer, if there are any.
    pub unanswered: Option<String>,
}

/// Rewrites all pieces but those in `corrected` slots, and those that `links` need as they are.
pub async fn rewrite<'a>(
    job: &'a Job<'a>,
    editor: &'a dyn Editor,
    batches: &'a Batches<'a>,
    corrected: &SlotTexts,
    links: &Links,
) -> Result<Rewritten> {
    let staying = editor.must_stay(links);
    let mut asked = Vec::new();
    for (index, slot) in editor.contents().slots.iter().enumerate() {
        if !corrected.contains_key(&index) {
            asked.extend(
                slot.pieces
                    .clone()
                    .filter(|piece| staying.binary_search(piece).is_err()),
            );
        }
    }
    let mut pieces = Pieces {
        job,
        editor,
        batches,
        asked,
        unanswered: BTreeSet::new(),
        replacements: vec![None; editor.prose().len()],
        doubts: IndexMap::new(),
    };
    pieces.ask_all().await?;
    if !pieces.unanswered.is_empty() && pieces.unanswered.len() == editor.prose().len() {
        job.progress.remove();
        let error = Error::new(
            ErrorKind::NoAnswer,
            "The model gave no usable answer for any of the text.",
        );
        return Err(error.with_hint("Reword the prompt, or try another model."));
    }
    for piece in staying {
        pieces.doubt(Some(Warning::LinkedHeadings), piece);
    }
    Ok(pieces.finish())
}

impl Pieces<'_> {
    async fn ask_all(&mut self) -> Result<()> {
        let mut failed = Vec::new();
        for window in self.asked.clone().chunks(WINDOW) {
            failed.extend(self.ask_whole(Step::Whole, window).await?);
        }
        self.ask_bare(&failed).await?;
        // A word or two may be a name, which a model that is pressed would only spoil.
        let mut sentences = self.copied();
        sentences.retain(|piece| self.is_copy(*piece) == Some(true));
        self.ask_whole(Step::Again, &sentences).await?;
        self.note_doubts();
        Ok(())
    }

    fn finish(mut self) -> Rewritten {
        for piece in &self.unanswered {
            self.replacements[*piece] = None;
            let marked = Marked::new(&self.editor.prose()[*piece].spans);
            self.batches.forget(Step::Whole, &marked.text);
            self.batches.forget(Step::Again, &marked.text);
        }
        for span in self.replacements.iter_mut().flatten().flatten() {
            if let Span::Text(text) = span {
                *text = self.job.progress.redacted(std::mem::take(text));
            }
        }
        Rewritten {
            warnings: self.warnings(),
            unanswered: (!self.unanswered.is_empty()).then(|| self.places(&self.unanswered)),
            replacements: self.replacements,
        }
    }

    /// Gives the pieces that got no usable answer.
    async fn ask_whole(&mut self, step: Step, pieces: &[usize]) -> Result<Vec<usize>> {
        let editor = self.editor;
        let marked: Vec<Marked> = pieces
            .iter()
            .map(|piece| Marked::new(&editor.prose()[*piece].spans))
            .collect();
        let texts: Vec<&str> = marked.iter().map(|marked| marked.text.as_str()).collect();
        // By index, what was read of each answer that was accepted in this call.
        let accepted = RefCell::new(vec![None; pieces.len()]);
        let accepts = |index: usize, answer: &str| {
            let replacement = self.read(pieces[index], &marked[index], answer);
            let is_accepted = replacement.is_some();
            accepted.borrow_mut()[index] = replacement;
            is_accepted
        };
        let answers = self.batches.answers(step, &texts, &accepts).await?;
        let mut accepted = accepted.into_inner();
        let mut failed = Vec::new();
        for (index, answer) in answers.into_iter().enumerate() {
            let piece = pieces[index];
            // An answer that was stored, or given to an equal text, has not been read yet.
            let replacement = accepted[index]
                .take()
                .or_else(|| self.read(piece, &marked[index], &answer?));
            match replacement {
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
        self.fits(piece, &spans).then_some(Some(spans))
    }

    fn fits(&self, piece: usize, spans: &[Span]) -> bool {
        let apart = |spans| Vec::from_iter(words_of(spans)).join("\n");
        figures::survive(&apart(&self.editor.prose()[piece].spans), &apart(spans))
            && self.editor.fits(piece, spans)
    }

    async fn ask_bare(&mut self, pieces: &[usize]) -> Result<()> {
        let prose = self.editor.prose();
        let room = self.batches.room()?;
        let fragments: Vec<Vec<Span>> = pieces
            .iter()
            .map(|piece| self.fragments(&prose[*piece].spans, room))
            .collect();
        let texts: Vec<&str> = fragments.iter().flatten().filter_map(bare_text).collect();
        let accepts = |index: usize, answer: &str| {
            !marks::without_marks(answer).is_empty()
                && !doubts::is_essay(answer, texts[index])
                && figures::survive(texts[index], answer)
        };
        let mut answers = self
            .batches
            .answers(Step::Bare, &texts, &accepts)
            .await?
            .into_iter();

        for (&piece, fragments) in pieces.iter().zip(&fragments) {
            let mut is_whole = true;
            let mut rewritten = |span: &Span| match (span, bare_text(span)) {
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
            if !is_whole || !self.fits(piece, &spans) {
                self.unanswered.insert(piece);
                for text in fragments.iter().filter_map(bare_text) {
                    self.batches.forget(Step::Bare, text);
                }
                continue;
            }
            let source = &prose[piece].spans;
            let is_cut_up = Marked::new(source).has_marks() || fragments.len() > source.len();
            self.doubt(is_cut_up.then_some(Warning::Fragments), piece);
            self.replacements[piece] = Some(spans).filter(|spans| spans != source);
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
        let mut copied = Vec::new();
        let (mut sentences, mut changed) = (0, 0);
        for &piece in self
            .asked
            .iter()
            .filter(|piece| !self.unanswered.contains(piece))
        {
            let is_untouched = self.replacements[piece].is_none()
                && self.new_text(piece).contains(char::is_alphabetic);
            let verdict = self.is_copy(piece);
            sentences += usize::from(verdict == Some(true));
            changed += usize::from(verdict == Some(false));
            if verdict == Some(true) || is_untouched {
                copied.push(piece);
            }
        }
        if changed > sentences {
            copied
        } else {
            Vec::new()
        }
    }

    fn is_copy(&self, piece: usize) -> Option<bool> {
        doubts::is_copy(&self.new_text(piece), &self.editor.prose()[piece].text())
    }

    fn new_text(&self, piece: usize) -> String {
        let spans = self.replacements[piece]
            .as_ref()
            .unwrap_or(&self.editor.prose()[piece].spans);
        words_of(spans).collect()
    }

    fn note_doubts(&mut self) {
        for piece in self.copied() {
            if doubts::is_sentence(&self.new_text(piece)) {
                self.unanswered.insert(piece);
            } else {
                self.doubt(Some(Warning::Copied), piece);
            }
        }
        for piece in self.asked.clone() {
            let source = self.editor.prose()[piece].text();
            self.doubt(doubts::about(&self.new_text(piece), &source), piece);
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
            warnings.push(warning.at(&self.places(pieces)));
        }
        let is_all_asked = !self.asked.is_empty() && self.asked.len() == self.replacements.len();
        if is_all_asked && self.replacements.iter().all(Option::is_none) {
            warnings.push(Warning::Unchanged.into());
        }
        warnings
    }

    fn places<'p>(&self, pieces: impl IntoIterator<Item = &'p usize>) -> String {
        let prose = self.editor.prose();
        let mut places: Vec<&str> = pieces
            .into_iter()
            .map(|piece| &*prose[*piece].place)
            .collect();
        places.dedup();
        strings::list(places, NAMED_PLACES)
    }
}

/// A text without the spaces around it, and without the punctuation that follows the mark before
/// it.
fn bare_text(span: &Span) -> Option<&str> {
    let Span::Text(text) = span else { return None };
    span.has_words().then(|| {
        text.trim_start_matches([',', '.', ';', ':', '!', '?', ')'])
            .trim()
    })
}
