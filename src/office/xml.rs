//! XML as trees of elements. A large part is read as a stream of small trees, such as one for each
//! row. Each element knows where it stands in the text, so that an editor can change it in place.

use std::{io::BufRead, ops::Range};

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};

use crate::{
    base::{heartbeat::Heartbeat, limits},
    text::Fault,
};

#[derive(Default)]
pub struct Element {
    /// Without its namespace.
    pub name: String,
    attributes: Vec<(String, String)>,
    pub nodes: Vec<Node>,
    /// All of it in the part's text, its tags included.
    pub bytes: Range<usize>,
    /// What lies between its tags.
    pub inner: Range<usize>,
}

pub enum Node {
    Element(Element),
    Text(String),
}

impl Element {
    /// `name` is matched against the end of an attribute's name, so `:id` finds only one with a
    /// prefix.
    pub fn get(&self, name: &str) -> Option<&str> {
        let is_named = |key: &str| {
            key.strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(':') || name.starts_with(':'))
        };
        self.attributes
            .iter()
            .find(|(key, _)| is_named(key))
            .map(|(_, value)| value.as_str())
    }

    /// The attribute's value, if it parses.
    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    /// Whether the attribute is there, and is `1` or `true`.
    pub fn is_true(&self, name: &str) -> bool {
        matches!(self.get(name), Some("1" | "true"))
    }

    /// For an element that switches something on, unless its `val` says otherwise.
    pub fn is_on(&self) -> bool {
        !matches!(self.get("val"), Some("0" | "false" | "off"))
    }

    /// The `val` of the child with this name.
    pub fn value_of(&self, name: &str) -> Option<&str> {
        self.child(name)?.get("val")
    }

    /// Its elements, without the text between them.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.nodes.iter().filter_map(|node| {
            if let Node::Element(element) = node {
                Some(element)
            } else {
                None
            }
        })
    }

    pub fn into_children(self) -> impl Iterator<Item = Self> {
        self.nodes.into_iter().filter_map(|node| {
            if let Node::Element(element) = node {
                Some(element)
            } else {
                None
            }
        })
    }

    /// Its children with this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children().filter(move |child| child.name == name)
    }

    /// Its first child with this name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().find(|child| child.name == name)
    }

    /// The first element with this name, at any depth.
    pub fn find(&self, name: &str) -> Option<&Self> {
        self.children().find_map(|child| {
            if child.name == name {
                Some(child)
            } else {
                child.find(name)
            }
        })
    }

    /// The outermost elements with this name, at any depth.
    pub fn find_all(&self, name: &str) -> Vec<&Self> {
        self.children()
            .flat_map(|child| {
                if child.name == name {
                    vec![child]
                } else {
                    child.find_all(name)
                }
            })
            .collect()
    }

    /// All the text inside it.
    pub fn text(&self) -> String {
        let mut all = String::new();
        for node in &self.nodes {
            match node {
                Node::Text(text) => all += text,
                Node::Element(element) => all += &element.text(),
            }
        }
        all
    }

    /// All of it as it is written. `xml` is the text that it was read from.
    pub fn raw<'x>(&self, xml: &'x str) -> &'x str {
        &xml[self.bytes.clone()]
    }

    /// Its first tag as it is written.
    pub fn opening_tag<'x>(&self, xml: &'x str) -> &'x str {
        &xml[self.bytes.start..self.inner.start]
    }

    /// The prefix of its namespace, with the colon.
    pub fn prefix<'x>(&self, xml: &'x str) -> &'x str {
        let name = self.opening_tag(xml)[1..]
            .split([' ', '\t', '\r', '\n', '/', '>'])
            .next()
            .unwrap_or_default();
        &name[..name.find(':').map_or(0, |colon| colon + 1)]
    }

    fn of(start: &BytesStart, tag: Range<usize>) -> Self {
        let mut attributes = start.attributes();
        let attributes = attributes
            .with_checks(false)
            .flatten()
            .filter_map(|attribute| {
                Some((
                    attribute.key.0.to_owned(),
                    attribute
                        .normalized_value(XmlVersion::Implicit1_0)
                        .ok()?
                        .into_owned(),
                ))
            });
        Self {
            name: start.local_name().into_inner().to_owned(),
            attributes: attributes.collect(),
            nodes: Vec::new(),
            inner: tag.end..tag.end,
            bytes: tag,
        }
    }

    fn push_text(&mut self, text: &str) {
        match self.nodes.last_mut() {
            Some(Node::Text(last)) => *last += text,
            _ => self.nodes.push(Node::Text(text.to_owned())),
        }
    }
}

/// Gives `visit` each outermost element that `is_unit` names, whole. It gets any element outside
/// those as it opens, with nothing in it. `kind` is what the file should be, for messages.
pub fn walk(
    source: impl BufRead,
    kind: &str,
    heartbeat: &Heartbeat,
    is_unit: impl Fn(&str) -> bool,
    mut visit: impl FnMut(Element) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut reader = Reader::from_reader(source);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0_usize;
    let mut open = Vec::<Element>::new();
    loop {
        buffer.clear();
        let before = reader.buffer_position() as usize;
        let event = reader
            .read_event_into(&mut buffer)
            .map_err(|_| Fault::damaged(kind))?;
        let after = reader.buffer_position() as usize;
        match (event, open.last_mut()) {
            (Event::Start(_), _) if depth == limits::XML_DEPTH => {
                return Err(Fault::too_deep("its XML", depth));
            }
            (Event::Start(start), parent) => {
                depth += 1;
                let element = Element::of(&start, before..after);
                if parent.is_some() || is_unit(&element.name) {
                    open.push(element)
                } else {
                    visit(element)?
                }
            }
            (Event::End(_), closing) => {
                if let Some(element) = closing {
                    element.inner.end = before;
                    element.bytes.end = after;
                }
                depth = depth.saturating_sub(1);
                match (open.pop(), open.last_mut()) {
                    (Some(element), Some(parent)) => parent.nodes.push(Node::Element(element)),
                    (Some(unit), None) => visit(unit)?,
                    (None, _) => {}
                }
                heartbeat.beat()?;
            }
            (Event::Eof, _) if depth > 0 => return Err(Fault::damaged(kind)),
            (Event::Eof, _) => return Ok(()),
            (Event::Text(text), Some(parent)) => parent.push_text(&text),
            (Event::CData(text), Some(parent)) => parent.push_text(&text),
            (Event::GeneralRef(reference), Some(parent)) => match reference.resolve_char_ref() {
                Ok(Some(character)) => parent.push_text(character.encode_utf8(&mut [0; 4])),
                _ => parent.push_text(resolve_predefined_entity(&reference).unwrap_or_default()),
            },
            _ => {}
        }
    }
}
