//! Takes the running headers and the page numbers out of a document's pages.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use super::units::key_of;
use crate::text::Place;

/// How many lines at the top and at the bottom of a page may be running.
const EDGE_LINES: usize = 3;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("a valid pattern"));
static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^[-–—\[( ]*(?:(?:page|seite|página|pagina|p\.) *)?([0-9]{1,5})(?: *(?:/|of|von|de|sur|di) *[0-9]+)?[-–—\]) ]*$").expect("a valid pattern")
});

/// Blanks those lines in each text that is a page, and gives their keys.
pub fn remove_running_lines(texts: &mut [(Place, String)]) -> HashSet<String> {
    let mut counts = HashMap::<String, usize>::new();
    let mut pages = 0;
    for (place, text) in &*texts {
        let Place::Page(page) = place else { continue };
        pages += 1;
        let lines: Vec<&str> = text.lines().collect();
        let edges = [from_edge(&lines, false), from_edge(&lines, true)].concat();
        for pattern in edges
            .into_iter()
            .map(|index| pattern_of(lines[index], *page))
            .collect::<HashSet<_>>()
        {
            *counts.entry(pattern).or_default() += 1;
        }
    }
    // A book has one header on its left pages, and another on its right ones.
    let least = (2 * pages / 5).max(2);
    let mut running = HashSet::new();
    for (place, text) in texts {
        let Place::Page(page) = *place else { continue };
        let mut lines: Vec<&str> = text.lines().collect();
        let is_running = |line: &str| {
            let pattern = pattern_of(line, page);
            pattern == PAGE_NUMBER_AT_ITS_PAGE
                || counts.get(&pattern).is_some_and(|count| *count >= least)
        };
        for is_bottom in [false, true] {
            // A line that a line of the body parts from the edge is of the body too.
            let edge: Vec<usize> = from_edge(&lines, is_bottom)
                .into_iter()
                .take_while(|index| is_running(lines[*index]))
                .collect();
            for index in edge {
                running.insert(key_of(std::mem::take(&mut lines[index])));
            }
        }
        *text = lines.join("\n");
    }
    running
}

/// The indexes of the outermost lines that are not blank.
fn from_edge(lines: &[&str], is_bottom: bool) -> Vec<usize> {
    let filled = (0..lines.len()).filter(|index| !lines[*index].trim().is_empty());
    if is_bottom {
        filled.rev().take(EDGE_LINES).collect()
    } else {
        filled.take(EDGE_LINES).collect()
    }
}

const PAGE_NUMBER_AT_ITS_PAGE: &str = "#0";

/// The same for a line on each page, though it has the page's number. Printed numbers may start
/// later than the file's.
fn pattern_of(line: &str, page: u64) -> String {
    if let Some(printed) = PAGE_NUMBER
        .captures(line)
        .and_then(|found| found[1].parse::<i64>().ok())
    {
        return format!("#{}", printed - page as i64);
    }
    let own = page.to_string();
    match NUMBER
        .find_iter(line)
        .filter(|number| number.as_str() == own)
        .last()
    {
        Some(number) => [&line[..number.start()], "#", &line[number.end()..]].concat(),
        None => line.to_owned(),
    }
}
