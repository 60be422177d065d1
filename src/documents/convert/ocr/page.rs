//! Reads one page with an engine, and decides how far its words can be trusted.

use std::collections::BTreeSet;

use tokio_util::sync::CancellationToken;

use super::engine::{Engine, Layout, Line, Word};
use crate::{
    readers::frame::Frame,
    text::{Fault, Place, Recognised, words::is_unspaced},
};

/// Below this the engine is unsure of a word.
const SURE: f32 = 60.0;
/// A page with less of it inked has only specks.
const BLANK_INK: f64 = 0.001;
/// So many lines with a gap between two runs of words are columns of prose.
const COLUMN_LINES: usize = 6;

/// Its text, or why it counts as unread. None for a blank page.
pub fn read(
    engine: &dyn Engine,
    page: &[u8],
    place: Place,
    stop: &CancellationToken,
) -> Result<Option<Frame>, Fault> {
    let ink = ink(page);
    if ink == 0.0 {
        return Ok(None);
    }
    let mut lines = engine.read(page, Layout::Lines, stop)?;
    if !is_trusted(&lines) && ink < BLANK_INK {
        return Ok(None);
    }
    if !is_trusted(&lines) || has_columns(&lines) {
        let again = engine.read(page, Layout::Any, stop)?;
        if is_trusted(&again) {
            lines = again;
        }
    }
    Ok(Some(if is_trusted(&lines) {
        Frame::Recognised(place, recognised(&lines))
    } else {
        Frame::Unread(
            place,
            "OCR found no text in it that it was sure of".to_owned(),
        )
    }))
}

/// The share of a PGM's pixels that stand out from the paper.
fn ink(page: &[u8]) -> f64 {
    let pixels = page
        .splitn(4, |byte| *byte == b'\n')
        .last()
        .unwrap_or_default();
    let mut counts = [0_usize; 256];
    for pixel in pixels.iter().step_by(3) {
        counts[usize::from(*pixel)] += 1;
    }
    let paper = (0..counts.len())
        .max_by_key(|grey| counts[*grey])
        .unwrap_or(0);
    let inked = (0..counts.len()).filter(|grey| grey.abs_diff(paper) > 24);
    inked.map(|grey| counts[grey]).sum::<usize>() as f64 / (pixels.len() / 3).max(1) as f64
}

/// An engine invents text from noise, and is then unsure of most of its letters.
fn is_trusted(lines: &[Line]) -> bool {
    let letters = |word: &Word| {
        word.text
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .count()
    };
    let all: usize = lines.iter().flatten().map(letters).sum();
    let sure: usize = lines
        .iter()
        .flatten()
        .filter(|word| word.confidence >= SURE)
        .map(letters)
        .sum();
    sure >= 3 && 2 * sure > all
}

fn has_columns(lines: &[Line]) -> bool {
    let is_prose = |cell: &&[Word]| {
        cell.iter()
            .filter(|word| word.text.contains(char::is_alphabetic))
            .count()
            >= 5
    };
    let split = lines
        .iter()
        .filter(|line| cells(line).filter(is_prose).count() > 1)
        .count();
    split >= COLUMN_LINES && 3 * split > lines.len()
}

/// The runs of words between wide gaps.
fn cells(line: &Line) -> impl Iterator<Item = &[Word]> {
    let height = line.iter().map(|word| word.height).max().unwrap_or(0);
    line.chunk_by(move |before, after| {
        after
            .left
            .saturating_sub(before.left.saturating_add(before.width))
            <= height
    })
}

fn recognised(lines: &[Line]) -> Recognised {
    let mut text = String::new();
    let (mut doubted, mut sure) = (BTreeSet::new(), BTreeSet::new());
    for line in lines {
        for (index, cell) in cells(line).enumerate() {
            // Two spaces set cells apart.
            text += if index > 0 { "  " } else { "" };
            for (index, word) in cell.iter().enumerate() {
                let is_joined = text.ends_with(is_unspaced) && word.text.starts_with(is_unspaced);
                text += if index > 0 && !is_joined { " " } else { "" };
                text += &word.text;
                let figures = if word.confidence < SURE {
                    &mut doubted
                } else {
                    &mut sure
                };
                figures.insert(word.text.trim_matches(|sign: char| !sign.is_ascii_digit()));
            }
        }
        text.push('\n');
    }
    // A figure that is read clearly elsewhere on the page is there.
    let doubted = doubted
        .difference(&sure)
        .filter(|figure| !figure.is_empty());
    Recognised {
        text,
        doubted: doubted.map(|figure| (*figure).to_owned()).collect(),
    }
}
