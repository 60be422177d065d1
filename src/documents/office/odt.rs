//! An OpenDocument text: its body by heading, with notes and comments in brackets, then its headers and footers.

use std::sync::Arc;

use super::{
    flow::Flow,
    package::{Node, Package},
};
use crate::{
    base::limits,
    documents::{Extract, Fault, Place},
};

/// Deleted text, formatting, embedded images, and the details around a note or a comment.
const UNSEEN: &[&str] =
    &["tracked-changes", "styles", "automatic-styles", "binary-data", "note-citation", "creator-initials", "desc"];

pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    let mut package = Package::open(bytes, "an OpenDocument text", limits::EXPANDED_BYTES, &extract.pulse)?;
    read_part(&mut package, "content.xml", Place::File, extract)?;
    if package.has("styles.xml") {
        read_part(&mut package, "styles.xml", Place::Section("Headers and footers".into()), extract)?;
    }
    Ok(())
}

fn read_part(package: &mut Package, part: &str, place: Place, extract: &mut Extract) -> Result<(), Fault> {
    let mut flow = Flow::new(place);
    let mut paragraphs = 0_usize;
    let mut asides = 0_usize;
    let mut in_timestamp = false;
    let mut starts_item = false;
    package.walk(part, UNSEEN, |node| {
        match node {
            Node::Open("p" | "h", _) => {
                paragraphs += 1;
                if std::mem::take(&mut starts_item) {
                    flow.push("- ");
                }
            }
            Node::Close(name @ ("p" | "h")) => {
                paragraphs = paragraphs.saturating_sub(1);
                match name {
                    _ if asides > 0 => flow.push(" "),
                    "h" => flow.end_heading(extract)?,
                    _ => flow.end_paragraph(),
                }
            }
            Node::Open(name @ ("note" | "annotation"), _) => {
                asides += 1;
                flow.push(if name == "note" { " [note: " } else { " [comment: " });
            }
            Node::Close("note" | "annotation") => {
                asides = asides.saturating_sub(1);
                flow.push("] ");
            }
            Node::Open("date", _) => in_timestamp = asides > 0,
            Node::Close("date") => in_timestamp = false,
            Node::Text(text) if paragraphs > 0 && !in_timestamp => flow.push(&text.replace(['\r', '\n'], " ")),
            Node::Open("s", _) => flow.push(" "),
            Node::Open("tab", _) => flow.push("\t"),
            Node::Open("line-break", _) => flow.break_line(),
            // An item may hold nothing but a list of its own, so the mark waits for a paragraph.
            Node::Open("list-item", _) => starts_item = true,
            Node::Close("list-item") => starts_item = false,
            Node::Open("table-cell", _) => flow.start_cell(),
            Node::Close("table-cell") => flow.end_cell(),
            Node::Close("table-row") => flow.end_row(),
            Node::Close("table") => flow.end_table(),
            _ => {}
        }
        Ok(())
    })?;
    flow.finish(extract)
}
