//! A Word document: its body by heading, then its headers, footers, notes and comments.

use std::{collections::HashMap, sync::Arc};

use super::{
    flow::Flow,
    numbering::Numbering,
    package::{Attributes, Node, Package},
};
use crate::{
    base::limits,
    documents::{Extract, Fault, Place},
};

/// Deleted text, earlier formatting, tab stops, and the second copy of a text box that is kept for old readers.
const UNSEEN: &[&str] = &["del", "moveFrom", "pPrChange", "rPrChange", "tabs", "Fallback"];
const OTHER_PARTS: [(&str, &str); 5] = [
    ("header", "Header"),
    ("footer", "Footer"),
    ("footnotes", "Footnotes"),
    ("endnotes", "Endnotes"),
    ("comments", "Comments"),
];

/// What a paragraph or its style says of it.
#[derive(Clone, Copy, Default)]
struct Role {
    is_heading: bool,
    list: Option<usize>,
    level: usize,
}

pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    let mut package = Package::open(bytes, "a Word document", limits::EXPANDED_BYTES, &extract.pulse)?;
    let main = package.main_part()?;
    let related = package.relationships(&main)?;
    let parts =
        |kind: &'static str| related.iter().filter(move |part| part.kind == kind).map(|part| part.part.as_str());
    let styles = read_styles(&mut package, parts("styles").next().unwrap_or_default())?;
    let mut numbering = Numbering::read(&mut package, parts("numbering").next().unwrap_or_default())?;
    let others =
        OTHER_PARTS.iter().flat_map(|(kind, title)| parts(kind).map(|part| (part, Place::Section((*title).into()))));
    let others: Vec<_> = others.filter(|(part, _)| package.has(part)).collect();
    for (part, place) in [(main.as_str(), Place::File)].into_iter().chain(others) {
        let mut reader = Reader {
            flow: Flow::new(place),
            styles: &styles,
            numbering: &mut numbering,
            roles: Vec::new(),
            note: None,
            spanned: 0,
            in_text: false,
            is_hidden: false,
        };
        package.walk(part, UNSEEN, |node| reader.visit(node, extract))?;
        reader.flow.finish(extract)?;
    }
    Ok(())
}

impl Role {
    fn take_in(&mut self, name: &str, attributes: Attributes) {
        match name {
            "outlineLvl" => self.is_heading = attributes.number("val").is_some_and(|level| level < 9),
            "numId" => self.list = attributes.number("val"),
            "ilvl" => self.level = attributes.number("val").unwrap_or(0),
            _ => {}
        }
    }
}

/// A style's id is in the writer's language, but the built-in names are always English.
fn read_styles(package: &mut Package, part: &str) -> Result<HashMap<String, Role>, Fault> {
    let mut styles = HashMap::<String, Role>::new();
    let mut id = String::new();
    package.walk_if_present(part, &["latentStyles"], |node| {
        match node {
            Node::Open("style", attributes) => id = attributes.get("styleId").unwrap_or_default(),
            Node::Open("name", attributes) => {
                let name = attributes.get("val").unwrap_or_default().to_lowercase();
                styles.entry(id.clone()).or_default().is_heading = name == "title" || name.starts_with("heading ");
            }
            Node::Open(name, attributes) => styles.entry(id.clone()).or_default().take_in(name, attributes),
            _ => {}
        }
        Ok(())
    })?;
    Ok(styles)
}

struct Reader<'a> {
    flow: Flow,
    styles: &'a HashMap<String, Role>,
    numbering: &'a mut Numbering,
    /// Of the open paragraphs. A text box puts one inside another.
    roles: Vec<Role>,
    /// The id of the footnote or endnote that is being read.
    note: Option<String>,
    /// How many more columns the open cell covers.
    spanned: usize,
    in_text: bool,
    is_hidden: bool,
}

impl Reader<'_> {
    fn visit(&mut self, node: Node, extract: &mut Extract) -> Result<(), Fault> {
        let flow = &mut self.flow;
        match node {
            Node::Open("p", _) => {
                flow.end_paragraph();
                self.roles.push(Role::default());
            }
            Node::Close("p") if self.roles.pop().is_some_and(|role| role.is_heading) => flow.end_heading(extract)?,
            Node::Close("p") => flow.end_paragraph(),
            Node::Close("pPr") => {
                let label = self.roles.last().and_then(|role| self.numbering.next_label(role.list?, role.level));
                label.inspect(|label| flow.push(&format!("{label} ")));
            }
            Node::Open("r", _) => self.is_hidden = false,
            Node::Open("vanish", attributes) => {
                self.is_hidden = !matches!(attributes.get("val").as_deref(), Some("0" | "false"))
            }
            Node::Open("t", _) => self.in_text = true,
            Node::Close("t") => self.in_text = false,
            Node::Text(text) if self.in_text && !self.is_hidden => flow.push(text),
            Node::Open("tab" | "ptab", _) => flow.push("\t"),
            Node::Open("noBreakHyphen", _) => flow.push("-"),
            Node::Open("br" | "cr", _) => flow.break_line(),
            Node::Open("tc", _) => flow.start_cell(),
            // A merged cell, or a row that starts late, must not shift the later cells into other columns.
            Node::Open("gridSpan", attributes) => {
                self.spanned = attributes.number("val").unwrap_or(1).saturating_sub(1)
            }
            Node::Open("gridBefore", attributes) => flow.skip_cells(attributes.number("val").unwrap_or(0)),
            Node::Close("tc") => {
                flow.end_cell();
                flow.skip_cells(std::mem::take(&mut self.spanned));
            }
            Node::Close("tr") => flow.end_row(),
            Node::Close("tbl") => flow.end_table(),
            Node::Open("footnote" | "endnote", attributes) => self.note = attributes.get("id"),
            Node::Open("footnoteReference" | "endnoteReference" | "footnoteRef" | "endnoteRef", attributes) => {
                flow.push(&format!("[note {}]", attributes.get("id").or(self.note.clone()).unwrap_or_default()));
            }
            Node::Open("comment", attributes) => {
                flow.push(&format!("{}:", attributes.get("author").unwrap_or_default()))
            }
            Node::Open(name, attributes) => match self.roles.last_mut() {
                Some(role) if name == "pStyle" => {
                    *role = attributes.get("val").and_then(|id| self.styles.get(&id).copied()).unwrap_or_default();
                }
                Some(role) => role.take_in(name, attributes),
                None => {}
            },
            _ => {}
        }
        Ok(())
    }
}
