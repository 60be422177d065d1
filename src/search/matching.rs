//! Sends less of a file by keeping only the lines around a match.

use std::{collections::VecDeque, mem, sync::Arc};

use regex::Regex;

use crate::text::{Fault, Passage, Segments, TableHeads, lines};

/// The lines that match, each with `around` lines on either side. Each line is a passage.
pub fn matching(
    name: Arc<str>,
    segments: Segments,
    pattern: Regex,
    around: usize,
) -> impl Iterator<Item = Result<Passage, Fault>> {
    let mut heads = TableHeads::new(&name);
    let mut before = VecDeque::new();
    let mut after = 0;
    lines::read_all(segments).flat_map(move |line| {
        let is_match = line
            .as_ref()
            .map_or(true, |line| pattern.is_match(&line.text));
        before.push_back(line.map(|line| {
            let text = line.text + "\n";
            Passage {
                head: heads.pass(&line.place, &text),
                ..Passage::new(name.clone(), line.place, text)
            }
        }));
        if is_match || after > 0 {
            after = if is_match { around } else { after - 1 };
            return mem::take(&mut before);
        }
        before.drain(..before.len().saturating_sub(around));
        VecDeque::new()
    })
}
