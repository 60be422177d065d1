//! Marks rows against the expected answers, and sums the marks up for each model.

use serde_json::Value;

use crate::{
    base::json,
    contract::{
        error::{Error, Result},
        results::{MapRow, Score},
    },
};

/// The 97.5th percentile of the normal distribution, for a 95% interval.
const Z: f64 = 1.959_964;

pub struct Marker {
    /// The field of a JSON answer that is compared. None for the whole answer, or its only field.
    field: Option<String>,
    /// By item.
    pub expected: Vec<Box<str>>,
}

#[derive(Default, Clone)]
pub struct Marks {
    correct: u64,
    total: u64,
    failed: u64,
    seconds: f64,
}

impl Marker {
    /// `fields` are those of the caller's schema.
    pub fn new(column: &str, fields: &[&str]) -> Result<Self> {
        let field = fields
            .iter()
            .find(|field| field.to_lowercase() == column.trim().to_lowercase())
            .map(|field| (*field).to_owned());
        if field.is_none() && fields.len() > 1 {
            return Err(Error::invalid_arguments(format!(
                "expected: json_schema has several fields, and none is named {column:?}"
            )));
        }
        Ok(Self { field, expected: Vec::new() })
    }

    /// A row with neither text nor JSON has failed, and is wrong.
    pub fn mark(&self, item: usize, text: Option<&str>, json: Option<&Value>) -> bool {
        let expected = self.expected[item].trim();
        let is_expected = |given: &str| given.trim().to_lowercase() == expected.to_lowercase();
        let value = json.map(|json| match (json, &self.field) {
            (Value::Object(_), Some(field)) => &json[field],
            (Value::Object(fields), None) if fields.len() == 1 => fields.values().next().unwrap_or(json),
            _ => json,
        });
        match value {
            Some(Value::String(given)) => is_expected(given),
            Some(Value::Number(given)) => given.as_f64() == expected.parse().ok(),
            Some(Value::Null) => expected.is_empty(),
            Some(other) => is_expected(&other.to_string()),
            None => text.is_some_and(is_expected),
        }
    }

    pub fn mark_row(&self, item: usize, row: &mut MapRow) {
        row.correct = Some(self.mark(item, row.answer.as_deref(), row.json.as_ref()));
    }
}

impl Marks {
    pub fn add(&mut self, row: &MapRow) {
        self.total += 1;
        self.correct += u64::from(row.correct == Some(true));
        self.failed += u64::from(row.error.is_some());
        self.seconds += row.seconds.as_ref().and_then(|seconds| seconds.as_f64()).unwrap_or(0.0);
    }

    pub fn accuracy(&self) -> f64 {
        self.correct as f64 / self.total.max(1) as f64
    }

    /// Wilson's interval, which stays sound for few rows and for an accuracy near 0 or 1.
    pub fn interval(&self) -> [f64; 2] {
        if self.total == 0 {
            return [0.0, 1.0];
        }
        let p = self.accuracy();
        let n = self.total as f64;
        let centre = p + Z * Z / (2.0 * n);
        let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        [centre - spread, centre + spread].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
    }

    pub fn score(&self, model: &str) -> Score {
        let Self { correct, total, failed, seconds } = *self;
        let accuracy = json::rounded(self.accuracy(), 4);
        let interval = self.interval().map(|end| json::rounded(end, 4)).to_vec();
        Score { model: model.into(), correct, total, failed, accuracy, interval, seconds: json::rounded(seconds, 1) }
    }
}
