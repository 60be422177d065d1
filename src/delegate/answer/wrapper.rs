//! Models wrap what they were asked for: a remark before it, a fence around it, and an offer of
//! more help after it.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::fences;

const OPENING: &str = r"(?xi)^\W*(?:
      (?:sure|certainly|of\ course|okay|ok|absolutely|bien\ sûr|claro|gerne|natürlich|certo|好的|当然)\b .{0,150} [!.:：。]
    | (?:sure|certainly|of\ course|okay|ok|absolutely) [!.:]
    | .{0,100} (?:here\ is|here.s|here\ are|below\ is|voici|hier\ ist|aquí|aqui|ecco|translat|rewrit|redact|corrected|revised
        |r[eé]sult|output|tradu|übersetz|перевод|翻译|以下|翻訳|번역) .{0,100} [:：]
    )\W*$";
const CLOSING: &str = r"(?xi)^\W*(?:note\ ?:|please\ note|remarque\ ?:|i\ hope|hope\ this|i(?:\ have|.ve)\ (?:kept|translated|replaced|redacted|rewritten)
    | .{0,80} (?:let\ me\ know|tell\ me\ if|feel\ free\ to|if\ you\ need|would\ you\ like\ me|n.hésitez\ pas))";
/// A label on the line of the text itself.
const LABEL: &str = r"(?i)^(?:here is |here's )?(?:the |your )?(?:\w+ )?(?:translation|traduction)(?: in(?:to)? \w+| en \w+)? ?: +";

static OPENINGS: LazyLock<Regex> = LazyLock::new(|| Regex::new(OPENING).expect("a valid pattern"));
static CLOSINGS: LazyLock<Regex> = LazyLock::new(|| Regex::new(CLOSING).expect("a valid pattern"));
static LABELS: LazyLock<Regex> = LazyLock::new(|| Regex::new(LABEL).expect("a valid pattern"));

/// What a fenced block holds, and the words around it.
pub struct Fenced<'a> {
    pub before: &'a str,
    pub inner: &'a str,
    pub after: &'a str,
}

/// `answer` without a wrapper. Only what `source` has no counterpart for is taken for one.
pub fn removed<'a>(answer: &'a str, source: &str) -> &'a str {
    let is_longer =
        |text: &str| paragraphs(text) > paragraphs(source) || lines(text) > lines(source);
    let mut text = answer;
    if let Some(fenced) = fenced(text)
        && fences::outer_lines(text).len() >= fences::outer_lines(source).len() + 2
        && is_introduction(fenced.before)
        && (lines(fenced.after) == 0
            || lines(fenced.inner) >= lines(source)
            || is_closing_remark(fenced.after))
    {
        text = fenced.inner.trim_matches(['\n', '\r']);
    }

    let starts_with_colon = |text: &str| {
        text.lines()
            .find(|line| !line.trim().is_empty() && !is_rule(line))
            .is_some_and(|first| first.trim_end().ends_with([':', '：']))
    };
    while let Some((first, rest)) = text.split_once('\n')
        && is_longer(text)
        && (is_opening_remark(first) || is_rule(first) && !source.lines().any(is_rule))
        && (!starts_with_colon(source) || starts_with_colon(rest))
    {
        text = rest.trim_start_matches(['\n', '\r']);
    }
    while let Some((rest, last)) = text.rsplit_once('\n')
        && is_longer(text)
        && (is_closing_remark(last) && remarks(text) > remarks(source)
            || is_rule(last) && !source.lines().any(is_rule))
    {
        text = rest.trim_end();
    }
    let has_own_label = source
        .lines()
        .next()
        .is_some_and(|first| first.contains([':', '：']));
    let label = if has_own_label {
        None
    } else {
        LABELS.find(text)
    };
    text[label.map_or(0, |label| label.end())..].trim()
}

/// Without quotation marks around all of it, or a label before those. It stays if `source` has such
/// marks too.
pub fn unquoted<'a>(answer: &'a str, source: &str) -> &'a str {
    let has_own = source.contains(['"', '“', '«', '„', '「', '‘']) || source.starts_with('\'');
    match answer
        .strip_suffix('"')
        .and_then(|rest| rest.split_once('"'))
    {
        Some((label, inner)) if !has_own && !inner.contains('"') && is_opening_remark(label) => {
            inner
        }
        _ => answer,
    }
}

/// From the first fence of `text` to its last.
pub fn fenced(text: &str) -> Option<Fenced<'_>> {
    let mut fences = fences::outer_lines(text).into_iter();
    let (start, opening) = fences.next()?;
    let (end, closing) = fences.last()?;
    closing
        .trim()
        .chars()
        .all(|sign| matches!(sign, '`' | '~'))
        .then(|| Fenced {
            before: text[..start].trim(),
            inner: &text[start + opening.len()..end],
            after: text[end + closing.len()..].trim(),
        })
}

/// Whether these words before a fence only announce it. No words at all count too.
pub fn is_introduction(before: &str) -> bool {
    let announces = |line: &str| {
        is_opening_remark(line) || line.starts_with("Here") || line.starts_with("The following")
    };
    lines(before) <= 2 && before.lines().all(announces)
}

/// Whether a line is an offer of more help, or a note on the answer.
pub fn is_closing_remark(line: &str) -> bool {
    CLOSINGS.is_match(line)
}

/// How many runs of lines that are not blank it has.
pub fn paragraphs(text: &str) -> usize {
    let is_blank: Vec<bool> = text.lines().map(|line| line.trim().is_empty()).collect();
    is_blank.chunk_by(bool::eq).filter(|run| !run[0]).count()
}

fn is_opening_remark(line: &str) -> bool {
    line.trim().is_empty() || OPENINGS.is_match(line.trim())
}

fn is_rule(line: &str) -> bool {
    line.trim() == "---"
}

fn remarks(text: &str) -> usize {
    text.lines().filter(|line| is_closing_remark(line)).count()
}

fn lines(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}
