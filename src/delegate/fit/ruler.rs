//! A ruler measures text in tokens. It starts from the cautious estimate, and learns from the
//! engine's counts how far off that is for each kind of text: English, other languages, logs,
//! numbers, and each script.

use std::{cell::RefCell, collections::HashMap, iter};

use super::{estimate, prefix_within};

/// Text is sorted into kinds in stretches of this size.
const WINDOW_BYTES: usize = 512;
/// Text of one kind still varies, so what was learned is raised by this much.
const MARGIN: f64 = 1.1;
/// A smaller count is mostly the chat template, and teaches nothing.
pub const LEAST_LESSON: u64 = 128;

#[derive(Default)]
pub struct Ruler {
    rates: RefCell<HashMap<Kind, Rate>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    English,
    /// Other words in Latin letters. Most vocabularies cut them finer.
    Words,
    /// Logs and code.
    Mixed,
    /// Numbers, hex and base64.
    Dense,
    /// By the first byte of its letters in UTF-8.
    Script(u8),
}

/// The least and the most real tokens that were seen for one estimated token.
#[derive(Clone, Copy)]
struct Rate {
    low: f64,
    high: f64,
}

impl Ruler {
    /// The tokens of `text`, meant to be at or above the real count.
    pub fn measure(&self, text: &str) -> usize {
        self.fit(text, usize::MAX).1
    }

    /// The length of the longest start of `text` that is within `budget`, and its tokens.
    pub fn fit(&self, text: &str, budget: usize) -> (usize, usize) {
        let rates = self.rates.borrow();
        if rates.is_empty() {
            return prefix_within(text, budget);
        }
        let mut length = 0;
        let mut tokens = 0;
        for (window, cautious) in windows(text) {
            let rate = rates
                .get(&kind(window, cautious))
                .map_or(1.0, |rate| rate.high * MARGIN);
            let cost = |cautious: usize| (cautious as f64 * rate).ceil() as usize;
            if cost(cautious) > budget - tokens {
                let (last, cautious) =
                    prefix_within(window, ((budget - tokens) as f64 / rate) as usize);
                return (length + last, budget.min(tokens + cost(cautious)));
            }
            length += window.len();
            tokens += cost(cautious);
        }
        (length, tokens)
    }

    /// The engine read all of `text`, and made `count` tokens of it.
    pub fn learn(&self, text: &str, count: u64) {
        let shares = shares(text);
        let mut rates = self.rates.borrow_mut();
        if count < LEAST_LESSON {
            return;
        }
        let Some((main, share)) = main_kind(&shares) else {
            return;
        };
        let overall = count as f64 / shares.values().sum::<usize>() as f64;
        let others = shares.iter().filter(|(kind, _)| **kind != main);
        let explained: f64 = others
            .map(|(kind, share)| *share as f64 * rates.get(kind).map_or(overall, |rate| rate.low))
            .sum();
        let seen = ((count as f64 - explained) / share as f64).max(overall);
        let rate = rates.entry(main).or_insert(Rate {
            low: seen,
            high: seen,
        });
        rate.low = rate.low.min(overall);
        rate.high = rate.high.max(seen);
    }

    /// `text` did not fit after all, so its kinds are measured cautiously again. False if they
    /// already were.
    pub fn distrust(&self, text: &str) -> bool {
        let shares = shares(text);
        let mut rates = self.rates.borrow_mut();
        let hopeful = rates
            .iter_mut()
            .filter(|(kind, rate)| shares.contains_key(kind) && rate.high * MARGIN < 0.99);
        hopeful.map(|(_, rate)| rate.high = 1.0 / MARGIN).count() > 0
    }

    /// The kind of most of `text`, if nothing is known of it yet.
    pub fn unknown_kind(&self, text: &str) -> Option<Kind> {
        main_kind(&shares(text))
            .map(|(kind, _)| kind)
            .filter(|kind| !self.rates.borrow().contains_key(kind))
    }

    /// The fewest tokens that `text` should have, going by what was learned. None if it is of a new
    /// kind.
    pub fn fewest(&self, text: &str) -> Option<f64> {
        let shares = shares(text);
        let rates = self.rates.borrow();
        let main = rates.get(&main_kind(&shares)?.0)?;
        Some(
            shares
                .iter()
                .map(|(kind, share)| *share as f64 * rates.get(kind).unwrap_or(main).low)
                .sum(),
        )
    }
}

/// Each stretch with its estimate. A short last one joins the one before, since its kind would be
/// chance.
fn windows(mut text: &str) -> impl Iterator<Item = (&str, usize)> {
    iter::from_fn(move || {
        let end = if text.len() < WINDOW_BYTES * 3 / 2 {
            text.len()
        } else {
            text.ceil_char_boundary(WINDOW_BYTES)
        };
        let window;
        (window, text) = text.split_at(end);
        (end > 0).then(|| (window, estimate(window)))
    })
}

/// The estimate for each kind of text in `text`.
fn shares(text: &str) -> HashMap<Kind, usize> {
    let mut shares = HashMap::new();
    for (window, cautious) in windows(text) {
        *shares.entry(kind(window, cautious)).or_default() += cautious;
    }
    shares
}

fn main_kind(shares: &HashMap<Kind, usize>) -> Option<(Kind, usize)> {
    shares
        .iter()
        .map(|(kind, share)| (*kind, *share))
        .max_by_key(|(kind, share)| (*share, *kind))
}

fn kind(window: &str, cautious: usize) -> Kind {
    let mut first_bytes: Vec<u8> = if window.is_ascii() {
        Vec::new()
    } else {
        window.bytes().filter(|byte| *byte >= 0xC0).collect()
    };
    if first_bytes.len() * 8 > window.len() {
        first_bytes.sort_unstable();
        return Kind::Script(match first_bytes[first_bytes.len() / 2] {
            0xE3..=0xE9 => 0xE4,
            0xEA..=0xED => 0xEA,
            two_byte @ ..0xE0 => two_byte & !1,
            other => other,
        });
    }
    match cautious * 100 / window.len() {
        ..62 if [" the ", " and ", " of ", " to ", " that "]
            .iter()
            .any(|word| window.contains(word)) =>
        {
            Kind::English
        }
        ..62 => Kind::Words,
        62..82 => Kind::Mixed,
        _ => Kind::Dense,
    }
}
