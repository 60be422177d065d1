//! What Word's styles say of a paragraph or a run. A style says all that the one it is based on
//! does.

use std::collections::HashMap;

use crate::{
    office::xml::Element,
    readers::{
        model::{Look, Shift},
        symbols::Font,
    },
};

/// It ends a circle of styles.
const LONGEST_CHAIN: usize = 32;

pub struct Styles<'a>(HashMap<&'a str, &'a Element>);

/// What a paragraph is.
#[derive(Clone, Default)]
pub struct Role {
    /// None unless it is a heading.
    pub heading_level: Option<u8>,
    pub list: Option<usize>,
    pub level: Option<usize>,
    /// The style that put it into its list.
    pub list_style: Option<String>,
    pub look: Look,
}

impl<'a> Styles<'a> {
    pub fn new(part: &'a Element) -> Self {
        Self(
            part.all("style")
                .filter_map(|style| Some((style.get("styleId")?, style)))
                .collect(),
        )
    }

    /// Of a paragraph with these properties, its style included.
    pub fn role(&self, properties: Option<&Element>) -> Role {
        let mut role = Role::default();
        for style in self.chain(properties.and_then(|properties| properties.value_of("pStyle"))) {
            // A style's id is in the writer's language, but the built-in names are always English.
            let name = style.value_of("name").unwrap_or_default().to_lowercase();
            if name == "title" {
                role.heading_level = Some(0);
            } else if let Some(level) = name.strip_prefix("heading ") {
                role.heading_level = Some(level.parse().unwrap_or(1));
            }
            role.take_in(style.child("pPr"), style.get("styleId"));
            role.look = with(role.look, style.child("rPr"));
        }
        role.take_in(properties, None);
        role
    }

    /// `base` is the look of the run's paragraph.
    pub fn look(&self, base: Look, properties: Option<&Element>) -> Look {
        let styles = self.chain(properties.and_then(|properties| properties.value_of("rStyle")));
        with(
            styles.fold(base, |look, style| with(look, style.child("rPr"))),
            properties,
        )
    }

    /// The style that all the others are based on comes first.
    fn chain(&self, id: Option<&str>) -> impl Iterator<Item = &'a Element> + use<'a> {
        let by_id = |id: Option<&str>| self.0.get(id?).copied();
        let chain = std::iter::successors(by_id(id), |style| by_id(style.value_of("basedOn")))
            .take(LONGEST_CHAIN);
        chain.collect::<Vec<_>>().into_iter().rev()
    }
}

impl Role {
    fn take_in(&mut self, properties: Option<&Element>, style: Option<&str>) {
        if let Some(level) = properties.and_then(|properties| properties.child("outlineLvl")) {
            self.heading_level = level
                .number::<u8>("val")
                .filter(|level| *level < 9)
                .map(|level| level + 1);
        }
        let Some(numbering) = properties.and_then(|properties| properties.child("numPr")) else {
            return;
        };
        let number = |name: &str| numbering.child(name)?.number("val");
        self.list = number("numId").or(self.list);
        if style.is_some() {
            self.level = None;
        }
        self.level = number("ilvl").or(self.level);
        self.list_style = style.map(str::to_owned).or(self.list_style.take());
    }
}

fn with(mut look: Look, properties: Option<&Element>) -> Look {
    let switch = |name: &str| Some(properties?.child(name)?.is_on());
    let strikes = [switch("strike"), switch("dstrike")];
    look.is_struck = strikes
        .into_iter()
        .flatten()
        .max()
        .unwrap_or(look.is_struck);
    look.is_hidden = switch("vanish").unwrap_or(look.is_hidden);
    look.shift = properties
        .and_then(|properties| properties.value_of("vertAlign"))
        .map_or(look.shift, Shift::named);
    look.font = properties
        .and_then(|properties| properties.child("rFonts")?.get("ascii"))
        .map_or(look.font, Font::named);
    look
}
