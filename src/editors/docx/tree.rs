//! XML as a tree that knows where each element stands in its text, so that the text can be edited in place.

use std::ops::Range;

use quick_xml::{Reader, escape::unescape, events::Event};

use crate::{base::limits, text::Fault};

pub struct Node<'a> {
    /// With its colon.
    pub prefix: &'a str,
    pub name: &'a str,
    pub bytes: Range<usize>,
    /// What lies between its tags.
    pub inner: Range<usize>,
    pub children: Vec<Self>,
}

impl Node<'_> {
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn opening_tag<'x>(&self, xml: &'x str) -> &'x str {
        &xml[self.bytes.start..self.inner.start]
    }

    pub fn text(&self, xml: &str) -> String {
        let raw = &xml[self.inner.clone()];
        match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
            Some(text) => text.to_owned(),
            None => unescape(raw).map_or_else(|_| raw.to_owned(), Into::into),
        }
    }
}

/// The root element. `kind` is what the file should be, for messages.
pub fn parse<'a>(xml: &'a str, kind: &str) -> Result<Node<'a>, Fault> {
    let mut reader = Reader::from_str(xml);
    let mut open: Vec<Node> = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|_| Fault::damaged(kind))?;
        let end = reader.buffer_position() as usize;
        let element = || {
            let name = xml.get(start + 1..end)?.split([' ', '\t', '\r', '\n', '/', '>']).next()?;
            let (prefix, name) = name.split_at(name.find(':').map_or(0, |colon| colon + 1));
            Some(Node { prefix, name, bytes: start..end, inner: end..end, children: Vec::new() })
        };
        let closed = match event {
            Event::Start(_) if open.len() == limits::XML_DEPTH => return Err(Fault::too_deep("its XML", open.len())),
            Event::Start(_) => {
                open.extend(element());
                continue;
            }
            Event::Empty(_) => element(),
            Event::End(_) => {
                open.pop().map(|node| Node { bytes: node.bytes.start..end, inner: node.inner.start..start, ..node })
            }
            Event::Eof => None,
            _ => continue,
        };
        let mut closed = closed.ok_or_else(|| Fault::damaged(kind))?;
        closed.children.shrink_to_fit();
        match open.last_mut() {
            Some(parent) => parent.children.push(closed),
            None => return Ok(closed),
        }
    }
}
