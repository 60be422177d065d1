//! Marks rows against the expected answers, and sums the marks up for each model.

use serde_json::Value;

use super::{Consumer, Origin};
use crate::{
    base::{json, text},
    contract::{
        error::{Error, Result},
        results::{MapResult, MapRow, Score},
    },
    delegate::items::Items,
};

/// The 97.5th percentile of the normal distribution, for a 95% interval.
const Z: f64 = 1.959_964;

pub struct Scores<'a> {
    items: &'a Items,
    /// The field of a JSON answer that is compared. None for the whole answer, or its only field.
    field: Option<String>,
    /// By model.
    marks: Vec<(String, Marks)>,
}

#[derive(Default, Clone)]
struct Marks {
    correct: u64,
    total: u64,
    failed: u64,
    seconds: f64,
}

impl<'a> Scores<'a> {
    /// `fields` are those of the caller's schema.
    pub fn new(items: &'a Items, column: &str, fields: &[&str], models: Vec<String>) -> Result<Self> {
        let field = fields
            .iter()
            .find(|field| field.to_lowercase() == column.trim().to_lowercase())
            .map(|field| (*field).to_owned());
        if field.is_none() && fields.len() > 1 {
            return Err(Error::invalid_arguments(format!(
                "expected: json_schema has several fields, and none is named {column:?}"
            )));
        }
        Ok(Self { items, field, marks: models.into_iter().map(|model| (model, Marks::default())).collect() })
    }

    /// A row with neither text nor JSON has failed, and is wrong.
    fn is_correct(&self, slot: usize, row: &MapRow) -> bool {
        let expected = self.items.expected[self.items.list.item_of(slot)].trim();
        let is_expected = |given: &str| given.trim().to_lowercase() == expected.to_lowercase();
        let value = row.json.as_ref().map(|json| match (json, &self.field) {
            (Value::Object(_), Some(field)) => &json[field],
            (Value::Object(fields), None) if fields.len() == 1 => fields.values().next().unwrap_or(json),
            _ => json,
        });
        match value {
            Some(Value::String(given)) => is_expected(given),
            Some(Value::Number(given)) => given.as_f64() == expected.parse().ok(),
            Some(Value::Null) => expected.is_empty(),
            Some(other) => is_expected(&other.to_string()),
            None => row.answer.as_deref().is_some_and(is_expected),
        }
    }
}

impl Consumer for Scores<'_> {
    /// A resumed row is marked afresh, since the user may have corrected its expected answer.
    fn amend(&self, slot: usize, row: &mut MapRow, origin: Origin) -> bool {
        if let Origin::Asked(time) = origin {
            row.seconds = Some(json::rounded(time.as_secs_f64(), 3));
        }
        let is_correct = self.is_correct(slot, row);
        row.correct.replace(is_correct) != Some(is_correct)
    }

    fn add(&mut self, slot: usize, row: &MapRow, _: Origin) {
        self.marks[self.items.list.model_of(slot)].1.add(row);
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        let mut ranked: Vec<_> = self.marks.iter().collect();
        ranked.sort_by(|a, b| b.1.accuracy().total_cmp(&a.1.accuracy()));
        if let [(best, first), (next, second), ..] = ranked[..]
            && second.interval()[1] >= first.interval()[0]
        {
            let rows = text::count(result.total as usize / self.marks.len(), "row");
            let warning = format!(
                "The intervals of {best} and {next} overlap, so {rows} cannot tell which is better. Score more rows."
            );
            result.job_report.warnings.push(warning.into());
        }
        result.scores = Some(self.marks.iter().map(|(model, marks)| marks.score(model)).collect());
    }
}

impl Marks {
    fn add(&mut self, row: &MapRow) {
        self.total += 1;
        self.correct += u64::from(row.correct == Some(true));
        self.failed += u64::from(row.error.is_some());
        self.seconds += row.seconds.as_ref().and_then(|seconds| seconds.as_f64()).unwrap_or(0.0);
    }

    fn accuracy(&self) -> f64 {
        self.correct as f64 / self.total.max(1) as f64
    }

    /// Wilson's interval, which stays sound for few rows and for an accuracy near 0 or 1.
    fn interval(&self) -> [f64; 2] {
        if self.total == 0 {
            return [0.0, 1.0];
        }
        let p = self.accuracy();
        let n = self.total as f64;
        let centre = p + Z * Z / (2.0 * n);
        let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        [centre - spread, centre + spread].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
    }

    fn score(&self, model: &str) -> Score {
        let Self { correct, total, failed, seconds } = *self;
        let accuracy = json::rounded(self.accuracy(), 4);
        let interval = self.interval().map(|end| json::rounded(end, 4)).to_vec();
        Score { model: model.into(), correct, total, failed, accuracy, interval, seconds: json::rounded(seconds, 1) }
    }
}
