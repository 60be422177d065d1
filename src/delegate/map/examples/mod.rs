//! The right answers that a map is given, and which of them each item is shown with.

mod table;

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use crate::{
    base::{fingerprint, fingerprint::Fingerprint, json, strings},
    contract::error::Result,
    delegate::{
        answer::{AnswerValue, JsonSchema},
        fit::likely_tokens,
        input::{
            items::{ItemContent, Items},
            survey::Opener,
        },
    },
    evidence,
    search::Similar,
    workspace::Selection,
};

/// How many examples an item is shown with, and how much of each.
const SHOWN: usize = 6;
const SHOWN_BYTES: usize = 800;

pub struct Examples {
    all: Vec<Example>,
    similar: Similar,
    by_text: HashMap<Fingerprint, usize>,
    /// When answers are scored, an item must not be told its own.
    is_scored: bool,
}

pub struct Example {
    /// As the model sees an item.
    text: String,
    fingerprint: Fingerprint,
    pub answer: AnswerValue,
}

/// What an example must look like.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub items: &'a Items,
    pub schema: Option<&'a JsonSchema>,
    /// The column of right answers, if the map is scored.
    pub expected: Option<&'a str>,
}

/// The examples for one item.
pub struct Nearest {
    /// Each text and its answer. The nearest is the last, just before the item, where a small model
    /// heeds it most.
    pub shown: Vec<(String, String)>,
    /// Covers the item and these.
    pub input_hash: Fingerprint,
}

impl Examples {
    /// From the one table in `selection`.
    pub fn read(form: Form, opener: &Opener, selection: Selection) -> Result<Self> {
        Ok(Self::new(form, table::read(form, opener, selection)?))
    }

    /// From objects whose keys are the columns of such a table.
    pub fn of_list(form: Form, list: &[Map<String, Value>]) -> Result<Self> {
        Ok(Self::new(form, table::of_list(form, list)?))
    }

    fn new(form: Form, all: Vec<Example>) -> Self {
        Self {
            similar: Similar::new(all.iter().map(|example| example.text.as_str())),
            by_text: all
                .iter()
                .enumerate()
                .map(|(index, example)| (example.fingerprint, index))
                .collect(),
            is_scored: form.expected.is_some(),
            all,
        }
    }

    /// The example whose answer an item takes, if there is one.
    pub fn equal_to(&self, item: Fingerprint) -> Option<&Example> {
        if self.is_scored {
            return None;
        }
        self.by_text.get(&item).map(|index| &self.all[*index])
    }

    /// About how many tokens the examples add to a request.
    pub fn usual_tokens(&self) -> usize {
        let some = self.all.iter().step_by(self.all.len().div_ceil(1000));
        let of_example = |example: &Example| {
            likely_tokens(&strings::clip(&example.text, SHOWN_BYTES))
                + likely_tokens(&example.answer.words())
        };
        some.clone().map(of_example).sum::<usize>() * SHOWN / some.count().max(SHOWN)
    }

    /// The examples that the item is shown with.
    pub fn nearest(&self, items: &Items, slot: usize, content: &ItemContent) -> Result<Nearest> {
        let item = items.list.listed(slot).fingerprint;
        let text = items.start_of(slot, content, 4 * SHOWN_BYTES)?;
        // The table of examples may lack some of the input's columns, such as an id.
        let own_lines: HashSet<&str> = text.lines().map(str::trim).collect();
        let is_own = |example: &Example| {
            example.fingerprint == item || example.text.lines().all(|line| own_lines.contains(line))
        };
        let nearest = self.similar.nearest(&text, SHOWN, |index| {
            !(self.is_scored && is_own(&self.all[index]))
        });
        let shown = nearest.iter().rev().map(|index| &self.all[*index]);
        let shown: Vec<_> = shown
            .map(|example| {
                (
                    strings::clip(&example.text, SHOWN_BYTES),
                    example.answer.words(),
                )
            })
            .collect();
        Ok(Nearest {
            input_hash: fingerprint::of(json::to_text(&(item, &shown))),
            shown,
        })
    }
}

impl Nearest {
    /// The share of the examples that have this answer.
    pub fn vote_for(&self, value: &AnswerValue) -> Option<f64> {
        let agrees = |answer: &str| match value {
            AnswerValue::Text(text) => evidence::are_equal(text, answer),
            AnswerValue::Json(value) => {
                json::parse_exact(answer).is_ok_and(|answer| answer == *value)
            }
        };
        let agreeing = self
            .shown
            .iter()
            .filter(|(_, answer)| agrees(answer))
            .count();
        (!self.shown.is_empty()).then(|| agreeing as f64 / self.shown.len() as f64)
    }
}
