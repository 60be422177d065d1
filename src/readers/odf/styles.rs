//! OpenDocument's styles: the look of text, what is hidden, and the numbers of lists.

use std::collections::HashMap;

use crate::{
    office::xml::Element,
    readers::{
        labels::Numerals,
        model::{Look, Shift},
        symbols::Font,
    },
};

/// It ends a circle of styles.
const LONGEST_CHAIN: usize = 32;
/// Under this name the numbering of headings is kept among the lists.
pub const OUTLINE: &str = "";

#[derive(Default)]
pub struct Styles {
    styles: HashMap<String, Element>,
    lists: HashMap<String, Element>,
}

impl Styles {
    /// Takes the styles in a group of them.
    pub fn add(&mut self, group: Element) {
        for style in group.into_children() {
            let name = style.get("name").unwrap_or_default().to_owned();
            match style.name.as_str() {
                "style" => self.styles.insert(name, style),
                "list-style" => self.lists.insert(name, style),
                "outline-style" => self.lists.insert(OUTLINE.to_owned(), style),
                _ => None,
            };
        }
    }

    /// Of `element`, which stands in text that has the look `base`.
    pub fn look(&self, base: Look, element: &Element) -> Look {
        let property = |name: &str| {
            self.chain(element)
                .find_map(|style| style.child("text-properties")?.get(name))
        };
        Look {
            shift: property("text-position").map_or(base.shift, shift_of),
            is_struck: property("text-line-through-style")
                .map_or(base.is_struck, |line| line != "none"),
            is_hidden: property("display").map_or(base.is_hidden, |display| display == "none"),
            font: property("font-name")
                .or(property("font-family"))
                .map_or(base.font, Font::named),
        }
    }

    /// For a sheet or a slide.
    pub fn is_hidden(&self, element: &Element) -> bool {
        let hides = |properties: &Element| {
            properties.get("display") == Some("false")
                || properties.get("visibility") == Some("hidden")
        };
        self.chain(element).flat_map(Element::children).any(hides)
    }

    /// The list style that a paragraph's own style names.
    pub fn list_of(&self, paragraph: &Element) -> Option<&str> {
        self.chain(paragraph)
            .find_map(|style| style.get("list-style-name"))
    }

    /// Counts one more item at the last of `counts`, and gives what stands before it. None for a
    /// bullet.
    pub fn next_label(
        &self,
        list: &str,
        counts: &mut [Option<usize>],
        start: Option<usize>,
    ) -> Option<String> {
        let level = |index: usize| {
            self.lists
                .get(list)?
                .children()
                .find(|level| level.number("level") == Some(index + 1))
        };
        let first = |index: usize| {
            level(index)
                .and_then(|level| level.number("start-value"))
                .unwrap_or(1)
        };
        let index = counts.len().checked_sub(1)?;
        counts[index] = start
            .or(counts[index].map(|last| last.saturating_add(1)))
            .or(Some(first(index)));

        let own = level(index).filter(|level| level.get("num-format").is_some())?;
        let number = |index: usize| {
            Some(
                Numerals::starting_with(level(index)?.get("num-format")?)
                    .write(counts[index].unwrap_or(first(index))),
            )
        };
        let shown = counts
            .len()
            .saturating_sub(own.number("display-levels").unwrap_or(1))
            ..counts.len();
        let numbers: Vec<String> = shown
            .filter_map(number)
            .filter(|number| !number.is_empty())
            .collect();
        Some(
            [
                own.get("num-prefix").unwrap_or_default(),
                &numbers.join("."),
                own.get("num-suffix").unwrap_or_default(),
            ]
            .concat(),
        )
    }

    /// The element's own style comes first.
    fn chain(&self, element: &Element) -> impl Iterator<Item = &Element> {
        let named = |name: Option<&str>| self.styles.get(name?);
        std::iter::successors(named(element.get("style-name")), move |style| {
            named(style.get("parent-style-name"))
        })
        .take(LONGEST_CHAIN)
    }
}

/// `position` starts with a word such as `super`, or with a share of the line's height.
fn shift_of(position: &str) -> Shift {
    let share = position.split(['%', ' ']).next().unwrap_or_default();
    match share.parse::<f64>() {
        Ok(share) if share > 0.0 => Shift::Raised,
        Ok(share) if share < 0.0 => Shift::Lowered,
        _ => Shift::named(position),
    }
}
