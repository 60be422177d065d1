//! A PowerPoint file: each slide's shapes, and then its speaker notes and comments.

use std::sync::Arc;

use super::{
    drawing::{Drawing, led_by},
    package::Package,
};
use crate::{
    base::limits,
    documents::{
        Fault, Place,
        model::Block,
        render::{HIDDEN, Renderer},
    },
};

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let package = Package::open(bytes, "a PowerPoint file", limits::EXPANDED_BYTES, &out.pulse)?;
    let main = package.main_part()?;
    let related = package.related(&main)?;
    // The files' names do not give the order of the slides. This list does.
    let presentation = package.tree(&main)?;
    if presentation.name != "presentation" {
        return Err(package.damaged());
    }
    for (number, listed) in (1..).zip(presentation.child("sldIdLst").into_iter().flat_map(|list| list.all("sldId"))) {
        let part = related.by_id(listed.get(":id")).filter(|part| package.has(part));
        out.go_to(Place::Slide(number))?;
        match part.map(|part| slide(&package, part)) {
            Some(Ok(blocks)) => out.add_all(blocks)?,
            _ => out.add(Block::Unread("is damaged"))?,
        }
    }
    Ok(())
}

fn slide(package: &Package, part: &str) -> Result<Vec<Block>, Fault> {
    let tree = package.tree(part)?;
    if matches!(tree.get("show"), Some("0" | "false")) {
        return Ok(vec![Block::Unread(HIDDEN)]);
    }
    let related = package.related(part)?;
    let drawing = Drawing { package, related: &related };
    let mut blocks = Vec::new();
    drawing.read(&tree, &mut blocks);
    let has_text = blocks.iter().any(|block| !matches!(block, Block::Paragraph(text) if text.is_blank()));
    if !has_text && related.of_kind("image").next().is_some() {
        blocks.push(Block::Unread("has only pictures"));
    }

    for (kind, lead) in [("notesSlide", "Speaker notes: "), ("comments", "Comments: ")] {
        for part in related.of_kind(kind) {
            let tree = package.tree(part)?;
            // An old comment is plain text.
            let mut more: Vec<_> =
                tree.find_all("text").iter().map(|text| Block::Paragraph(text.text().as_str().into())).collect();
            drawing.read(&tree, &mut more);
            blocks.extend(led_by(lead, more));
        }
    }
    Ok(blocks)
}
