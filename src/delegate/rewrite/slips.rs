//! A model that skips or splits a line goes on numbering, so each later answer belongs to another
//! text. That shows when the answers suit their neighbours' texts better than their own.

use std::collections::BTreeSet;

use super::figures;

/// How much better some answers in a row must suit their neighbours. A wrong figure costs 2.
const CLEAR_GAIN: f32 = 2.5;
/// Two shorter texts may well have the same translation.
const DISTINCT_LENGTH: f32 = 25.0;

/// What a translation keeps of a text.
struct Shape {
    length: f32,
    /// The numbers of its marks are among these.
    figures: BTreeSet<String>,
    is_question: bool,
    is_exclamation: bool,
}

impl Shape {
    fn of(text: &str) -> Self {
        Self {
            // The few more keep very short texts from counting for much.
            length: text.chars().count() as f32 + 5.0,
            figures: figures::values(text),
            is_question: text.contains(['?', '？', '؟']),
            is_exclamation: text.contains(['!', '！']),
        }
    }

    /// How badly `answer` suits this text, in a language whose texts are `ratio` times as long.
    fn misfit(&self, answer: &Self, ratio: f32) -> f32 {
        let lengths = (answer.length / (self.length * ratio)).ln().abs();
        lengths
            + 2.0 * f32::from(self.figures != answer.figures)
            + f32::from(self.is_question != answer.is_question)
            + 0.5 * f32::from(self.is_exclamation != answer.is_exclamation)
    }
}

/// There is one of `answers` for each of `texts`.
pub fn have_slipped(texts: &[&str], answers: &[String]) -> bool {
    let sources: Vec<Shape> = texts.iter().map(|text| Shape::of(text)).collect();
    let results: Vec<Shape> = answers.iter().map(|answer| Shape::of(answer)).collect();
    let total = |shapes: &[Shape]| shapes.iter().map(|shape| shape.length).sum::<f32>();
    let ratio = total(&results) / total(&sources);
    let (mut early, mut late) = (0.0_f32, 0.0_f32);
    for second in 1..sources.len() {
        let first = second - 1;
        let gain = |answer: usize, text: usize| {
            sources[answer].misfit(&results[answer], ratio)
                - sources[text].misfit(&results[answer], ratio)
        };
        early = (early + gain(first, second)).max(0.0);
        late = (late + gain(second, first)).max(0.0);
        let is_repeated = answers[first] == answers[second]
            && sources[first].length.max(sources[second].length) > DISTINCT_LENGTH;
        if is_repeated || early.max(late) > CLEAR_GAIN {
            return true;
        }
    }
    false
}
