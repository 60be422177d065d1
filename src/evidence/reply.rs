//! Checks a free-text reply against its source: first its quotes, and then its figures and names.
//! A place that the model names is never trusted.

use std::ops::Range;

use super::{
    MOST, add, claims::Claims, denial, echoes::Echoes, names::Names, quotes, quotes::Quote,
    source::Source, words, words::Word,
};
use crate::{
    base::strings,
    contract::{error::Result, results::Evidence},
    text::{Label, Passage, Place},
};

/// How much of a quote or a name is listed as unverified.
const LISTED_BYTES: usize = 300;

/// A reply, with what the source has of its quotes.
pub struct Quoted<'a> {
    reply: &'a str,
    words: Vec<Word>,
    /// Each piece of evidence, with the reply's words that stand for it.
    found: Vec<(Range<usize>, Evidence)>,
    failed: Vec<Quote>,
    /// By word: whether it is neither in quotation marks nor repeats the source.
    is_own: Vec<bool>,
    /// The bytes of the quotes that were true, and were set aside.
    set_aside: Vec<Range<usize>>,
    /// The figures that it repeats from the source, and that OCR was unsure of.
    doubted: Vec<&'a str>,
}

/// What could be checked of a reply.
#[derive(Default)]
pub struct Verdict {
    pub evidence: Vec<Evidence>,
    pub unverified: Vec<String>,
    /// Nothing but figures is unverified, as when the model has worked out a sum.
    pub lacks_only_figures: bool,
}

impl<'a> Quoted<'a> {
    /// Looks for the quotes of `reply` in `source`.
    pub fn find(reply: &'a str, source: impl Iterator<Item = Result<Passage>>) -> Result<Self> {
        let words = words::split(reply);
        let mut quotes = quotes::all(reply, &words);
        let mut echoes = Echoes::new(reply, &words);
        let mut doubted = Vec::new();
        for passage in source {
            let passage = passage?;
            let source = Source::new(&passage);
            echoes.look_up(&source);
            for quote in &mut quotes {
                quote.look_up(reply, &words, &source);
            }
            if let Some(ocr) = &passage.ocr {
                let repeated = ocr.doubts_in(reply).into_iter().map(|bytes| &reply[bytes]);
                doubted.extend(repeated.filter(|figure| passage.text.contains(figure)));
            }
            if let Label::Tag(tag) = passage.label {
                verify_told(&mut quotes, reply, &words, tag);
            }
        }

        let mut found = Vec::new();
        let mut is_own = vec![true; words.len()];
        let mut is_cited = vec![false; words.len()];
        for quote in &mut quotes {
            is_own[quote.words()].fill(false);
            is_cited[quote.words()].fill(!quote.is_verified || !quote.evidence.is_empty());
            let words = quote.words();
            found.extend(
                quote
                    .evidence
                    .drain(..)
                    .map(|evidence| (words.clone(), evidence)),
            );
        }
        // The true half of a changed quote is no evidence either.
        for echo in echoes
            .finish()
            .into_iter()
            .filter(|echo| !is_cited[echo.words.clone()].contains(&true))
        {
            is_own[echo.words.clone()].fill(false);
            found.push((echo.words, echo.evidence));
        }
        found.sort_by_key(|(words, _)| words.start);
        quotes.retain(|quote| !quote.is_verified);
        Ok(Self {
            reply,
            words,
            found,
            failed: quotes,
            is_own,
            set_aside: Vec::new(),
            doubted,
        })
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        let mut evidence = Vec::new();
        for (_, found) in &self.found {
            add(&mut evidence, found.clone());
        }
        evidence
    }

    pub fn has_failed_quote(&self) -> bool {
        !self.failed.is_empty()
    }

    /// The reply with `…` for each word that it quotes.
    pub fn own_words(&self) -> String {
        self.with_quoted_words_as("…")
    }

    /// Whether it says in its own words that the source holds no answer.
    pub fn is_denial(&self) -> bool {
        denial::is_denial(&self.with_quoted_words_as("x"))
    }

    /// Sets aside the true quotes that do not `count`.
    pub fn retain(&mut self, counts: impl Fn(&Evidence) -> bool) {
        for (words, _) in self.found.extract_if(.., |(_, evidence)| !counts(evidence)) {
            self.set_aside
                .push(self.words[words.start].bytes.start..self.words[words.end - 1].bytes.end);
        }
    }

    /// For an ask or a map, in which a figure or a name may come from anything that was read.
    pub fn check_anywhere(
        &self,
        question: &str,
        source: impl Iterator<Item = Result<Passage>>,
    ) -> Result<Verdict> {
        let (mut claims, mut names) = self.claims_and_names(question);
        for passage in source {
            let passage = passage?;
            let source = Source::new(&passage);
            claims.look_up(&source, None);
            claims.take_told(told_with(&passage));
            look_up_names(&mut names, &source);
        }
        Ok(self.verdict(self.evidence(), &claims, &names))
    }

    /// For a find. A figure must stand in a passage that `evidence` quotes, since another may be
    /// about something else, and its line joins the evidence.
    pub fn check_in_evidence(
        &self,
        question: &str,
        passages: &[Passage],
        mut evidence: Vec<Evidence>,
    ) -> Verdict {
        let (mut claims, mut names) = self.claims_and_names(question);
        for header in evidence.iter().filter_map(|found| found.header.as_ref()) {
            claims.take_told(header);
        }
        for passage in passages {
            let source = Source::new(passage);
            look_up_names(&mut names, &source);
            if evidence.is_empty() || evidence.iter().any(|found| passage.holds(found)) {
                claims.take_told(told_with(passage));
                claims.look_up(&source, Some(&evidence));
            } else {
                claims.take_label(passage);
            }
        }
        if !evidence.is_empty() {
            for line in claims.lines() {
                super::add_beyond_limit(&mut evidence, line);
            }
        }
        self.verdict(evidence, &claims, &names)
    }

    fn claims_and_names(&self, question: &str) -> (Claims<'a>, Names<'a>) {
        let mut claims = Claims::new(self.reply, question);
        // The figures of a failed quote are listed with it.
        for bytes in self
            .failed
            .iter()
            .map(|quote| &quote.bytes)
            .chain(&self.set_aside)
        {
            claims.exempt(bytes.clone());
        }
        let mut is_own = self.is_own.clone();
        for bytes in claims.bytes() {
            is_own[words::within(&self.words, bytes)].fill(false);
        }
        let names = Names::new(self.reply, &self.words, &is_own, question);
        (claims, names)
    }

    fn verdict(&self, evidence: Vec<Evidence>, claims: &Claims, names: &Names) -> Verdict {
        let quotes = self.failed.iter().map(|quote| {
            self.reply[quote.bytes.clone()].trim_matches(|mark| "\"“”„«»「」 ".contains(mark))
        });
        let figures = claims
            .missing(&evidence)
            .into_iter()
            .map(|claim| self.reply[claim.bytes.clone()].trim());
        let missing_names = names.missing();
        let mut unverified = Vec::new();
        for missing in quotes
            .chain(figures)
            .chain(self.doubted.iter().copied())
            .chain(missing_names.iter().copied())
        {
            let missing = strings::clip(missing, LISTED_BYTES);
            if unverified.len() < MOST && !unverified.contains(&missing) {
                unverified.push(missing);
            }
        }
        let lacks_only_figures =
            !unverified.is_empty() && self.failed.is_empty() && missing_names.is_empty();
        Verdict {
            evidence,
            unverified,
            lacks_only_figures,
        }
    }

    fn with_quoted_words_as(&self, stand_in: &str) -> String {
        let mut text = String::new();
        let mut kept_from = 0;
        for (word, _) in self
            .words
            .iter()
            .zip(&self.is_own)
            .filter(|(_, is_own)| !**is_own)
        {
            text += &self.reply[kept_from..word.bytes.start];
            text += stand_in;
            kept_from = word.bytes.end;
        }
        text + &self.reply[kept_from..]
    }
}

/// A tag holds a table's header, or the values and counts of folded lines. The place that it starts
/// with is no figure.
fn told_with(passage: &Passage) -> &str {
    passage
        .tag()
        .and_then(|tag| tag.split_once([',', ':']))
        .map_or("", |(_, told)| told)
}

/// A model may quote the header or the heading that it was told. That is true, and no evidence.
fn verify_told(quotes: &mut [Quote], reply: &str, words: &[Word], tag: String) {
    let told = Passage::new("".into(), Place::File, tag);
    let source = Source::new(&told);
    for quote in quotes.iter_mut().filter(|quote| !quote.is_verified) {
        quote.look_up(reply, words, &source);
        quote.evidence.clear();
    }
}

fn look_up_names(names: &mut Names, source: &Source) {
    let Passage { name, place, .. } = source.passage;
    names.look_up(source.text(), &source.words);
    names.look_in(&format!(
        "{name}{place} {}",
        source.passage.tag().unwrap_or_default()
    ));
}
