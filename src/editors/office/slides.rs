//! PowerPoint: the paragraphs of slides, notes, diagrams and charts. A workbook's text boxes and
//! charts have the same markup.

use std::sync::LazyLock;

use regex::Regex;

use super::{Found, Rewritten, Runs, piece, runs, runs::Item};
use crate::{
    contract::warning::Warning,
    editors::Role,
    office::{package::Package, xml::Element},
    text::Fault,
};

const PARTS: [&str; 5] = [
    "slide",
    "notesSlide",
    "chart",
    "diagramData",
    "diagramDrawing",
];
/// The attributes of a run that make no difference to a reader.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\s(?:lang|altLang|dirty|err|noProof|smtClean)="[^"]*""#).expect("a valid pattern")
});
static DIRECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\srtl="[^"]*""#).expect("a valid pattern"));

pub fn read(package: &Package, found: &mut Found) -> Result<(), Fault> {
    let main = package.main_part()?;
    if package.tree(&main)?.name != "presentation" {
        return Err(package.damaged());
    }
    for name in package.reached_from(&main, &PARTS)? {
        read_part(package, &name, found)?;
    }
    Ok(())
}

/// Adds the paragraphs of one part.
pub fn read_part(package: &Package, name: &str, found: &mut Found) -> Result<(), Fault> {
    let place = name
        .rsplit('/')
        .next()
        .unwrap_or(name)
        .trim_end_matches(".xml");
    let related = package.related(name)?;
    if related.of_kind("comments").next().is_some() {
        found.notes.insert(Warning::Comments);
    }
    found.read_part(package, name, &["p"], |found, element, xml| {
        match element.name.as_str() {
            "p" => {
                let content = content(element, xml);
                found.add(
                    element,
                    content
                        .and_then(|content| piece(element, xml, content, place.to_owned(), write)),
                );
            }
            "blip" => drop(found.notes.insert(Warning::Pictures)),
            "strCache" | "oleObj" => drop(found.notes.insert(Warning::Objects)),
            _ => {}
        }
    })
}

/// The bytes of a paragraph's runs, and their spans.
fn content(paragraph: &Element, xml: &str) -> Option<Runs> {
    let children: Vec<&Element> = paragraph
        .children()
        .filter(|child| !child.name.ends_with("Pr"))
        .collect();
    let bytes = children.first()?.bytes.start..children.last()?.bytes.end;
    let mut items = Vec::new();
    for child in children {
        let raw = child.raw(xml).to_owned();
        items.push(match (child.name.as_str(), child.child("t")) {
            ("r", Some(text)) => {
                let properties = child
                    .child("rPr")
                    .map_or("", |properties| properties.raw(xml));
                let look = UNSEEN.replace_all(properties, "");
                let is_plain = !look.contains('=');
                let look = if is_plain {
                    String::new()
                } else {
                    look.into_owned()
                };
                Item::Text {
                    text: text.text().replace(['\n', '\r'], " "),
                    properties,
                    look,
                }
            }
            ("fld", _) => Item::Markup {
                role: Role::Word,
                raw,
            },
            _ => Item::Markup {
                role: Role::Anchor,
                raw,
            },
        });
    }
    Some((bytes, runs::spans(items)))
}

fn write(paragraph: &Rewritten) -> String {
    let a = paragraph.prefix;
    let runs = runs::write(paragraph.spans, |properties, text| {
        format!("<{a}r>{properties}<{a}t>{text}</{a}t></{a}r>")
    });
    let mut properties = paragraph.properties.to_owned();
    if let Some(is_leftward) = paragraph.is_leftward {
        let tag = format!("<{a}pPr");
        if !properties.contains(&tag) {
            properties = format!("{tag}/>");
        }
        let directed = format!("{tag} rtl=\"{}\"", u8::from(is_leftward));
        properties = DIRECTION
            .replace(&properties, "")
            .replacen(&tag, &directed, 1);
    }
    [paragraph.opening_tag, &properties, &runs, paragraph.end].concat()
}
