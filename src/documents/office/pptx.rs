//! A PowerPoint file: each slide's text, with its diagrams, charts, speaker notes and comments.

use std::sync::Arc;

use super::{
    flow::Flow,
    package::{Node, Package},
};
use crate::{
    base::limits,
    documents::{Content, Extract, Fault, Place},
};

/// Tab stops, and the second copy of a shape that is kept for old readers.
const UNSEEN: &[&str] = &["tabLst", "Fallback"];
const OTHER_PARTS: [(&str, &str); 4] =
    [("diagramData", "Diagram: "), ("chart", "Chart: "), ("notesSlide", "Speaker notes: "), ("comments", "Comments: ")];

pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    const KIND: &str = "a PowerPoint file";
    let mut package = Package::open(bytes, KIND, limits::EXPANDED_BYTES, &extract.pulse)?;
    let main = package.main_part()?;
    let related = package.relationships(&main)?;
    let mut order = Vec::new();
    // The files' names do not give the order of the slides. This list does.
    package.walk(&main, &["extLst"], |node| {
        if let Node::Open("sldId", attributes) = node {
            order.extend(attributes.get(":id"));
        }
        Ok(())
    })?;
    for (number, id) in (1..).zip(order) {
        let slide = &related.iter().find(|part| part.id == id).ok_or_else(|| Fault::damaged(KIND))?.part;
        let mut flow = Flow::new(Place::Slide(number));
        let belongings = package.relationships(slide)?;
        read_part(&mut package, slide, "", &mut flow)?;
        for (kind, lead) in OTHER_PARTS {
            for related in belongings.iter().filter(|related| related.kind == kind) {
                read_part(&mut package, &related.part, lead, &mut flow)?;
            }
        }
        if flow.is_empty() && belongings.iter().any(|related| related.kind == "image") {
            extract.push(Place::Slide(number), Content::Unread("has only pictures"))?;
        }
        flow.finish(extract)?;
    }
    Ok(())
}

/// `lead` is written before the part's first text, if it has any.
fn read_part(package: &mut Package, part: &str, mut lead: &str, flow: &mut Flow) -> Result<(), Fault> {
    let mut in_text = false;
    let mut in_slide_number = false;
    package.walk_if_present(part, UNSEEN, |node| {
        match node {
            Node::Open("fld", attributes) => in_slide_number = attributes.get("type").as_deref() == Some("slidenum"),
            Node::Close("fld") => in_slide_number = false,
            // Text is in `t`, an old comment in `text`, and a chart's names and numbers in `v`.
            Node::Open("t" | "text" | "v", _) => in_text = !in_slide_number,
            Node::Close(name @ ("t" | "text" | "v")) => {
                in_text = false;
                flow.push(if name == "v" { " | " } else { "" });
            }
            Node::Text(text) if in_text => {
                flow.push(std::mem::take(&mut lead));
                flow.push(text);
            }
            Node::Open("br", _) => flow.break_line(),
            Node::Close("p" | "cm" | "chartSpace") => flow.end_paragraph(),
            Node::Open("tc", _) => flow.start_cell(),
            Node::Close("tc") => flow.end_cell(),
            Node::Close("tr" | "cat" | "val") => flow.end_row(),
            Node::Close("tbl") => flow.end_table(),
            _ => {}
        }
        Ok(())
    })
}
