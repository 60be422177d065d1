//! The text that someone could find in a Word file and that is not rewritten. Whoever redacts a file must hear of it.

use std::collections::BTreeSet;

use crate::{
    editors::{COMMENTS, DELETIONS, FIELDS, Note, OBJECTS, PICTURES, PROPERTIES, TEXT_BOXES},
    office::{
        package::{Package, Related},
        xml::Element,
    },
    text::Fault,
};

const NAMING_PROPERTIES: [&str; 9] =
    ["title", "subject", "creator", "keywords", "description", "lastModifiedBy", "category", "Company", "Manager"];

pub fn in_package(package: &Package, related: &Related) -> Result<BTreeSet<Note>, Fault> {
    let top = package.related("")?;
    let mut notes = BTreeSet::new();
    for part in related.of_kind("comments") {
        notes.extend(package.tree(part)?.find("comment").map(|_| COMMENTS));
    }
    for part in top.of_kind("core-properties").chain(top.of_kind("extended-properties")) {
        let properties = package.tree(part)?;
        let mut naming = properties.children().filter(|property| NAMING_PROPERTIES.contains(&property.name.as_str()));
        notes.extend(naming.any(|property| !property.text().trim().is_empty()).then_some(PROPERTIES));
    }
    for part in top.of_kind("custom-properties").chain(related.of_kind("customXml")) {
        notes.extend((!package.tree(part)?.text().trim().is_empty()).then_some(PROPERTIES));
    }
    for part in related.of_kind("settings") {
        notes.extend(package.tree(part)?.find("docVar").map(|_| PROPERTIES));
    }
    for part in related.of_kind("glossaryDocument") {
        notes.extend(package.tree(part)?.find("t").map(|_| OBJECTS));
    }
    notes.extend(top.of_kind("thumbnail").map(|_| PICTURES));
    Ok(notes)
}

pub fn in_part(element: &Element, xml: &str, notes: &mut BTreeSet<Note>) {
    let is_page_number = || ["PAGE", "NUMPAGES"].contains(&element.text().split_whitespace().next().unwrap_or("PAGE"));
    notes.extend(match element.name.as_str() {
        "txbxContent" | "textpath" => Some(TEXT_BOXES),
        "delText" | "moveFrom" => Some(DELETIONS),
        "blip" | "imagedata" => Some(PICTURES),
        "docPr" if element.opening_tag(xml).contains("descr=") => Some(PICTURES),
        "chart" | "relIds" | "oMath" | "object" | "altChunk" | "ruby" => Some(OBJECTS),
        "instrText" if !is_page_number() => Some(FIELDS),
        "fldSimple" if !element.opening_tag(xml).contains("PAGE") => Some(FIELDS),
        "hyperlink" if element.opening_tag(xml).contains(":id=") => Some(FIELDS),
        "ins" | "del" | "moveTo" | "rPrChange" | "pPrChange" | "dataBinding" => Some(PROPERTIES),
        _ => None,
    });
    element.children().for_each(|child| in_part(child, xml, notes));
}
