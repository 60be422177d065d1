//! A piece as the model sees it: `{var1}` for what stands alone, and `[words](#2)` for what
//! encloses words. Of the marks that were tried, a small model kept these best. An answer counts
//! only if it has each mark once.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::editors::{Role, Span, without_variables};

static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\{ ?var ?[0-9]{1,6} ?\}|\] ?\(# ?[0-9]{1,6}\)|\[|\]").expect("a valid pattern")
});

pub struct Marked<'a> {
    spans: &'a [Span],
    /// The spans that the model is shown. What lies around the whole sentence, such as its style,
    /// is not among them.
    shown: Range<usize>,
    /// The white space before and after the text.
    margins: [&'a str; 2],
    pub text: String,
    /// A mark's number is its index and one.
    marks: Vec<Mark>,
}

/// One or several of the piece's own marks that lie side by side.
struct Mark {
    opening: Range<usize>,
    /// None for a mark that stands alone.
    closing: Option<Range<usize>>,
    /// The pair that it is in.
    parent: Option<usize>,
    is_ordered: bool,
}

enum Token<'t> {
    Text(&'t str),
    Opening(usize),
    Closing(usize),
}

impl<'a> Marked<'a> {
    pub fn new(spans: &'a [Span]) -> Self {
        let partners = partners(spans);
        let words_before = words_before(spans);
        // A pair with no words in it is one thing.
        let end_of_thing = |start: usize| match spans[start].role() {
            Some(Role::Open) if words_before[partners[start]] == words_before[start] => {
                Some(partners[start] + 1)
            }
            Some(Role::Word | Role::OrderedWord | Role::Anchor) => Some(start + 1),
            _ => None,
        };
        let mut marked = Self {
            spans,
            shown: shown(spans, &partners),
            margins: ["", ""],
            text: String::new(),
            marks: Vec::new(),
        };
        let mut open: Vec<usize> = Vec::new();
        let mut at = marked.shown.start;
        while at < marked.shown.end {
            let start = at;
            let number = marked.marks.len() + 1;
            let parent = open.last().copied();
            at += 1;
            if let Span::Text(text) = &spans[start] {
                marked.text += text;
            } else if let Some(end) = end_of_thing(start) {
                at = end;
                while let Some(end) = (at < marked.shown.end).then(|| end_of_thing(at)).flatten() {
                    at = end;
                }
                let is_ordered = spans[start..at]
                    .iter()
                    .any(|span| matches!(span.role(), Some(Role::OrderedWord | Role::Anchor)));
                marked.marks.push(Mark {
                    opening: start..at,
                    closing: None,
                    parent,
                    is_ordered,
                });
                marked.text += &format!("{{var{number}}}");
            } else if spans[start].role() == Some(Role::Open) {
                while spans[at].role() == Some(Role::Open) && partners[at] + 1 == partners[at - 1] {
                    at += 1;
                }
                let closing = Some(partners[at - 1]..partners[start] + 1);
                open.push(number - 1);
                marked.marks.push(Mark {
                    opening: start..at,
                    closing,
                    parent,
                    is_ordered: false,
                });
                marked.text.push('[');
            } else if let Some(index) = open.pop() {
                at = marked.marks[index]
                    .closing
                    .as_ref()
                    .map_or(at, |closing| closing.end);
                marked.text += &format!("](#{})", index + 1);
            }
        }
        if let Some(Span::Text(first)) = spans[marked.shown.clone()].first() {
            marked.margins[0] = &first[..first.len() - first.trim_start().len()];
        }
        if let Some(Span::Text(last)) = spans[marked.shown.clone()].last() {
            marked.margins[1] = &last[last.trim_end().len()..];
        }
        marked.text = marked.text.trim().to_owned();
        marked
    }

    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// The whole piece with the words of `answer`. None if that has lost, gained or misplaced a
    /// mark.
    pub fn read(&self, answer: &str) -> Option<Vec<Span>> {
        let mut spans = self.spans[..self.shown.start].to_vec();
        spans.push(Span::Text(self.margins[0].to_owned()));
        let mut is_seen = vec![false; self.marks.len()];
        let mut last_ordered = None;
        // Each pair that is open, and how many texts with words came before it.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut texts = 0;
        for token in self.tokens(answer)? {
            match token {
                Token::Text(text) => {
                    texts += usize::from(!text.trim().is_empty());
                    spans.push(Span::Text(text.to_owned()));
                }
                Token::Opening(index) => {
                    let mark = &self.marks[index];
                    let is_in_place = mark.parent == open.last().map(|(parent, _)| *parent)
                        && (!mark.is_ordered || last_ordered.replace(index) < Some(index));
                    (is_in_place && !std::mem::replace(&mut is_seen[index], true)).then_some(())?;
                    if mark.closing.is_some() {
                        open.push((index, texts));
                    }
                    spans.extend_from_slice(&self.spans[mark.opening.clone()]);
                }
                Token::Closing(index) => {
                    open.pop().filter(|(_, before)| texts > *before)?;
                    spans.extend_from_slice(&self.spans[self.marks[index].closing.clone()?]);
                }
            }
        }
        spans.push(Span::Text(self.margins[1].to_owned()));
        spans.extend_from_slice(&self.spans[self.shown.end..]);
        let spans = crate::editors::joined(spans);
        let has_gained =
            |span: &Span| matches!(span, Span::Text(text) if without_variables(text) != *text);
        (texts > 0 && !is_seen.contains(&false) && !spans.iter().any(has_gained)).then_some(spans)
    }

    /// A bracket is text, unless it turns out to open a pair.
    fn tokens<'t>(&self, answer: &'t str) -> Option<Vec<Token<'t>>> {
        let mut tokens = Vec::new();
        let mut brackets = Vec::new();
        let mut position = 0;
        for found in SIGNS.find_iter(answer) {
            tokens.push(Token::Text(&answer[position..found.start()]));
            position = found.end();
            let token = match found.as_str() {
                "[" => {
                    brackets.push(tokens.len());
                    Token::Text("[")
                }
                "]" => {
                    brackets.pop();
                    Token::Text("]")
                }
                sign if sign.starts_with('{') => Token::Opening(self.index_of(sign)?),
                sign => {
                    let index = self.index_of(sign)?;
                    tokens[brackets.pop()?] = Token::Opening(index);
                    Token::Closing(index)
                }
            };
            tokens.push(token);
        }
        tokens.push(Token::Text(&answer[position..]));
        Some(tokens)
    }

    /// Of the mark that a sign such as `{var1}` or `](#2)` names. None if there is no such mark of
    /// that kind.
    fn index_of(&self, sign: &str) -> Option<usize> {
        let number = sign.trim_matches(|character: char| !character.is_ascii_digit());
        let index = number.parse::<usize>().ok()?.checked_sub(1)?;
        let is_pair = self.marks.get(index)?.closing.is_some();
        (is_pair == sign.starts_with(']')).then_some(index)
    }
}

/// For the answer to a text that had no marks.
pub fn without_marks(answer: &str) -> String {
    let keep_brackets = |found: &regex::Captures| {
        if found[0].len() == 1 {
            found[0].to_owned()
        } else {
            String::new()
        }
    };
    let answer = SIGNS.replace_all(answer, keep_brackets);
    without_variables(&answer).trim().to_owned()
}

/// For each end of a pair, the index of its other end.
fn partners(spans: &[Span]) -> Vec<usize> {
    let mut partners: Vec<usize> = (0..spans.len()).collect();
    let mut open = Vec::new();
    for (index, span) in spans.iter().enumerate() {
        match span.role() {
            Some(Role::Open) => open.push(index),
            Some(Role::Close) => {
                if let Some(opening) = open.pop() {
                    partners.swap(opening, index);
                }
            }
            _ => {}
        }
    }
    partners
}

/// For each span, how many of those before it have words.
fn words_before(spans: &[Span]) -> Vec<usize> {
    let count = |before: &mut usize, span: &Span| {
        Some(std::mem::replace(
            before,
            *before + usize::from(span.has_words()),
        ))
    };
    spans.iter().scan(0, count).collect()
}

/// Without the anchors and the blank text at either end, and the pairs around all the rest.
fn shown(spans: &[Span], partners: &[usize]) -> Range<usize> {
    let is_idle = |span: &Span| match span {
        Span::Text(text) => text.trim().is_empty(),
        Span::Mark(mark) => matches!(mark.role, Role::Anchor | Role::Open | Role::Close),
    };
    let first = spans.iter().position(|span| !is_idle(span)).unwrap_or(0);
    let last = spans.iter().rposition(|span| !is_idle(span)).unwrap_or(0);
    // A pair that has one end inside must be shown whole.
    let ends = || (first..=last).flat_map(|index| [index, partners[index]]);
    ends().min().unwrap_or(0)..ends().max().map_or(0, |end| end + 1)
}
