//! A PowerPoint file: each slide's shapes, and then its speaker notes and comments.

use std::{collections::HashSet, sync::Arc};

use super::{
    drawing::{Drawing, led_by},
    model::Block,
    render::{HIDDEN, Renderer},
};
use crate::{
    base::limits,
    office::{
        package::{Package, Related},
        xml::Element,
    },
    text::{Fault, Place},
};

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let package = Package::open(
        bytes,
        "a PowerPoint file",
        limits::EXPANDED_BYTES,
        &out.heartbeat,
    )?;
    let main = package.main_part()?;
    let related = package.related(&main)?;
    // The files' names do not give the order of the slides. This list does.
    let presentation = package.tree(&main)?;
    if presentation.name != "presentation" {
        return Err(package.damaged());
    }
    let mut seen_layouts = HashSet::new();
    for (number, listed) in (1..).zip(
        presentation
            .child("sldIdLst")
            .into_iter()
            .flat_map(|list| list.all("sldId")),
    ) {
        let part = related
            .by_id(listed.get(":id"))
            .filter(|part| package.has(part));
        out.go_to(Place::Slide(number))?;
        match part.map(|part| slide(&package, part, &mut seen_layouts)) {
            Some(Ok(blocks)) => out.add_all(blocks)?,
            _ => out.add(Block::Unread("is damaged"))?,
        }
    }
    Ok(())
}

fn slide(
    package: &Package,
    part: &str,
    seen_layouts: &mut HashSet<String>,
) -> Result<Vec<Block>, Fault> {
    let tree = package.tree(part)?;
    if matches!(tree.get("show"), Some("0" | "false")) {
        return Ok(vec![Block::Unread(HIDDEN)]);
    }
    let related = package.related(part)?;
    let drawing = Drawing {
        package,
        related: &related,
    };
    let mut blocks = Vec::new();
    drawing.read(&tree, &mut blocks);
    let has_text = blocks
        .iter()
        .any(|block| !matches!(block, Block::Paragraph(text) if text.is_blank()));
    if !has_text && related.of_kind("image").next().is_some() {
        blocks.push(Block::Unread("has only pictures"));
    }

    blocks.extend(led_by(
        "On its layout: ",
        inherited(package, &tree, &related, seen_layouts)?,
    ));
    for (kind, lead) in [
        ("notesSlide", "Speaker notes: "),
        ("comments", "Comments: "),
    ] {
        for part in related.of_kind(kind) {
            let tree = package.tree(part)?;
            // An old comment is plain text.
            let mut more: Vec<_> = tree
                .find_all("text")
                .iter()
                .map(|text| Block::Paragraph(text.text().as_str().into()))
                .collect();
            drawing.read(&tree, &mut more);
            blocks.extend(led_by(lead, more));
        }
    }
    Ok(blocks)
}

/// The text that a slide shows from its layout and that layout's master, such as "Confidential".
/// It is given with the first slide that has it.
fn inherited(
    package: &Package,
    own: &Element,
    related: &Related,
    seen: &mut HashSet<String>,
) -> Result<Vec<Block>, Fault> {
    let mut blocks = Vec::new();
    let kind = if own.name == "sld" {
        "slideLayout"
    } else {
        "slideMaster"
    };
    let shows_shapes =
        own.name != "sldMaster" && !matches!(own.get("showMasterSp"), Some("0" | "false"));
    if let Some(part) = related
        .of_kind(kind)
        .find(|part| shows_shapes && seen.insert((*part).to_owned()))
    {
        let tree = package.tree(part).unwrap_or_default();
        let related = package.related(part)?;
        // A placeholder's text is only a prompt to the author.
        for shape in tree
            .find_all("sp")
            .into_iter()
            .filter(|shape| shape.find("ph").is_none())
        {
            Drawing {
                package,
                related: &related,
            }
            .read(shape, &mut blocks);
        }
        blocks.retain(|block| matches!(block, Block::Paragraph(text) if !text.is_blank()));
        if kind == "slideLayout" && tree.name == "sldLayout" {
            blocks.extend(inherited(package, &tree, &related, seen)?);
        }
    }
    Ok(blocks)
}
