//! Excel: the text cells, text boxes and titles of charts. A text that the workbook computes with
//! stays.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::{Found, Rewritten, Runs, piece, runs, runs::Item, slides};
use crate::{
    contract::warning::Warning,
    editors::prose::with_kept_lines,
    office::{package::Package, xml::Element},
    text::Fault,
};

const FORMULAS: [&str; 6] = [
    "f",
    "formula",
    "formula1",
    "formula2",
    "definedName",
    "calculatedColumnFormula",
];
/// The elements that repeat a cell's text, each with the attribute that holds it.
const REFERENCES: [(&str, &str); 6] = [
    ("tableColumn", "name"),
    ("tableColumn", "totalsRowLabel"),
    ("filter", "val"),
    ("customFilter", "val"),
    ("cacheField", "name"),
    ("s", "v"),
];
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""((?:[^"]|"")*)""#).expect("a valid pattern"));

/// The texts that formulas, tables and filters rely on, in lower case.
#[derive(Default)]
struct Compared {
    whole: HashSet<String>,
    /// Those that are searched for inside a cell.
    parts: HashSet<String>,
}

pub fn read(package: &Package, found: &mut Found) -> Result<(), Fault> {
    let main = package.main_part()?;
    if package.tree(&main)?.name != "workbook" {
        return Err(package.damaged());
    }
    let mut compared = Compared::default();
    let computing = package.reached_from(&main, &["worksheet", "table", "pivotCacheDefinition"])?;
    for name in computing.iter().chain([&main]) {
        package.walk(
            name,
            |name| FORMULAS.contains(&name),
            |element| {
                compared.add(&element);
                Ok(())
            },
        )?;
    }
    let with_cells = package.reached_from(&main, &["worksheet", "sharedStrings"])?;
    for name in &with_cells {
        if package.related(name)?.of_kind("comments").next().is_some() {
            found.notes.insert(Warning::Comments);
        }
        read_cells(package, name, &compared, found)?;
    }
    for name in package.reached_from(&main, &["worksheet", "chartsheet", "drawing", "chart"])? {
        if !with_cells.contains(&name) {
            slides::read_part(package, &name, found)?;
        }
    }
    Ok(())
}

fn read_cells(
    package: &Package,
    name: &str,
    compared: &Compared,
    found: &mut Found,
) -> Result<(), Fault> {
    let mut texts = 0;
    found.read_part(package, name, &["si", "is"], |found, element, xml| {
        if !["si", "is"].contains(&element.name.as_str()) {
            return;
        }
        texts += 1;
        let Some((text, content)) = content(element, xml) else {
            return;
        };
        if compared.has(&text) {
            found.notes.insert(Warning::Compared);
        } else {
            found.add(
                element,
                piece(element, xml, content, format!("text {texts}"), write),
            );
        }
    })
}

/// A cell's text, and the bytes and the spans of its runs. Its phonetic guides belong to the old
/// words, so they lie within those bytes and are dropped.
fn content(cell: &Element, xml: &str) -> Option<(String, Runs)> {
    let children: Vec<&Element> = cell
        .children()
        .filter(|child| child.name != "phoneticPr")
        .collect();
    let bytes = children.first()?.bytes.start..children.last()?.bytes.end;
    let mut whole = String::new();
    let mut items = Vec::new();
    for child in children.into_iter().filter(|child| child.name != "rPh") {
        let text = child
            .child("t")
            .unwrap_or(child)
            .text()
            .replace("_x000D_", "")
            .replace('\r', "");
        let properties = child
            .child("rPr")
            .map_or("", |properties| properties.raw(xml));
        whole += &text;
        items.push(Item::Text {
            text,
            properties,
            look: properties.to_owned(),
        });
    }
    Some((whole, (bytes, with_kept_lines(runs::spans(items)))))
}

fn write(cell: &Rewritten) -> String {
    let x = cell.prefix;
    let text = |text: &str| format!("<{x}t xml:space=\"preserve\">{text}</{x}t>");
    let is_rich = !runs::write(cell.spans, |properties, _| properties.to_owned()).is_empty();
    let content = if is_rich {
        runs::write(cell.spans, |properties, words| {
            format!("<{x}r>{properties}{}</{x}r>", text(words))
        })
    } else {
        text(&runs::write(cell.spans, |_, words| words.to_owned()))
    };
    [cell.opening_tag, &content, cell.end].concat()
}

impl Compared {
    fn add(&mut self, element: &Element) {
        for (name, attribute) in REFERENCES {
            if element.name == name
                && let Some(text) = element.get(attribute)
            {
                self.add_text(&text.replace("_x000a_", "\n"), false);
            }
        }
        let formula = element.text();
        let searches = ["SEARCH(", "FIND(", "LEFT(", "RIGHT("]
            .iter()
            .any(|function| formula.contains(function));
        for literal in LITERAL.captures_iter(&formula) {
            let text = literal[1].replace("\"\"", "\"");
            self.add_text(text.trim_start_matches(['<', '>', '=']), searches);
            // A list of allowed values is one text with commas.
            if element.name == "formula1" {
                for choice in text.split(',') {
                    self.add_text(choice, false);
                }
            }
        }
    }

    fn add_text(&mut self, text: &str, is_searched: bool) {
        let text = text.trim().to_lowercase();
        if is_searched || text.contains(['*', '?']) {
            let longest = text.split(['*', '?']).max_by_key(|part| part.len());
            self.parts.extend(
                longest
                    .filter(|part| part.contains(char::is_alphabetic))
                    .map(str::to_owned),
            );
        }
        self.whole.insert(text);
    }

    fn has(&self, text: &str) -> bool {
        let text = text.trim().to_lowercase();
        !text.is_empty()
            && (self.whole.contains(&text) || self.parts.iter().any(|part| text.contains(part)))
    }
}
