//! The top layer of a turn. With a schema, it lets only JSON that fits through, and sends a wrong
//! answer back.

use serde_json::Value;

use super::{Model, Turn, json_answer::ATTEMPTS};
use crate::contract::{error::Result, warning::Warning};

/// What a result gives as `answer` or as `json`.
#[derive(Clone)]
pub enum AnswerValue {
    Text(String),
    Json(Value),
}

impl AnswerValue {
    /// As the model would write it.
    pub fn words(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Json(value) => value.to_string(),
        }
    }
}

pub struct Answer {
    pub value: AnswerValue,
    pub warnings: Vec<Warning>,
    /// It was made from notes, and not from the material itself.
    pub is_condensed: bool,
    pub confidence: Option<f64>,
}

/// None if the turn did not fit.
pub async fn ask(model: &Model<'_>, turn: Turn<'_>) -> Result<Option<Answer>> {
    let mut feedback = String::new();
    for attempt in 1.. {
        let text = [turn.text, &feedback].concat();
        let Some(written) = model
            .generate(Turn {
                text: &text,
                ..turn
            })
            .await?
        else {
            break;
        };
        let Some(schema) = &model.schema else {
            let written = written.finished()?;
            return Ok(Some(Answer {
                value: AnswerValue::Text(written.text),
                warnings: Vec::new(),
                is_condensed: false,
                confidence: written.confidence,
            }));
        };
        match schema.check(&written) {
            Ok(value) => {
                return Ok(Some(Answer {
                    value: AnswerValue::Json(value),
                    warnings: Vec::new(),
                    is_condensed: false,
                    confidence: written.confidence,
                }));
            }
            Err(mismatch) if attempt == ATTEMPTS => return Err(mismatch.into_error()),
            Err(mismatch) => feedback = schema.feedback(&mismatch),
        }
    }
    Ok(None)
}
