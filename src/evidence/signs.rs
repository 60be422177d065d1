//! A figure's sign, which may be a minus, an accountant's brackets, or words such as "a loss of".

use std::sync::LazyLock;

use regex::Regex;

use super::spelled;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    /// Nothing is said of it.
    Plain,
    /// As in "a profit of 310" and "rose by 5%".
    Gain,
    /// As in "fell by 5%". The amount may be written with a minus or without.
    Fall,
    /// As in "a loss of 310".
    Loss,
    Minus,
    /// It may be either, as in brackets that could be an aside.
    Unclear,
}

const HEDGES: &str =
    "about|approximately|around|roughly|nearly|almost|over|some|more than|just under|circa";
const FALLS: &str =
    "fell|fallen|drop|dropped|decreased?|declined?|down|fall|reduction|reduced|shrank|lower";
const GAINS: &str =
    "gain|gained|profit|surplus|increased?|rose|risen|rise|grew|grown|growth|up|higher";

static HEDGED: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?:\b(?:{HEDGES}) |[~≈] ?)$")));
static WORDED_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\b(?:(?<minus>minus|negative)|(?<loss>loss|losses|deficit)(?: of| was| is|:)?|(?<fall>{FALLS})(?: by| of)?|(?:{GAINS})(?: by| of| was|:)?)\s+(?:(?:{HEDGES}) )?$"
    ))
});
static WORDED_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^ (?:net )?(?:(?<loss>loss|deficit)|(?<fall>{FALLS})|(?:{GAINS}))\b"
    ))
});
static LOSS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:loss|losses|lost|lose|deficit|shortfall|negative|overdrawn|verlust|perte)\b")
});
static GAIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:gains?|profits?|income|earnings|surplus)\b"));
/// Accounts show these with a minus, and people name them without one.
static OUTFLOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:spen[dt]|expen[sd]|capex|cost|(?:re)?purchas|bought|pa(?:y|id)|repa|outflow|used|dividend|discount|charge",
        r"|debit|withdr|owe|deduct|refund|decreas|declin|drop|fell|shr[aiu]nk|below zero|depreciat|amorti|tax)"
    ))
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){}", source.replace(r"\b", r"(?-u:\b)"))).expect("a valid pattern")
}

impl Sign {
    pub fn agrees_with(self, other: Self) -> bool {
        !self.contradicts(other) && !other.contradicts(self)
    }

    fn contradicts(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Minus | Self::Loss, Self::Plain | Self::Gain) | (Self::Fall, Self::Gain)
        )
    }
}

/// The sign that marks give a figure, between the text `before` it and `after` it.
pub fn written(before: &str, after: &str, has_fraction: bool) -> Option<Sign> {
    if let Some(rest) = before.strip_suffix(['-', '−', '–']) {
        // After a word or a number, a dash joins: "10-12", "5%-7%" and "AB-44".
        let joins =
            rest.ends_with(|last: char| last.is_ascii_alphanumeric() || ")%-/".contains(last));
        return (!joins).then_some(Sign::Minus);
    }
    if has_fraction
        && after
            .strip_prefix('-')
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\n']))
    {
        return Some(Sign::Minus);
    }
    let before = before.strip_suffix('(')?;
    let after = after.trim_start_matches(' ').strip_prefix(')')?;
    Some(if is_aside(before, after) {
        Sign::Unclear
    } else {
        Sign::Minus
    })
}

/// Whether brackets may only set a figure apart, as in "the most sacks (11) of all" and "(555)
/// 123-4567".
fn is_aside(before: &str, after: &str) -> bool {
    let word = before.strip_suffix([' ', '\n']).unwrap_or(before);
    let word = word
        .rsplit(|letter: char| !letter.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let is_linked = ["was", "were", "is", "are", "of", "to", "at", "by", "from"].contains(&word);
    let starts_line = before
        .rsplit('\n')
        .next()
        .is_none_or(|line| line.trim().is_empty());
    let next = after.strip_prefix(' ').unwrap_or(after);
    let goes_on = next.starts_with(|next: char| next.is_alphabetic() || ".,;:".contains(next));
    let is_telephone = next.as_bytes().get(3) == Some(&b'-');
    is_telephone
        || spelled::is_number_word(word)
        || goes_on && (starts_line || !word.is_empty() && !is_linked)
}

/// The sign that the words right before or after a figure give it.
pub fn worded(before: &str, after: &str) -> Option<Sign> {
    let found = WORDED_BEFORE
        .captures(before)
        .or_else(|| WORDED_AFTER.captures(after))?;
    let named = [
        ("minus", Sign::Minus),
        ("loss", Sign::Loss),
        ("fall", Sign::Fall),
    ];
    Some(
        named
            .into_iter()
            .find(|(group, _)| found.name(group).is_some())
            .map_or(Sign::Gain, |(_, sign)| sign),
    )
}

/// The sign of a figure that has none of its own, by its sentence or its row, such as "Net loss |
/// 250 | 310".
pub fn in_sentence(sentence: &str) -> Sign {
    match (LOSS.is_match(sentence), GAIN.is_match(sentence)) {
        (true, true) => Sign::Unclear,
        (true, false) => Sign::Fall,
        (false, _) => Sign::Plain,
    }
}

/// Whether `text` speaks of something that accounts would show with a minus.
pub fn speaks_of_outflow(text: &str) -> bool {
    LOSS.is_match(text) || OUTFLOW.is_match(text)
}

/// Whether `before` ends in a word such as "about".
pub fn is_hedged(before: &str) -> bool {
    HEDGED.is_match(before)
}
