//! Has the model point at the details in a text. It gets the text in small parts, since it
//! overlooks more in a long one.

use std::{collections::HashSet, ops::Range};

use serde_json::{Map, Value};

use crate::{
    contract::{
        error::{Error, ErrorKind, Result},
        replies::{Details as Pointed, PointedDetail},
    },
    delegate::{
        answer::{JsonSchema, Lead, Model, Purpose, Turn},
        fit::Part,
    },
    redact::{Found, Shown},
    text::cutting,
};

const TASK: &str = "List the personal details in the user's text: the name of each person, and \
    addresses, mail addresses, telephone numbers and identifying numbers. Copy each exactly, and once.";
/// Without an example, a small model lists ordinary words until its tokens run out.
const EXAMPLE: [&str; 2] = [
    "Did Ymke call? The court heard on Monday that the parcel for ada lindqvist was left at 4 Quince Row.\n\nteodor halvorsrud\nclerk",
    r#"{"details":[{"text":"Ymke","kind":"person"},{"text":"ada lindqvist","kind":"person"},{"text":"4 Quince Row","kind":"address"},{"text":"teodor halvorsrud","kind":"person"}]}"#,
];

const LONGEST_PART: usize = 400;
/// A part of fewer tokens is not split again.
const SMALLEST_PART: usize = 60;
/// An engine that enforces the schema ends the list here, which stops a model that repeats itself.
const MOST_DETAILS: usize = 16;
const DETAIL_TOKENS: usize = 40;

pub struct Pointer<'a> {
    model: &'a Model<'a>,
    task: String,
    /// Without the limit on the list, which not every engine enforces.
    schema: JsonSchema,
    /// The caller gave a `prompt`.
    has_wish: bool,
}

/// What each request has beside the instruction, the schema and the text.
pub fn example_text() -> String {
    EXAMPLE.concat()
}

/// `wish` is the caller's `prompt`.
pub fn instruction(wish: Option<&str>) -> String {
    match wish {
        Some(wish) => format!("{TASK} Also list: {wish}"),
        None => TASK.to_owned(),
    }
}

/// `schemas/pico/details.json` with its references filled in, which not every engine follows.
fn schema() -> Map<String, Value> {
    let file = include_str!("../../../schemas/pico/details.json");
    let mut schema: Value = serde_json::from_str(file).unwrap_or_default();
    let mut detail = schema["$defs"]["PointedDetail"].take();
    detail["properties"]["kind"] = schema["$defs"]["DetailKind"].take();
    schema["properties"]["details"]["items"] = detail;
    let mut schema: Map<String, Value> = serde_json::from_value(schema).unwrap_or_default();
    schema.retain(|name, _| !name.starts_with('$') && name != "description");
    schema
}

/// What the engine is asked to enforce.
pub fn requested_schema() -> Map<String, Value> {
    let mut schema = schema();
    schema["properties"]["details"]["maxItems"] = MOST_DETAILS.into();
    schema
}

impl<'a> Pointer<'a> {
    pub fn new(model: &'a Model<'a>, has_wish: bool) -> Result<Self> {
        let schema = JsonSchema::new(&schema(), model.budget.context() as u64)?;
        Ok(Self {
            model,
            task: format!("{}{}", model.prompt, schema.request),
            schema,
            has_wish,
        })
    }

    /// It fails unless every part of `text` gets a usable answer.
    pub async fn details_in(&self, text: &str) -> Result<Vec<Found>> {
        let mut details = Vec::new();
        let mut rest = 0..text.len();
        // After a part that got no usable answer, the parts are short until that text is passed.
        let (mut longest, mut short_until) = (LONGEST_PART, 0);
        while !text[rest.clone()].trim().is_empty() {
            if rest.start >= short_until {
                longest = LONGEST_PART;
            }
            let part = self.next_part(text, &rest, longest)?;
            let tokens = self.model.ruler().measure(&text[part.clone()]);
            let (found, is_whole) = self.ask(&text[part.clone()], tokens).await?;
            details.extend(found);
            if is_whole {
                rest.start = part.end;
            } else if longest > SMALLEST_PART {
                (longest, short_until) = (SMALLEST_PART.max(tokens.min(longest) / 2), part.end);
            } else {
                return Err(Error::new(
                    ErrorKind::NoAnswer,
                    "The model gave no usable answer.",
                ));
            }
        }
        Ok(details)
    }

    fn next_part(&self, text: &str, rest: &Range<usize>, longest: usize) -> Result<Range<usize>> {
        let room = self.model.budget.room_for_parts(0)?.min(longest);
        let text = &text[rest.clone()];
        Ok(rest.start..rest.start + cutting::next_part(text, self.model.ruler().fit(text, room).0))
    }

    /// The details that the model pointed at, and whether that was a whole answer.
    async fn ask(&self, text: &str, tokens: usize) -> Result<(Vec<Found>, bool)> {
        let budget = &self.model.budget;
        let turn = Turn {
            lead: Lead {
                task: &self.task,
                examples: &[EXAMPLE.map(str::to_owned).into()],
            },
            text,
            part: &Part {
                passages: Vec::new(),
                tokens,
            },
            budget,
            max_tokens: budget
                .answer_tokens(tokens)
                .min(2 * tokens + MOST_DETAILS * DETAIL_TOKENS),
            purpose: Purpose::Answer,
        };
        let written = match self.model.generate(turn).await {
            Err(error) if error.kind() == Some(ErrorKind::NoAnswer) => None,
            written => written?.filter(|written| !written.is_cut),
        };
        let checked = written.and_then(|written| self.schema.check(&written).ok());
        let Some(Pointed { details }) =
            checked.and_then(|value| serde_json::from_value(value).ok())
        else {
            return Ok((Vec::new(), false));
        };
        let is_full = details.len() == MOST_DETAILS;
        let shown = Shown::new(text, self.has_wish);
        let mut found = Vec::new();
        let mut useful = HashSet::new();
        for PointedDetail { text, kind } in details {
            let pointed = Found { kind, text };
            let confirmed = shown.details_in(&pointed);
            if !confirmed.is_empty() {
                useful.insert(pointed.text);
            }
            found.extend(confirmed);
        }
        // A full list with no repeat in it may have had more to come.
        let is_whole = !is_full || useful.len() < MOST_DETAILS || tokens <= SMALLEST_PART;
        Ok((found, is_whole))
    }
}
