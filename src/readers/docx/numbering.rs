//! Word stores no list numbers, only the rules for them. This counts them out, so that "clause 4.2"
//! can be found.

use std::collections::HashMap;

use super::styles::Role;
use crate::{office::xml::Element, readers::labels::Numerals};

const LEVELS: usize = 9;
const LONGEST_LABEL: usize = 80;

pub struct Numbering {
    lists: HashMap<usize, List>,
    /// The last number at each level. Lists with one definition count on from each other.
    counts: HashMap<usize, [Option<usize>; LEVELS]>,
}

struct List {
    definition: usize,
    levels: [Level; LEVELS],
}

#[derive(Default)]
struct Level {
    numerals: Numerals,
    is_bullet: bool,
    /// Such as `%1.%2)`.
    pattern: String,
    start: usize,
    /// The list's first paragraph at this level starts counting afresh.
    restarts: bool,
    /// Only a paragraph at a level below this number starts it again. By default any outer one
    /// does.
    restarted_by: Option<usize>,
    /// It shows the outer levels' numbers in digits, as in "1.1" under "Article I".
    is_legal: bool,
    style: Option<String>,
}

impl Numbering {
    pub fn new(part: &Element) -> Self {
        let definitions: HashMap<usize, &Element> = part
            .all("abstractNum")
            .filter_map(|found| Some((found.number("abstractNumId")?, found)))
            .collect();
        Self {
            lists: part
                .all("num")
                .filter_map(|listed| list(part, &definitions, listed))
                .collect(),
            counts: HashMap::new(),
        }
    }

    /// What stands before the next paragraph of a list, such as `4.2` or `-`.
    pub fn next_label(&mut self, role: &Role) -> Option<String> {
        let List { definition, levels } = self.lists.get_mut(&role.list?)?;
        let of_style = || {
            levels
                .iter()
                .position(|level| level.style.is_some() && level.style == role.list_style)
        };
        let index = role.level.or_else(of_style).unwrap_or(0).min(LEVELS - 1);
        let counts = self.counts.entry(*definition).or_default();
        for (other, (count, level)) in counts.iter_mut().zip(levels.iter_mut()).enumerate() {
            let restarts = other <= index && std::mem::take(&mut level.restarts);
            let last = if restarts { None } else { *count };
            *count = match other.cmp(&index) {
                std::cmp::Ordering::Less => last.or(Some(level.start)),
                std::cmp::Ordering::Equal => {
                    Some(last.map_or(level.start, |number| number.saturating_add(1)))
                }
                std::cmp::Ordering::Greater
                    if level.restarted_by.is_some_and(|outer| index >= outer) =>
                {
                    last
                }
                std::cmp::Ordering::Greater => None,
            };
        }

        let own = &levels[index];
        if own.is_bullet {
            return Some("-".to_owned());
        }
        let mut label: String = own.pattern.chars().take(LONGEST_LABEL).collect();
        for (other, level) in levels.iter().enumerate() {
            let numerals = if own.is_legal && level.numerals != Numerals::Padded {
                Numerals::Arabic
            } else {
                level.numerals
            };
            let number = numerals.write(counts[other].unwrap_or(level.start));
            label = label.replace(&format!("%{}", other + 1), &number);
        }
        Some(label)
    }
}

impl Level {
    /// A list may override a level of its definition, or only that level's first number.
    fn new(definition: &Element, list: &Element, index: usize) -> Self {
        let is_own = |level: &&Element| level.number("ilvl") == Some(index);
        let overriding = list.all("lvlOverride").find(is_own);
        let Some(level) = overriding
            .and_then(|found| found.child("lvl"))
            .or_else(|| definition.all("lvl").find(is_own))
        else {
            return Self::default();
        };
        let restart = overriding.and_then(|found| found.child("startOverride")?.number("val"));
        let format = level
            .find("Fallback")
            .unwrap_or(level)
            .value_of("numFmt")
            .unwrap_or_default();
        Self {
            numerals: numerals(format),
            is_bullet: format == "bullet",
            pattern: level.value_of("lvlText").unwrap_or_default().to_owned(),
            start: restart
                .or_else(|| level.child("start")?.number("val"))
                .unwrap_or(0),
            restarts: restart.is_some(),
            restarted_by: level
                .child("lvlRestart")
                .and_then(|outer| outer.number("val")),
            is_legal: level.child("isLgl").is_some_and(Element::is_on),
            style: level.value_of("pStyle").map(str::to_owned),
        }
    }
}

fn numerals(format: &str) -> Numerals {
    let is_upper = format.starts_with("upper");
    match format {
        "none" => Numerals::None,
        "lowerLetter" | "upperLetter" => Numerals::Letters { is_upper },
        "lowerRoman" | "upperRoman" => Numerals::Roman { is_upper },
        "decimalZero" => Numerals::Padded,
        "ordinal" => Numerals::Ordinal,
        _ if format.starts_with("decimalEnclosedCircle") => Numerals::Circled,
        _ if ["chineseCounting", "japaneseCounting", "taiwaneseCounting"]
            .iter()
            .any(|name| format.starts_with(name)) =>
        {
            Numerals::Chinese
        }
        _ => Numerals::Arabic,
    }
}

/// One of the `part`'s lists, with its number.
fn list(
    part: &Element,
    definitions: &HashMap<usize, &Element>,
    listed: &Element,
) -> Option<(usize, List)> {
    let named = *definitions.get(&listed.child("abstractNumId")?.number("val")?)?;
    // A definition may only point to the one that a list style has.
    let linked = named.value_of("numStyleLink").and_then(|style| {
        part.all("abstractNum")
            .find(|other| other.value_of("styleLink") == Some(style))
    });
    let definition = linked.unwrap_or(named);
    let levels = std::array::from_fn(|index| Level::new(definition, listed, index));
    Some((
        listed.number("numId")?,
        List {
            definition: definition.number("abstractNumId")?,
            levels,
        },
    ))
}
