//! The text that a reader could find in a Word file and that is not rewritten.

use std::collections::BTreeSet;

use crate::{
    contract::warning::Warning,
    office::{
        package::{Package, Related},
        xml::Element,
    },
    text::Fault,
};

const NAMING_PROPERTIES: [&str; 9] = [
    "title",
    "subject",
    "creator",
    "keywords",
    "description",
    "lastModifiedBy",
    "category",
    "Company",
    "Manager",
];

/// Warnings for the parts that hold text and are not rewritten.
pub fn in_package(package: &Package, related: &Related) -> Result<BTreeSet<Warning>, Fault> {
    let top = package.related("")?;
    let mut notes = BTreeSet::new();
    for part in related.of_kind("comments") {
        notes.extend(
            package
                .tree(part)?
                .find("comment")
                .map(|_| Warning::Comments),
        );
    }
    for part in top
        .of_kind("core-properties")
        .chain(top.of_kind("extended-properties"))
    {
        let properties = package.tree(part)?;
        let mut naming = properties
            .children()
            .filter(|property| NAMING_PROPERTIES.contains(&property.name.as_str()));
        if naming.any(|property| !property.text().trim().is_empty()) {
            notes.insert(Warning::Properties);
        }
    }
    for part in top
        .of_kind("custom-properties")
        .chain(related.of_kind("customXml"))
    {
        if !package.tree(part)?.text().trim().is_empty() {
            notes.insert(Warning::Properties);
        }
    }
    for part in related.of_kind("settings") {
        notes.extend(
            package
                .tree(part)?
                .find("docVar")
                .map(|_| Warning::Properties),
        );
    }
    for part in related.of_kind("glossaryDocument") {
        notes.extend(package.tree(part)?.find("t").map(|_| Warning::Objects));
    }
    notes.extend(top.of_kind("thumbnail").map(|_| Warning::Pictures));
    Ok(notes)
}

/// Adds warnings for what `element` holds that is not rewritten.
pub fn in_part(element: &Element, xml: &str, notes: &mut BTreeSet<Warning>) {
    let is_page_number = || {
        ["PAGE", "NUMPAGES"].contains(&element.text().split_whitespace().next().unwrap_or("PAGE"))
    };
    notes.extend(match element.name.as_str() {
        "textpath" => Some(Warning::TextBoxes),
        "delText" | "moveFrom" => Some(Warning::Deletions),
        "blip" | "imagedata" => Some(Warning::Pictures),
        "docPr" if element.opening_tag(xml).contains("descr=") => Some(Warning::Pictures),
        "chart" | "relIds" | "oMath" | "object" | "altChunk" | "ruby" => Some(Warning::Objects),
        "instrText" if !is_page_number() => Some(Warning::Fields),
        "fldSimple" if !element.opening_tag(xml).contains("PAGE") => Some(Warning::Fields),
        "hyperlink" if element.opening_tag(xml).contains(":id=") => Some(Warning::Fields),
        "ins" | "del" | "moveTo" | "rPrChange" | "pPrChange" | "dataBinding" => {
            Some(Warning::Properties)
        }
        _ => None,
    });
    for child in element.children() {
        in_part(child, xml, notes);
    }
}
