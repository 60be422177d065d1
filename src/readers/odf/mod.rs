//! OpenDocument files: a text by heading and then its headers and footers, a presentation by slide,
//! or a workbook.

mod content;
mod sheets;
mod styles;

use std::sync::Arc;

use content::Content;
pub use sheets::read_sheets;
use styles::Styles;

use super::{
    frame::Frame,
    model::{Block, Look},
    render::{HIDDEN, Renderer, TRACKED},
};
use crate::{
    base::limits,
    office::{package::Package, xml::Element},
    text::{Fault, Place},
};

const STYLE_GROUPS: [&str; 2] = ["styles", "automatic-styles"];
/// The elements that only hold the others. Anything in them is read whole, one at a time.
const OUTER: [&str; 4] = ["document-content", "body", "text", "presentation"];

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let package = Package::open(
        bytes,
        "an OpenDocument file",
        limits::EXPANDED_BYTES,
        &out.heartbeat,
    )?;
    let (styles, pages) = shared_styles(&package)?;
    let mut content = Content::new(&package, styles);
    let mut slides = 0;
    package.walk(
        "content.xml",
        |name| !OUTER.contains(&name),
        |element| {
            if STYLE_GROUPS.contains(&element.name.as_str()) {
                content.styles.add(element);
                return Ok(());
            }
            if element.name == "tracked-changes" && element.child("changed-region").is_some() {
                out.send(Frame::Remark(TRACKED.to_owned()))?;
            }
            if element.name == "page" {
                slides += 1;
                out.go_to(Place::Slide(slides))?;
                if content.styles.is_hidden(&element) {
                    return out.add(Block::Unread(HIDDEN));
                }
            }
            out.add_all(content.blocks(&element, Look::default()))
        },
    )?;
    if slides > 0 {
        return Ok(());
    }
    out.go_to(Place::Section("Headers and footers".into()))?;
    let (styles, _) = shared_styles(&package)?;
    out.add_all(Content::new(&package, styles).inside(&pages, Look::default()))
}

/// The styles that the whole file shares, and the layouts of its pages.
fn shared_styles(package: &Package) -> Result<(Styles, Element), Fault> {
    let mut styles = Styles::default();
    let mut pages = Element::default();
    for group in package.tree("styles.xml")?.into_children() {
        match group.name.as_str() {
            "master-styles" => pages = group,
            _ => styles.add(group),
        }
    }
    Ok((styles, pages))
}
