//! An echo is a run of the source's words that a reply repeats with no quotation marks, as small
//! models mostly do. It may leave out a word or two. One that puts another word in the source's
//! place is no evidence.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{
    negation,
    source::Source,
    units, words,
    words::{PASSAGE, Stretch, WHOLE_LINE, Word},
};
use crate::{
    base::fingerprint::QuickHash, contract::results::Evidence, text::stop_words::is_stop_word,
};

/// How many words of an echo may differ from the source.
const LOOSE_WORDS: usize = 3;
/// The words of the reply and of the source to pass over at a difference, in the order in which
/// they are tried.
const SKIPS: [(usize, usize); 8] = [
    (1, 1),
    (1, 0),
    (0, 1),
    (2, 2),
    (2, 1),
    (1, 2),
    (2, 0),
    (0, 2),
];
/// This bounds the work for a reply that repeats itself.
const STARTS_A_PAIR: usize = 24;

pub struct Echoes<'a> {
    reply: &'a str,
    words: &'a [Word],
    /// Where each pair of neighbouring words starts in the reply.
    pairs: HashMap<(QuickHash, QuickHash), Vec<usize>>,
    /// The best echo that starts at each word of the reply.
    best: BTreeMap<usize, Echo>,
}

pub struct Echo {
    /// Among the reply's words.
    pub words: Range<usize>,
    weight: usize,
    /// It has another word, name or number than the source, or only one of the two is negated.
    is_changed: bool,
    pub evidence: Evidence,
}

/// The reply and the source, walked side by side.
struct Walk<'a> {
    reply: Stretch<'a>,
    source: Stretch<'a>,
    weight: usize,
    loose: usize,
    is_changed: bool,
}

impl<'a> Echoes<'a> {
    /// `words` are those of `reply`.
    pub fn new(reply: &'a str, words: &'a [Word]) -> Self {
        let mut pairs = HashMap::<_, Vec<usize>>::new();
        for (index, pair) in words.windows(2).enumerate() {
            let starts = pairs.entry((pair[0].hash, pair[1].hash)).or_default();
            if starts.len() < STARTS_A_PAIR {
                starts.push(index);
            }
        }
        Self {
            reply,
            words,
            pairs,
            best: BTreeMap::new(),
        }
    }

    pub fn look_up(&mut self, source: &Source) {
        for (in_source, pair) in source.words.windows(2).enumerate() {
            for &in_reply in self
                .pairs
                .get(&(pair[0].hash, pair[1].hash))
                .into_iter()
                .flatten()
            {
                if let Some(echo) = self.follow(source, in_reply, in_source) {
                    self.best.insert(in_reply, echo);
                }
            }
        }
    }

    /// The heaviest echoes that do not repeat each other's words, in the order of the reply.
    pub fn finish(self) -> Vec<Echo> {
        let mut all: Vec<Echo> = self.best.into_values().collect();
        all.sort_by_key(|echo| Reverse(echo.weight));
        let mut is_taken = vec![false; self.words.len()];
        let mut kept = Vec::new();
        for echo in all {
            let words = &mut is_taken[echo.words.clone()];
            if words.iter().filter(|is_taken| **is_taken).count() * 3 > words.len() {
                continue;
            }
            words.fill(true);
            if !echo.is_changed {
                kept.push(echo);
            }
        }
        kept.sort_by_key(|echo| echo.words.start);
        kept
    }

    /// The echo that starts at these two words, if it is long enough and better than the one that
    /// is known.
    fn follow(&self, source: &Source, in_reply: usize, in_source: usize) -> Option<Echo> {
        let mut walk = Walk {
            reply: Stretch {
                text: self.reply,
                words: self.words,
                range: in_reply..in_reply,
            },
            source: Stretch {
                text: source.text(),
                words: &source.words,
                range: in_source..in_source,
            },
            weight: 0,
            loose: 0,
            is_changed: false,
        };
        if walk.before().is_some_and(|(a, b)| a.hash == b.hash) && !walk.starts_lines() {
            return None;
        }
        // Lines that are repeated one below the other are echoes of their own.
        while walk.step() && !walk.starts_lines() {}

        let found = walk.source.range.clone();
        let least = match source.is_whole_line(found.clone()) {
            true if walk.loose == 0 && source.is_row(found.clone()) => 0,
            true => WHOLE_LINE,
            false => PASSAGE,
        };
        if walk.weight < least {
            return None;
        }
        let is_changed = walk.is_changed || walk.differs_at_ends();
        if self
            .best
            .get(&in_reply)
            .is_some_and(|best| (best.weight, !best.is_changed) >= (walk.weight, !is_changed))
        {
            return None;
        }
        Some(Echo {
            words: walk.reply.range,
            weight: walk.weight,
            is_changed,
            evidence: source.cite(source.bytes_of(found)),
        })
    }
}

impl<'a> Walk<'a> {
    /// The next words of the two, after passing over so many of each.
    fn ahead(&self, in_reply: usize, in_source: usize) -> Option<(&'a Word, &'a Word)> {
        let own = self.reply.words.get(self.reply.range.end + in_reply);
        own.zip(self.source.words.get(self.source.range.end + in_source))
    }

    fn before(&self) -> Option<(&'a Word, &'a Word)> {
        let own = self.reply.words[..self.reply.range.start].last();
        own.zip(self.source.words[..self.source.range.start].last())
    }

    fn is_same(&self, in_reply: usize, in_source: usize) -> bool {
        self.ahead(in_reply, in_source)
            .is_some_and(|(a, b)| a.hash == b.hash)
    }

    fn starts_lines(&self) -> bool {
        self.ahead(0, 0)
            .is_some_and(|(a, b)| a.starts_line && b.starts_line)
    }

    /// False if the two part here for good.
    fn step(&mut self) -> bool {
        let (in_reply, in_source) = if self.is_same(0, 0) {
            self.weight += self.reply.words[self.reply.range.end].weight;
            (1, 1)
        } else if let Some((a, b)) = SKIPS.into_iter().find(|(a, b)| self.can_skip(*a, *b)) {
            self.is_changed |= self.changes_sense(a, b);
            self.loose += a.max(b);
            (a, b)
        } else {
            return false;
        };
        self.reply.range.end += in_reply;
        self.source.range.end += in_source;
        true
    }

    fn can_skip(&self, a: usize, b: usize) -> bool {
        if self.loose + a.max(b) > LOOSE_WORDS || !self.is_same(a, b) {
            return false;
        }
        let own = &self.reply.words[self.reply.range.end..];
        let ends_phrase = own.get(a + 1).is_none_or(|next| next.starts_phrase);
        (self.is_same(a + 1, b + 1) || ends_phrase && self.weight >= WHOLE_LINE)
            && !own[..=a].iter().any(|word| word.starts_line)
    }

    /// Whether passing over so many words of each would hide a change in what is said.
    fn changes_sense(&self, a: usize, b: usize) -> bool {
        let [own, other] =
            [(&self.reply, a), (&self.source, b)].map(|(side, count)| Skipped::of(side, count));
        own.negates != other.negates
            || own.has_figure && other.has_figure
            || own.tells && other.tells
    }

    /// Whether it stops at a negation, or at a number or a name that the source has otherwise.
    fn differs_at_ends(&self) -> bool {
        let first = &self.reply.words[self.reply.range.start];
        let before = if !first.starts_phrase && !first.starts_clause {
            self.before()
        } else {
            None
        };
        let after = self
            .ahead(0, 0)
            .filter(|(a, b)| !a.starts_phrase && !a.starts_clause && !b.starts_line);
        let is_name = |word: &str| word.starts_with(char::is_uppercase) && !is_stop_word(word);
        let differ = |(a, b): (&Word, &Word)| {
            let are_names = is_name(a.of(self.reply.text)) && is_name(b.of(self.source.text));
            a.hash != b.hash && (a.has_digit && b.has_digit || are_names)
        };
        before.into_iter().chain(after).any(differ)
            || words::differ_around(&self.reply, &self.source)
    }
}

/// What some words that are passed over say.
#[derive(Default)]
struct Skipped {
    negates: bool,
    has_figure: bool,
    /// One of them is no stop word.
    tells: bool,
}

impl Skipped {
    fn of(side: &Stretch, count: usize) -> Self {
        let mut skipped = Self::default();
        for word in &side.words[side.range.end..][..count] {
            let written = word.of(side.text);
            skipped.negates |= word.is_negation(side.text) || negation::is_exception(written);
            skipped.has_figure |= word.has_digit || units::scale_named(written).is_some();
            skipped.tells |= !is_stop_word(written) || is_decisive(written);
        }
        skipped
    }
}

/// A stop word whose exchange turns a rule around.
fn is_decisive(word: &str) -> bool {
    [
        "may", "must", "shall", "before", "after", "above", "below", "over", "under", "all", "some",
    ]
    .contains(&word)
}
