//! Looks up each string and number of a JSON answer in the source, so that an invented value stands
//! out.

use std::{collections::HashMap, ops::Range};

use serde_json::Value;

use super::{
    figure::{Figure, Heading},
    numbers,
    numbers::Meaning,
    signs,
    signs::Sign,
    source::Source,
    wording::Wording,
    words,
    words::Word,
};
use crate::{
    contract::{
        error::Result,
        results::{Evidence, Support},
    },
    text::{Passage, dates, numerals},
};

/// Values past this many are listed as unverified without a search, and only so many have their
/// place given.
const MOST_VALUES: usize = 1000;
const MOST_PLACES: usize = 60;
/// How many words of a neighbouring column may stand between two lines of one value.
const WORDS_BESIDE: usize = 16;

/// Whether the value at a path is picked from a list, and so need not stand in the source.
/// Each step is a field's name, or None for an array's element.
pub type IsChoice<'a> = &'a dyn Fn(&[Option<&str>]) -> bool;

/// A value that should stand in the source.
struct Sought<'a> {
    pointer: String,
    /// A string's own words, with the text that they are of.
    text: Option<(&'a str, Vec<Word>)>,
    /// What it stands for, if it is a number, a date or an id, which the source may spell in
    /// another way.
    figures: Vec<Figure>,
    exact: Vec<Meaning>,
    found: Option<Evidence>,
}

/// What equal values have in common, however they are spelled or scaled.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Digits(u128),
    Exact(Meaning),
}

/// Looks up each value of a JSON answer, and gives its evidence or its pointer as unverified.
pub fn locate(
    answer: &Value,
    is_choice: IsChoice,
    source: impl Iterator<Item = Result<Passage>>,
) -> Result<Support> {
    let mut all = Vec::new();
    collect(answer, is_choice, &mut Vec::new(), String::new(), &mut all);
    let searched = all.len().min(MOST_VALUES);
    for passage in source {
        look_up(&mut all[..searched], &Source::new(&passage?));
    }

    let mut evidence = Vec::new();
    let mut unverified = Vec::new();
    for Sought { pointer, found, .. } in all {
        match found {
            Some(found) => evidence.push(Evidence {
                field: Some(pointer),
                ..found
            }),
            None => unverified.push(pointer),
        }
    }
    evidence.truncate(MOST_PLACES);
    Ok(Support {
        evidence: Some(evidence),
        unverified: Some(unverified),
    })
}

fn look_up(all: &mut [Sought], source: &Source) {
    let mut by_key = HashMap::<Key, Vec<usize>>::new();
    for (index, value) in all
        .iter_mut()
        .enumerate()
        .filter(|(_, value)| value.found.is_none())
    {
        if let Some((text, words)) = &value.text {
            value.found =
                find_text(text, words, source).map(|words| source.cite(source.bytes_of(words)));
        }
        let digits = value
            .figures
            .iter()
            .map(|figure| Key::Digits(figure.numeral.significant_digits()));
        for key in digits.chain(value.exact.iter().cloned().map(Key::Exact)) {
            by_key.entry(key).or_default().push(index);
        }
    }
    if by_key.is_empty() {
        return;
    }
    let wants_days = by_key
        .keys()
        .any(|key| matches!(key, Key::Exact(Meaning::Day(_))));
    for written in source.sure_figures(wants_days) {
        for meaning in written.meanings {
            let (key, numeral) = match meaning {
                Meaning::Number(numeral) => {
                    (Key::Digits(numeral.significant_digits()), Some(numeral))
                }
                other => (Key::Exact(other), None),
            };
            let Some(indexes) = by_key.get_mut(&key) else {
                continue;
            };
            indexes.retain(|index| all[*index].found.is_none());
            let figure = numeral
                .filter(|_| !indexes.is_empty())
                .map(|numeral| source.figure(written.bytes.clone(), numeral));
            for &index in indexes.iter() {
                if figure.as_ref().is_none_or(|figure| {
                    all[index]
                        .figures
                        .iter()
                        .any(|value| figure.has_value(value))
                }) {
                    all[index].found = Some(source.cite(written.bytes.clone()));
                }
            }
        }
    }
}

/// All the words, in order. Where a cell ends they may go on in the next line, as an address beside
/// another does.
fn find_text(text: &str, words: &[Word], source: &Source) -> Option<Range<usize>> {
    let rest_from = |matched: usize| Wording {
        text,
        words: &words[matched..],
        may_lose_articles: false,
    };
    let starts_cell = |index: usize| {
        let gap =
            &source.text()[source.words[index - 1].bytes.end..source.words[index].bytes.start];
        gap.contains(['\n', '|', '\t']) || gap.contains("  ")
    };
    rest_from(0).starts(source).find_map(|start| {
        let (mut matched, mut end) = rest_from(0).start_at(source, start);
        while matched < words.len() {
            let last = source.words.len().min(end + WORDS_BESIDE);
            let next_line = (end..last)
                .find(|index| source.words[*index].starts_line)
                .filter(|_| starts_cell(end))?;
            let mut cells = (next_line..last).filter(|index| starts_cell(*index));
            let (more, new_end) = cells.find_map(|cell| {
                Some(rest_from(matched).start_at(source, cell)).filter(|(more, _)| *more > 1)
            })?;
            (matched, end) = (matched + more, new_end);
        }
        Some(start..end).filter(|words| !source.is_doubted(&source.bytes_of(words.clone())))
    })
}

/// Adds each value that should stand in the source, with its JSON Pointer.
fn collect<'a>(
    value: &'a Value,
    is_choice: IsChoice,
    path: &mut Vec<Option<&'a str>>,
    pointer: String,
    all: &mut Vec<Sought<'a>>,
) {
    match value {
        Value::Object(fields) => {
            for (name, inner) in fields {
                path.push(Some(name));
                let step = name.replace('~', "~0").replace('/', "~1");
                collect(inner, is_choice, path, format!("{pointer}/{step}"), all);
                path.pop();
            }
        }
        Value::Array(items) => {
            path.push(None);
            for (index, inner) in items.iter().enumerate() {
                collect(inner, is_choice, path, format!("{pointer}/{index}"), all);
            }
            path.pop();
        }
        _ if is_choice(path) => {}
        Value::String(text) if text.contains(char::is_alphanumeric) => {
            all.push(Sought::string(pointer, text))
        }
        Value::Number(number) => {
            // A float is written out in full, where serde_json may use an exponent.
            let written = match number.as_f64() {
                Some(float) if number.is_f64() => float.to_string(),
                _ => number.to_string(),
            };
            let mut sought = Sought::new(pointer);
            sought.take_figure(&written, Some(&['.']));
            all.push(sought);
        }
        _ => {}
    }
}

impl<'a> Sought<'a> {
    fn new(pointer: String) -> Self {
        Self {
            pointer,
            text: None,
            figures: Vec::new(),
            exact: Vec::new(),
            found: None,
        }
    }

    fn string(pointer: String, text: &'a str) -> Self {
        let mut sought = Self::new(pointer);
        let days = dates::whole(text);
        if !days.is_empty() {
            sought.exact = days
                .into_iter()
                .map(Meaning::Day)
                .chain([Meaning::Word(text.to_owned())])
                .collect();
        } else if text.starts_with("00") || !sought.take_figure(text, None) {
            sought.text = Some((text, words::split(text)));
        }
        sought
    }

    /// False if `text` is more than one figure with its sign and its units.
    fn take_figure(&mut self, text: &str, points: Option<numerals::Points>) -> bool {
        let [word] = &numbers::with_digits(text)[..] else {
            return false;
        };
        let meanings =
            match points.map(|points| numerals::readings(&text[word.bytes.clone()], points)) {
                Some(numerals) if !numerals.is_empty() => {
                    numerals.into_iter().map(Meaning::Number).collect()
                }
                _ => word.meanings.clone(),
            };
        for meaning in meanings {
            let Meaning::Number(numeral) = meaning else {
                if word.bytes == (0..text.len()) && !text.contains(char::is_alphabetic) {
                    self.exact.push(meaning);
                }
                continue;
            };
            let mut figure = Figure::read(text, word.bytes.clone(), numeral, &Heading::default());
            if [&text[..figure.bytes.start], &text[figure.bytes.end..]]
                .concat()
                .contains(char::is_alphanumeric)
            {
                return false;
            }
            // A field that is named for a loss may give it as a positive number.
            if figure.sign == Sign::Plain {
                figure.sign = signs::in_sentence(&self.pointer.replace('_', " "));
            }
            self.figures.push(figure);
        }
        !self.figures.is_empty() || !self.exact.is_empty()
    }
}
