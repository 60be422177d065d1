//! Word: the paragraphs of the body, the headers, the footers, the notes and their text boxes.

mod direction;
mod left_out;
mod paragraph;

use paragraph::{Fields, Paragraph};

use super::{Found, Rewritten, piece, runs};
use crate::{
    editors::Prose,
    office::{package::Package, xml::Element},
    text::{Fault, words},
};

/// The parts that have paragraphs beside the body, and how a place in one is named.
const OTHER_PARTS: [(&str, &str); 4] = [
    ("header", "a header's "),
    ("footer", "a footer's "),
    ("footnotes", "the footnotes' "),
    ("endnotes", "the endnotes' "),
];
/// The elements that are read whole.
const UNITS: [&str; 4] = ["p", "background", "drawing", "pict"];

pub fn read(package: &Package, found: &mut Found) -> Result<(), Fault> {
    let main = package.main_part()?;
    let related = package.related(&main)?;
    found.notes = left_out::in_package(package, &related)?;
    if read_part(package, &main, "", found)? != "document" {
        return Err(package.damaged());
    }
    for (kind, place) in OTHER_PARTS {
        for name in related.of_kind(kind) {
            read_part(package, name, place, found)?;
        }
    }
    Ok(())
}

/// It gives the name of the part's root element.
fn read_part(
    package: &Package,
    name: &str,
    place: &str,
    found: &mut Found,
) -> Result<String, Fault> {
    let mut root = None;
    let mut fields = Fields::default();
    let mut paragraphs = 0;
    found.read_part(package, name, &UNITS, |found, element, xml| {
        root.get_or_insert_with(|| element.name.clone());
        left_out::in_part(element, xml, &mut found.notes);
        if element.name == "p" {
            paragraphs += 1;
            let place = format!("{place}paragraph {paragraphs}");
            found.add(element, pieces_in(element, xml, &place, &mut fields));
        }
    })?;
    Ok(root.unwrap_or_default())
}

/// A paragraph's own piece, and then those of its text boxes.
fn pieces_in(
    element: &Element,
    xml: &str,
    place: &str,
    fields: &mut Fields,
) -> Vec<(Prose, super::Paragraph)> {
    let content = Paragraph::read(xml, element, fields);
    let own = content.and_then(|content| piece(element, xml, content, place.to_owned(), write));
    let mut pieces = Vec::from_iter(own);
    for text_box in element.find_all("txbxContent") {
        let mut fields = Fields::default();
        for inner in text_box.find_all("p") {
            for (prose, paragraph) in pieces_in(inner, xml, place, &mut fields) {
                pieces.push((
                    Prose {
                        is_aside: true,
                        ..prose
                    },
                    paragraph,
                ));
            }
        }
    }
    pieces
}

fn write(paragraph: &Rewritten) -> String {
    let w = paragraph.prefix;
    let runs = runs::write(paragraph.spans, |properties, text| {
        let properties = match paragraph.is_leftward {
            Some(is_leftward) => {
                // A run of Latin words in a leftward paragraph keeps its own direction.
                let is_latin =
                    text.contains(char::is_alphabetic) && !text.contains(words::is_leftward);
                direction::of_run(properties, w, is_leftward && !is_latin)
            }
            None => properties.to_owned(),
        };
        format!("<{w}r>{properties}<{w}t xml:space=\"preserve\">{text}</{w}t></{w}r>")
    });
    let properties = match paragraph.is_leftward {
        Some(is_leftward) => direction::of_paragraph(paragraph.properties, w, is_leftward),
        None => paragraph.properties.to_owned(),
    };
    [paragraph.opening_tag, &properties, &runs, paragraph.end].concat()
}
