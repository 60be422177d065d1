//! The little of CSS that changes what a page says: hidden, struck, raised and lowered text.

use scraper::{ElementRef, Html, Selector};

use crate::readers::{
    model::{Look, Shift},
    symbols::Font,
};

const MOST_RULES: usize = 500;

/// The page's own rules that say something of these, in order.
pub struct Styles(Vec<(Selector, String)>);

impl Styles {
    pub fn new(page: &Html) -> Self {
        let sheets = page.root_element().descendent_elements().filter(|element| element.value().name() == "style");
        let sheets: String = sheets.flat_map(|sheet| sheet.text()).collect();
        let rule = |(selector, declarations): (&str, &str)| {
            let matters = ["line-through", "display", "vertical-align"].iter().any(|word| declarations.contains(word));
            Some((
                Selector::parse(
                    selector.rsplit("*/").next().filter(|_| matters)?.trim_start_matches(['<', '!', '-', ' ', '\n']),
                )
                .ok()?,
                declarations.to_owned(),
            ))
        };
        Self(outermost_rules(&sheets).filter_map(rule).take(MOST_RULES).collect())
    }

    pub fn look(&self, mut look: Look, element: ElementRef) -> Look {
        match element.value().name() {
            "s" | "strike" | "del" => look.is_struck = true,
            name @ ("sup" | "sub") => look.shift = Shift::named(name),
            "font" => look.font = element.attr("face").map_or(look.font, Font::named),
            _ => {}
        }
        look.is_hidden = element.attr("hidden").is_some();
        let rules = self
            .0
            .iter()
            .filter(|(selector, _)| selector.matches(&element))
            .map(|(_, declarations)| declarations.as_str());
        for declaration in rules.chain(element.attr("style")).flat_map(|declarations| declarations.split(';')) {
            let declaration = declaration.to_ascii_lowercase();
            match declaration.split_once(':').map(|(name, value)| (name.trim(), value.trim())) {
                Some(("display", value)) => look.is_hidden = value.starts_with("none"),
                Some(("visibility", value)) => look.is_hidden |= value.starts_with("hidden"),
                Some(("text-decoration" | "text-decoration-line", value)) => {
                    look.is_struck |= value.contains("line-through")
                }
                Some(("vertical-align", value @ ("super" | "sub"))) => look.shift = Shift::named(value),
                Some(("font-family", value)) => look.font = Font::named(value),
                _ => {}
            }
        }
        look
    }
}

/// Each selector with its declarations. A rule inside `@media` holds only on some screens, and fails as a selector.
fn outermost_rules(sheet: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut depth = 0_usize;
    let ends_rule = move |character: char| {
        depth = (depth + usize::from(character == '{')).saturating_sub(usize::from(character == '}'));
        character == '}' && depth == 0
    };
    sheet.split(ends_rule).filter_map(|rule| rule.split_once('{'))
}
