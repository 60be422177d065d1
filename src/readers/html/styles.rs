//! The little of CSS that changes what a page says: hidden, struck, raised and lowered text.

use cssparser::{ParseError, Parser, Token};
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
        let sheets = page
            .root_element()
            .descendent_elements()
            .filter(|element| element.value().name() == "style");
        let sheets: String = sheets.flat_map(|sheet| sheet.text()).collect();
        let mut rules = Vec::new();
        for (selector, declarations) in outermost_rules(&sheets) {
            let matters = ["line-through", "display", "vertical-align"]
                .iter()
                .any(|word| declarations.contains(word));
            if matters
                && rules.len() < MOST_RULES
                && let Ok(selector) = Selector::parse(selector)
            {
                rules.push((selector, declarations.to_owned()));
            }
        }
        Self(rules)
    }

    /// The look of `element`, which stands in text that has `look`.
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
        for declaration in rules
            .chain(element.attr("style"))
            .flat_map(|declarations| declarations.split(';'))
        {
            let declaration = declaration.to_ascii_lowercase();
            match declaration
                .split_once(':')
                .map(|(name, value)| (name.trim(), value.trim()))
            {
                Some(("display", value)) => look.is_hidden = value.starts_with("none"),
                Some(("visibility", value)) => look.is_hidden |= value.starts_with("hidden"),
                Some(("text-decoration" | "text-decoration-line", value)) => {
                    look.is_struck |= value.contains("line-through")
                }
                Some(("vertical-align", value @ ("super" | "sub"))) => {
                    look.shift = Shift::named(value)
                }
                Some(("font-family", value)) => look.font = Font::named(value),
                _ => {}
            }
        }
        look
    }
}

/// Each selector with its declarations. A rule inside `@media` holds only on some screens, and
/// fails as a selector.
fn outermost_rules(sheet: &str) -> Vec<(&str, &str)> {
    let mut rules = Vec::new();
    let mut parser = Parser::new(sheet);
    let mut start = parser.position();
    while let Ok(token) = parser.next() {
        match token {
            Token::CurlyBracketBlock => {
                let selector = parser.slice_from(start).trim_end_matches('{');
                if let Ok(declarations) = parser.parse_nested_block(rest_of_block) {
                    rules.push((selector, declarations));
                }
            }
            // These end a rule such as `@import`, and the HTML comment around an old style sheet.
            Token::Semicolon | Token::CDO | Token::CDC => {}
            _ => continue,
        }
        start = parser.position();
    }
    rules
}

fn rest_of_block<'a>(parser: &mut Parser<'a>) -> Result<&'a str, ParseError<()>> {
    let start = parser.position();
    while parser.next().is_ok() {}
    Ok(parser.slice_from(start))
}
