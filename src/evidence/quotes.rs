//! Finds the passages of a reply that stand in the source. The reply is read as free text, because small models
//! quote loosely and keep to no format. A place that the model names is never trusted.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::LazyLock,
};

use regex::Regex;

use super::{
    negation,
    words::{self, Source, WORD, Word},
};
use crate::{
    base::{fingerprint::QuickHash, json, text},
    contract::{error::Result, results::Evidence},
    documents::Passage,
};

pub const MOST: usize = 20;
/// The least weight of a passage. One that is a whole line of the source may be shorter.
const PASSAGE: usize = 5 * WORD - 2;
const WHOLE_LINE: usize = 3 * WORD;
/// How many words of a passage may differ from the source.
const LOOSE_WORDS: usize = 2;
/// The words of the reply and of the source to pass over at a difference, in the order in which they are tried.
const SKIPS: [(usize, usize); 8] = [(1, 1), (1, 0), (0, 1), (2, 2), (2, 1), (1, 2), (2, 0), (0, 2)];
/// This bounds the work for a reply that repeats itself.
const STARTS_A_PAIR: usize = 24;

static QUOTED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"“[^”]+”|„[^“”]+[“”]|«[^»]+»|「[^」]+」|\B"[^"\n]+""#).ok());
static DENIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"NOT[ _]FOUND|(?i:^\W*(?:answer\W+)?(?:not found|none\W*$|nothing\W*$|nothing (?:relevant|found|here|in))",
        r"|\b(?:text|passages?|excerpts?|documents?|context|input|question|files?|notes?|logs?)(?: \w+)? (?:does not|doesn.t|do not|don.t) (?:\w+ly )?",
        r"(?:say|mention|contain (?:any|the answer|information)|provide|specify|state|answer|discuss|give)",
        r"|\bI (?:could ?n.t|can ?not|can.t|could not|did not|didn.t|am unable to|was unable to) (?:find|see|locate)|\bI found no",
        r"|\bno (?:relevant |specific )?(?:information|mention|answer)\b|\bnothing relevant",
        r"|\b(?:not|isn.t) (?:\w+ly )?(?:found|mentioned|stated|specified|provided|given) in the (?:\w+ )?(?:text|passages?|excerpts?|documents?|context|input))",
        r"|未找到|没有找到|没有提到|未提及",
    ))
    .ok()
});

/// One reply, and what has been found of it so far.
pub struct Locator<'a> {
    reply: &'a str,
    words: Vec<Word>,
    /// Where each pair of neighbouring words starts in the reply.
    pairs: HashMap<(QuickHash, QuickHash), Vec<usize>>,
    quotes: Vec<Quote>,
    /// The best passage that starts at each word of the reply.
    passages: BTreeMap<usize, Match>,
}

/// A line of what the reply puts in quotation marks.
struct Quote {
    bytes: Range<usize>,
    words: Range<usize>,
    exact: Option<Evidence>,
}

struct Match {
    words: Range<usize>,
    weight: usize,
    /// It stops at a number that the source has otherwise, or only one of the two is negated.
    is_misquoted: bool,
    evidence: Evidence,
}

pub struct Located {
    pub evidence: Vec<Evidence>,
    pub unverified: Vec<String>,
    /// In its own words, the reply says that the source holds no answer.
    pub is_denial: bool,
}

/// Looks for the passages of `reply` in `source`.
pub fn locate(reply: &str, source: impl Iterator<Item = Result<Passage>>) -> Result<Located> {
    let mut locator =
        Locator::new(reply, QUOTED.iter().flat_map(|quoted| quoted.find_iter(reply)).map(|found| found.range()));
    for passage in source {
        locator.scan(&Source::new(&passage?));
    }
    Ok(locator.finish())
}

impl<'a> Locator<'a> {
    pub(super) fn new(reply: &'a str, quoted: impl Iterator<Item = Range<usize>>) -> Self {
        let words = words::split(reply);
        let mut pairs = HashMap::<_, Vec<usize>>::new();
        for (index, pair) in words.windows(2).enumerate() {
            let starts = pairs.entry((pair[0].hash, pair[1].hash)).or_default();
            starts.extend((starts.len() < STARTS_A_PAIR).then_some(index));
        }
        let word_at = |byte: usize| words.partition_point(|word| word.bytes.start < byte);
        let lines = quoted.flat_map(|range| reply[range].split(['\n', '…']).flat_map(|line| line.split("...")));
        let quote = |line: &str| {
            let start = line.as_ptr().addr() - reply.as_ptr().addr();
            Quote { bytes: start..start + line.len(), words: word_at(start)..word_at(start + line.len()), exact: None }
        };
        let quotes = lines.map(quote).filter(|quote| !quote.words.is_empty()).take(200).collect();
        Self { reply, words, pairs, quotes, passages: BTreeMap::new() }
    }

    pub(super) fn scan(&mut self, source: &Source) {
        for quote in self.quotes.iter_mut().filter(|quote| quote.exact.is_none()) {
            let wanted = &self.words[quote.words.clone()];
            let is_exact = |(start, found): &(usize, &[Word])| {
                found.iter().zip(wanted).all(|(a, b)| a.hash == b.hash)
        // A name or a term stands in the source whatever is said of it.
        && (wanted.len() * WORD < PASSAGE || !differ_around(self.reply, &self.words, quote.words.clone(), source, *start..start + wanted.len()))
            };
            let start = source.words.windows(wanted.len()).enumerate().find(is_exact).map(|(start, _)| start);
            quote.exact = start.map(|start| source.cite_words(start..start + wanted.len()));
        }
        for (in_source, pair) in source.words.windows(2).enumerate() {
            for &in_reply in self.pairs.get(&(pair[0].hash, pair[1].hash)).into_iter().flatten() {
                let to_beat = self.passages.get(&in_reply).map_or(0, |best| best.weight);
                if let Some(passage) = self.follow(source, in_reply, in_source, to_beat) {
                    self.passages.insert(in_reply, passage);
                }
            }
        }
    }

    /// The passage that starts at these two words, if it is long enough and heavier than `to_beat`.
    fn follow(&self, source: &Source, reply_start: usize, source_start: usize, to_beat: usize) -> Option<Match> {
        let reply = &self.words;
        let found = &source.words;
        let pair = |i: usize, j: usize| reply.get(i).zip(found.get(j));
        let is_same = |i, j| pair(i, j).is_some_and(|(a, b)| a.hash == b.hash);
        // Lines that are quoted one below the other are passages of their own.
        let starts_lines = |i, j| pair(i, j).is_some_and(|(a, b)| a.starts_line && b.starts_line);
        let before = reply_start.checked_sub(1).zip(source_start.checked_sub(1));
        if before.is_some_and(|(i, j)| is_same(i, j)) && !starts_lines(reply_start, source_start) {
            return None;
        }
        let mut i = reply_start;
        let mut j = source_start;
        let mut weight = 0;
        let mut loose = 0;
        let mut is_negated = false;
        while i == reply_start || !starts_lines(i, j) {
            if is_same(i, j) {
                weight += reply[i].weight;
                i += 1;
                j += 1;
                continue;
            }
            let can_skip = |&&(a, b): &&(usize, usize)| {
                let ends_phrase = reply.get(i + a + 1).is_none_or(|next| next.starts_phrase);
                loose + a.max(b) <= LOOSE_WORDS
                    && is_same(i + a, j + b)
                    && (is_same(i + a + 1, j + b + 1) || ends_phrase && weight >= WHOLE_LINE)
                    && !reply[i..=i + a].iter().any(|word| word.starts_line)
                    && !reply[i..i + a].iter().chain(&found[j..j + b]).any(|word| word.has_digit)
            };
            let Some((a, b)) = SKIPS.iter().find(can_skip) else { break };
            is_negated |= self.differ_in_sense(&reply[i..i + a], source, &found[j..j + b]);
            i += a;
            j += b;
            loose += a.max(b);
        }
        let is_whole_line = found[source_start].starts_line && found.get(j).is_none_or(|next| next.starts_line);
        let is_exact_row = loose == 0 && source.is_row(source_start..j);
        let least = match is_whole_line {
            _ if is_exact_row => 0,
            true => WHOLE_LINE,
            false => PASSAGE,
        };
        if weight <= to_beat || weight < least {
            return None;
        }
        is_negated |= differ_around(self.reply, reply, reply_start..i, source, source_start..j);
        let are_numbers = |i, j| pair(i, j).is_some_and(|(a, b)| a.has_digit && b.has_digit && a.hash != b.hash);
        let is_misquoted = is_negated
            || are_numbers(i, j) && !reply[i].starts_phrase
            || before.is_some_and(|(i, j)| are_numbers(i, j)) && !reply[reply_start].starts_phrase;
        Some(Match { words: reply_start..i, weight, is_misquoted, evidence: source.cite_words(source_start..j) })
    }

    /// Whether passing over these words would pass over a negation.
    fn differ_in_sense(&self, in_reply: &[Word], source: &Source, in_source: &[Word]) -> bool {
        let text = source.passage.text.as_str();
        let are_opposites =
            |a: &Word, b: &Word| negation::are_opposites(&self.reply[a.bytes.clone()], &text[b.bytes.clone()]);
        let negates = |words: &[Word], text: &str| {
            words.iter().any(|word| word.is_negation(text) || negation::is_exception(&text[word.bytes.clone()]))
        };
        negates(in_reply, self.reply) != negates(in_source, text)
            || in_reply.iter().any(|a| in_source.iter().any(|b| are_opposites(a, b)))
    }

    /// The heaviest passages that do not repeat each other's words, in the order of the reply.
    fn best_passages(&self) -> Vec<&Match> {
        let mut passages: Vec<_> = self.passages.values().collect();
        let mut is_taken = vec![false; self.words.len()];
        passages.sort_by_key(|passage| std::cmp::Reverse(passage.weight));
        passages.retain(|passage| {
            let words = &mut is_taken[passage.words.clone()];
            let is_new = words.iter().filter(|is_taken| **is_taken).count() * 3 <= words.len();
            words.iter_mut().for_each(|is_taken| *is_taken |= is_new);
            is_new && !passage.is_misquoted
        });
        passages.sort_by_key(|passage| passage.words.start);
        passages
    }

    /// Where `quote` stands in the source: exactly, or but for a word or two that are not numbers.
    fn verify<'b>(&'b self, quote: &'b Quote, passages: &[&'b Match]) -> Option<&'b Evidence> {
        let covers = |passage: &&&Match| {
            let missed: Vec<usize> = quote.words.clone().filter(|index| !passage.words.contains(index)).collect();
            missed.len() <= LOOSE_WORDS.min(quote.words.len() / 3)
                && !missed
                    .iter()
                    .any(|index| self.words[*index].has_digit || self.words[*index].is_negation(self.reply))
        };
        quote.exact.as_ref().or_else(|| passages.iter().find(covers).map(|passage| &passage.evidence))
    }

    /// Where the quotes stand, if all of them do.
    pub(super) fn verify_all(&self) -> Option<Evidence> {
        let passages = self.best_passages();
        let found: Option<Vec<_>> = self.quotes.iter().map(|quote| self.verify(quote, &passages)).collect();
        found?.first().copied().cloned()
    }

    fn finish(self) -> Located {
        let passages = self.best_passages();
        let mut evidence = Vec::new();
        let mut unverified = Vec::new();
        passages.iter().for_each(|passage| add(&mut evidence, passage.evidence.clone()));
        let mut is_quoted = vec![false; self.words.len()];
        passages.iter().for_each(|passage| is_quoted[passage.words.clone()].fill(true));
        for quote in &self.quotes {
            if self.verify(quote, &passages).is_some() {
                is_quoted[quote.words.clone()].fill(true);
            } else if unverified.len() < MOST {
                unverified.push(text::clip(
                    self.reply[quote.bytes.clone()].trim_matches(|c| "\"“”„«»「」 ".contains(c)),
                    300,
                ));
            }
        }
        // A log may itself say "not found", so only the model's own words count.
        let mut own_words = String::new();
        let mut kept_from = 0;
        for (word, _) in self.words.iter().zip(is_quoted).filter(|(_, is_quoted)| *is_quoted) {
            own_words += &self.reply[kept_from..word.bytes.start];
            own_words.push('x');
            kept_from = word.bytes.end;
        }
        own_words += &self.reply[kept_from..];
        Located { evidence, unverified, is_denial: DENIAL.as_ref().is_some_and(|denial| denial.is_match(&own_words)) }
    }
}

/// Whether the words around a match negate it in the reply or in the source, but not in both.
fn differ_around(
    reply: &str,
    words: &[Word],
    in_reply: Range<usize>,
    source: &Source,
    in_source: Range<usize>,
) -> bool {
    let text = source.passage.text.as_str();
    let are_opposites = |i: Option<usize>, j: Option<usize>| {
        let pair = i.and_then(|i| words.get(i)).zip(j.and_then(|j| source.words.get(j)));
        pair.is_some_and(|(a, b)| negation::are_opposites(&reply[a.bytes.clone()], &text[b.bytes.clone()]))
    };
    let [mut own_before, own_after] = words::negations_around(reply, words, in_reply.clone());
    let [before, after] = words::negations_around(text, &source.words, in_source.clone());
    // What the reply says ahead of its quotation marks is its own, and no part of the quote.
    own_before &= before || !words[in_reply.start].starts_phrase;
    own_before != before
        || own_after != after
        || are_opposites(in_reply.start.checked_sub(1), in_source.start.checked_sub(1))
        || are_opposites(Some(in_reply.end), Some(in_source.end))
}

/// Adds `new` unless the list is full or has that text already.
pub fn add(list: &mut Vec<Evidence>, new: Evidence) {
    let place = |evidence: &Evidence| json::to_text(&(&evidence.path, &evidence.place));
    let is_known = |old: &Evidence| {
        (old.quote.contains(&new.quote) || new.quote.contains(&old.quote)) && place(old) == place(&new)
    };
    if list.len() < MOST && !list.iter().any(is_known) {
        list.push(new);
    }
}
