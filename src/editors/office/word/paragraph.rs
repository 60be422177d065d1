//! Takes a paragraph apart into its text and what must stay: links, fields, pictures and bookmarks.

use std::ops::Range;

use crate::{
    editors::{
        Role, Span,
        office::runs::{Item, look, spans},
    },
    office::xml::Element,
};

/// The fields whose result is the author's own text. Word computes that of the others.
const FIELDS_WITH_PROSE: [&str; 3] = ["HYPERLINK", "TOC", "INDEX"];

/// The fields that are open, outermost first. One such as a table of contents spans many
/// paragraphs.
#[derive(Default)]
pub struct Fields(Vec<Field>);

#[derive(Default)]
struct Field {
    instruction: String,
    has_result: bool,
    /// The item that begins it and that item's depth, if it is in this paragraph.
    beginning: Option<(usize, usize)>,
}

pub struct Paragraph<'a> {
    xml: &'a str,
    fields: &'a mut Fields,
    items: Vec<Item<'a>>,
    /// In how many links and other wrappers the next item is.
    depth: usize,
}

impl<'a> Paragraph<'a> {
    /// The bytes of its content, and that content.
    pub fn read(
        xml: &'a str,
        element: &Element,
        fields: &'a mut Fields,
    ) -> Option<(Range<usize>, Vec<Span>)> {
        for field in &mut fields.0 {
            field.beginning = None;
        }
        let content = after_properties(element);
        let bytes = content.first()?.bytes.start..content.last()?.bytes.end;
        let mut paragraph = Self {
            xml,
            fields,
            items: Vec::new(),
            depth: 0,
        };
        for child in &content {
            paragraph.add(child);
        }
        Some((bytes, spans(paragraph.items)))
    }

    fn add(&mut self, element: &Element) {
        let raw = element.raw(self.xml);
        match element.name.as_str() {
            "r" => self.add_run(element),
            "hyperlink" | "ins" | "moveTo" | "smartTag" | "customXml" | "dir" | "bdo" => {
                self.add_wrapper(element, element)
            }
            "sdt" => self.add_wrapper(element, element.child("sdtContent").unwrap_or(element)),
            "proofErr" => {}
            "bookmarkStart" | "bookmarkEnd" | "commentRangeStart" | "commentRangeEnd" => {
                self.items.push(Item::Bookmark(raw))
            }
            "oMath" | "fldSimple" => self.keep(Role::Word, raw),
            _ => self.keep(Role::Anchor, raw),
        }
    }

    fn add_wrapper(&mut self, wrapper: &Element, holder: &Element) {
        let content = after_properties(holder);
        let Some((first, last)) = content.first().zip(content.last()) else {
            return self.keep(Role::Anchor, wrapper.raw(self.xml));
        };
        self.items.push(Item::Markup {
            role: Role::Open,
            raw: self.xml[wrapper.bytes.start..first.bytes.start].to_owned(),
        });
        self.depth += 1;
        for child in &content {
            self.add(child);
        }
        self.depth -= 1;
        // A field that begins inside cannot be a pair with an end that lies outside.
        let depth = self.depth;
        for field in &mut self.fields.0 {
            field.beginning.take_if(|(_, inner)| *inner > depth);
        }
        self.items.push(Item::Markup {
            role: Role::Close,
            raw: self.xml[last.bytes.end..wrapper.bytes.end].to_owned(),
        });
    }

    fn add_run(&mut self, run: &Element) {
        let xml = self.xml;
        let properties = run
            .child("rPr")
            .map_or("", |properties| properties.raw(xml));
        let look = run
            .child("rPr")
            .map(|properties| look(properties, xml))
            .unwrap_or_default();
        for child in after_properties(run) {
            let alone = format!(
                "{}{properties}{}{}",
                run.opening_tag(xml),
                child.raw(xml),
                &xml[run.inner.end..run.bytes.end]
            );
            let text = |text: String| Item::Text {
                text,
                properties,
                look: look.clone(),
            };
            match child.name.as_str() {
                "fldChar" => self.add_field_sign(child.opening_tag(xml), alone),
                "instrText" => {
                    if let Some(field) = self.fields.0.last_mut() {
                        field.instruction += &child.text();
                    }
                    self.keep(Role::Anchor, &alone);
                }
                "t" if self.fields.0.last().is_some_and(Field::is_in_sentence) => {
                    self.items.push(Item::Markup {
                        role: Role::Word,
                        raw: alone,
                    });
                }
                _ if !self.fields.0.iter().all(Field::is_in_prose) => {
                    self.keep(Role::Anchor, &alone)
                }
                "t" => self
                    .items
                    .push(text(child.text().replace(['\n', '\r'], " "))),
                "noBreakHyphen" => self.items.push(text("\u{2011}".to_owned())),
                // They belong to the old words and the old layout.
                "softHyphen" | "lastRenderedPageBreak" => {}
                _ => self.keep(Role::Anchor, &alone),
            }
        }
    }

    /// A field that lies within the paragraph becomes a pair, so that it moves whole.
    fn add_field_sign(&mut self, tag: &str, raw: String) {
        let is =
            |kind: &str| tag.contains(&format!("\"{kind}\"")) || tag.contains(&format!("'{kind}'"));
        let mut role = Role::Anchor;
        if is("begin") {
            self.fields.0.push(Field {
                beginning: Some((self.items.len(), self.depth)),
                ..Field::default()
            });
        } else if is("separate") {
            if let Some(field) = self.fields.0.last_mut() {
                field.has_result = true;
            }
            return self.keep(role, &raw);
        } else if let Some((index, depth)) = self.fields.0.pop().and_then(|field| field.beginning)
            && depth == self.depth
            && let Some(Item::Markup {
                role: beginning, ..
            }) = self.items.get_mut(index)
        {
            *beginning = Role::Open;
            role = Role::Close;
        }
        self.items.push(Item::Markup { role, raw });
    }

    /// A field's instruction joins the sign that begins it.
    fn keep(&mut self, role: Role, raw: &str) {
        let beginning = self
            .fields
            .0
            .last()
            .and_then(|field| field.beginning)
            .map(|(index, _)| index + 1);
        let is_after_beginning = beginning == Some(self.items.len());
        match self.items.last_mut() {
            Some(Item::Markup { raw: joined, .. }) if is_after_beginning => *joined += raw,
            _ => self.items.push(Item::Markup {
                role,
                raw: raw.to_owned(),
            }),
        }
    }
}

impl Field {
    fn kind(&self) -> &str {
        self.instruction
            .split_whitespace()
            .next()
            .unwrap_or_default()
    }

    fn is_in_prose(&self) -> bool {
        self.has_result && FIELDS_WITH_PROSE.contains(&self.kind())
    }

    /// Its result is a word of the sentence, as the page number in a table of contents is not.
    fn is_in_sentence(&self) -> bool {
        self.has_result && !self.is_in_prose() && self.kind() != "PAGEREF"
    }
}

fn after_properties(element: &Element) -> Vec<&Element> {
    element
        .children()
        .skip_while(|child| child.name.ends_with("Pr"))
        .collect()
}
