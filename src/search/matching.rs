//! Sends less of a file by keeping only the lines around a match.

use std::collections::VecDeque;

use regex::Regex;

use crate::documents::{
    Fault, Segment, Segments,
    lines::{self, Line},
};

/// The lines that match, each with `around` lines on either side.
pub fn matching(segments: Segments, pattern: Regex, around: usize) -> Segments {
    let mut before = VecDeque::new();
    let mut after = 0;
    let kept = lines::read_all(segments).flat_map(move |line: Result<Line, Fault>| {
        let is_match = line.as_ref().map_or(true, |line| pattern.is_match(&line.text));
        before.push_back(line);
        if is_match || after > 0 {
            after = if is_match { around } else { after - 1 };
            return std::mem::take(&mut before);
        }
        before.drain(..before.len().saturating_sub(around));
        VecDeque::new()
    });
    Box::new(kept.map(|line| line.map(|line| Segment::text(line.place, line.text + "\n"))))
}
