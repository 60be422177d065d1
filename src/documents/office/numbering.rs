//! Word stores no list numbers, only the rules for them. This counts them out, so that "clause 4.2" can be found.

use std::collections::HashMap;

use super::package::{Node, Package};
use crate::documents::Fault;

const LEVELS: usize = 9;

#[derive(Default)]
pub struct Numbering {
    /// The definition that each list uses.
    lists: HashMap<usize, usize>,
    definitions: HashMap<usize, [Level; LEVELS]>,
    /// The levels at which a list starts counting afresh, with their first numbers.
    restarts: HashMap<usize, Vec<(usize, usize)>>,
}

#[derive(Default)]
struct Level {
    /// Such as `decimal` or `lowerLetter`.
    style: String,
    /// Such as `%1.%2)`.
    pattern: String,
    start: usize,
    current: Option<usize>,
}

impl Numbering {
    pub fn read(package: &mut Package, part: &str) -> Result<Self, Fault> {
        let mut numbering = Self::default();
        let mut definition = 0;
        let mut list = 0;
        let mut level = 0;
        package.walk_if_present(part, &["Fallback"], |node| {
            let Node::Open(name, attributes) = node else { return Ok(()) };
            let current = &mut numbering.definitions.entry(definition).or_default()[level];
            match name {
                "abstractNum" => definition = attributes.number("abstractNumId").unwrap_or(0),
                "lvl" | "lvlOverride" => level = attributes.number("ilvl").unwrap_or(0).min(LEVELS - 1),
                "start" => current.start = attributes.number("val").unwrap_or(1),
                "numFmt" => current.style = attributes.get("val").unwrap_or_default(),
                "lvlText" => current.pattern = attributes.get("val").unwrap_or_default(),
                "num" => list = attributes.number("numId").unwrap_or(0),
                "abstractNumId" => {
                    definition = attributes.number("val").unwrap_or(0);
                    numbering.lists.insert(list, definition);
                }
                "startOverride" => {
                    numbering.restarts.entry(list).or_default().push((level, attributes.number("val").unwrap_or(1)))
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(numbering)
    }

    /// What stands before the next paragraph of a list, such as `4.2` or `-`.
    pub fn next_label(&mut self, list: usize, level: usize) -> Option<String> {
        let levels = self.definitions.get_mut(self.lists.get(&list)?)?;
        for (level, start) in self.restarts.remove(&list).unwrap_or_default() {
            levels[level].start = start;
            levels[level].current = None;
        }
        let own = levels.get_mut(level)?;
        own.current = Some(own.current.map_or(own.start, |number| number.saturating_add(1)));
        levels[level + 1..].iter_mut().for_each(|deeper| deeper.current = None);
        if levels[level].style == "bullet" {
            return Some("-".to_owned());
        }
        let fill =
            |label: String, (index, level): (usize, &Level)| label.replace(&format!("%{}", index + 1), &level.number());
        Some(levels.iter().enumerate().fold(levels[level].pattern.chars().take(80).collect(), fill))
    }
}

impl Level {
    fn number(&self) -> String {
        let number = self.current.unwrap_or(self.start);
        let written = match (self.style.as_str(), number) {
            ("none", _) => String::new(),
            ("lowerLetter" | "upperLetter", 1..=26) => char::from(b'a' + number as u8 - 1).to_string(),
            ("lowerRoman" | "upperRoman", 1..=39) => {
                "x".repeat(number / 10) + ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][number % 10]
            }
            _ => number.to_string(),
        };
        if self.style.starts_with("upper") { written.to_uppercase() } else { written }
    }
}
