//! Marks rows against the expected answers, and sums the marks up for each model.

mod marker;
mod statistics;

use std::cmp::Reverse;

use indexmap::IndexMap;
use marker::Mark;
pub use marker::Marker;

use super::{Consumer, Origin};
use crate::{
    base::{json, strings},
    contract::results::{MapResult, MapRow, Mistake, Score},
    delegate::input::items::Items,
    evidence,
};

const LISTED_MISTAKES: usize = 5;
const MISTAKE_BYTES: usize = 120;
/// Free answers may all differ, so only so many kinds of mistake are counted.
const COUNTED_MISTAKES: usize = 20_000;
const SIGNIFICANCE: f64 = 0.05;

pub struct Scores<'a> {
    items: &'a Items,
    marker: Marker,
    /// The rows are not in the result, so a mistake is listed only if the schema lists both its
    /// values.
    lists_only_choices: bool,
    by_model: Vec<Marks>,
    /// By slot.
    are_right: Vec<Option<bool>>,
}

#[derive(Default)]
struct Marks {
    model: String,
    correct: u64,
    total: u64,
    failed: u64,
    unscored: u64,
    seconds: f64,
    mistakes: IndexMap<(String, String), u64>,
}

impl<'a> Scores<'a> {
    pub fn new(
        items: &'a Items,
        marker: Marker,
        models: Vec<String>,
        lists_only_choices: bool,
    ) -> Self {
        let by_model = models
            .into_iter()
            .map(|model| Marks {
                model,
                ..Marks::default()
            })
            .collect();
        Self {
            items,
            marker,
            lists_only_choices,
            by_model,
            are_right: vec![None; items.list.slots()],
        }
    }

    fn expected(&self, slot: usize) -> &'a str {
        &self.items.expected[self.items.list.item_of(slot)]
    }

    /// How a value stands in a mistake. None if it may not.
    fn as_listed(&self, value: &str) -> Option<String> {
        let choice = self
            .marker
            .choices
            .iter()
            .find(|choice| evidence::are_equal(choice, value))
            .cloned();
        choice.or_else(|| {
            (!self.lists_only_choices).then(|| strings::clip(value.trim(), MISTAKE_BYTES))
        })
    }

    /// A warning, if the rows on which the best two models differ do not show which is better.
    fn tie(&self) -> Option<String> {
        let mut ranked: Vec<usize> = (0..self.by_model.len()).collect();
        ranked.sort_by(|a, b| {
            self.by_model[*b]
                .accuracy()
                .total_cmp(&self.by_model[*a].accuracy())
        });
        let [best, next, ..] = ranked[..] else {
            return None;
        };
        let list = &self.items.list;
        let only = |right: usize, wrong: usize| {
            let marks = (0..list.items().len())
                .map(|item| [right, wrong].map(|model| self.are_right[list.slot(model, item)]));
            marks
                .filter(|marks| *marks == [Some(true), Some(false)])
                .count() as u64
        };
        let wins = only(best, next);
        let losses = only(next, best);
        let [best, next] = [best, next].map(|model| &self.by_model[model].model);
        (statistics::chance_of_split(wins, losses) > SIGNIFICANCE).then(|| {
            format!("The rows on which {best} and {next} differ go {wins} to {losses}, which cannot tell which is better. Score more rows.")
        })
    }
}

impl Consumer for Scores<'_> {
    /// A resumed row is marked afresh, since the user may have corrected its expected answer.
    fn amend(&self, slot: usize, row: &mut MapRow, origin: Origin) -> bool {
        if let Origin::Asked(time) = origin {
            row.seconds = Some(json::rounded(time.as_secs_f64(), 3));
        }
        let correct = match self.marker.mark(row, self.expected(slot)) {
            Mark::Unscored => None,
            mark => Some(matches!(mark, Mark::Right)),
        };
        std::mem::replace(&mut row.correct, correct) != correct
    }

    fn add(&mut self, slot: usize, row: &MapRow, _: Origin) {
        let mark = self.marker.mark(row, self.expected(slot));
        let mistake = if let Mark::Wrong(Some(got)) = &mark {
            self.as_listed(self.expected(slot)).zip(self.as_listed(got))
        } else {
            None
        };
        self.are_right[slot] = row.correct;

        let marks = &mut self.by_model[self.items.list.model_of(slot)];
        marks.seconds += row
            .seconds
            .as_ref()
            .and_then(|seconds| seconds.as_f64())
            .unwrap_or(0.0);
        *if row.correct.is_some() {
            &mut marks.total
        } else {
            &mut marks.unscored
        } += 1;
        marks.correct += u64::from(matches!(mark, Mark::Right));
        marks.failed += u64::from(matches!(mark, Mark::Wrong(None)));
        if let Some(mistake) = mistake.filter(|mistake| {
            marks.mistakes.len() < COUNTED_MISTAKES || marks.mistakes.contains_key(mistake)
        }) {
            *marks.mistakes.entry(mistake).or_default() += 1;
        }
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        result
            .job_report
            .warnings
            .extend(self.tie().map(Into::into));
        result.scores = Some(self.by_model.into_iter().map(Marks::into_score).collect());
    }
}

impl Marks {
    fn accuracy(&self) -> f64 {
        self.correct as f64 / self.total.max(1) as f64
    }

    fn into_score(self) -> Score {
        let accuracy = json::rounded(self.accuracy(), 4);
        let Self {
            model,
            correct,
            total,
            failed,
            unscored,
            seconds,
            mut mistakes,
        } = self;
        mistakes.sort_by_cached_key(|mistake, count| (Reverse(*count), mistake.clone()));
        let mistakes =
            mistakes
                .into_iter()
                .take(LISTED_MISTAKES)
                .map(|((expected, got), count)| Mistake {
                    expected,
                    got,
                    count,
                });
        Score {
            model: model.as_str().into(),
            correct,
            total,
            failed,
            unscored: Some(unscored),
            accuracy,
            interval: statistics::interval(correct, total)
                .map(|end| json::rounded(end, 4))
                .to_vec(),
            seconds: json::rounded(seconds, 1),
            mistakes: Some(mistakes.collect()),
        }
    }
}
