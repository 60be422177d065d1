//! A paragraph's runs as spans, and spans as runs. Word splits a sentence into runs at random, so those that look
//! alike are joined. The look that most of the text has needs no mark.

use std::{collections::HashMap, mem, ops::Range};

use quick_xml::escape::partial_escape;

use super::tree::Node;
use crate::documents::editors::{Kept, Mark, Role, Span};

/// Properties that make no difference that a reader would notice.
const UNSEEN: [&str; 11] =
    ["lang", "noProof", "kern", "spacing", "w", "bCs", "iCs", "szCs", "webHidden", "snapToGrid", "rPrChange"];
/// The fields whose result is the author's own text. Word computes that of the others.
const FIELDS_WITH_PROSE: [&str; 3] = ["HYPERLINK", "TOC", "INDEX"];

/// The fields that are open, outermost first. One such as a table of contents spans many paragraphs.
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

enum Item<'a> {
    Text {
        text: String,
        properties: &'a str,
        look: String,
    },
    Markup {
        role: Role,
        raw: String,
    },
    /// It takes no room, so it can wait for the end of a word.
    Bookmark(&'a str),
}

impl<'a> Paragraph<'a> {
    /// The bytes of its content, and that content.
    pub fn read(xml: &'a str, node: &Node, fields: &'a mut Fields) -> Option<(Range<usize>, Vec<Span>)> {
        fields.0.iter_mut().for_each(|field| field.beginning = None);
        let content = after_properties(node);
        let bytes = content.first()?.bytes.start..content.last()?.bytes.end;
        let mut paragraph = Self { xml, fields, items: Vec::new(), depth: 0 };
        content.iter().for_each(|child| paragraph.add(child));
        Some((bytes, spans(paragraph.items)))
    }

    fn add(&mut self, node: &Node) {
        let raw = &self.xml[node.bytes.clone()];
        match node.name {
            "r" => self.add_run(node),
            "hyperlink" | "ins" | "moveTo" | "smartTag" | "customXml" | "dir" | "bdo" => self.add_wrapper(node, node),
            "sdt" => self.add_wrapper(node, node.child("sdtContent").unwrap_or(node)),
            "proofErr" => {}
            "bookmarkStart" | "bookmarkEnd" | "commentRangeStart" | "commentRangeEnd" => {
                self.items.push(Item::Bookmark(raw))
            }
            "oMath" | "fldSimple" => self.keep(Role::Word, raw),
            _ => self.keep(Role::Anchor, raw),
        }
    }

    fn add_wrapper(&mut self, wrapper: &Node, holder: &Node) {
        let content = after_properties(holder);
        let Some((first, last)) = content.first().zip(content.last()) else {
            return self.keep(Role::Anchor, &self.xml[wrapper.bytes.clone()]);
        };
        self.items
            .push(Item::Markup { role: Role::Open, raw: self.xml[wrapper.bytes.start..first.bytes.start].to_owned() });
        self.depth += 1;
        content.iter().for_each(|child| self.add(child));
        self.depth -= 1;
        // A field that begins inside cannot be a pair with an end that lies outside.
        let depth = self.depth;
        for field in &mut self.fields.0 {
            field.beginning.take_if(|(_, inner)| *inner > depth);
        }
        self.items
            .push(Item::Markup { role: Role::Close, raw: self.xml[last.bytes.end..wrapper.bytes.end].to_owned() });
    }

    fn add_run(&mut self, run: &Node) {
        let xml = self.xml;
        let properties = run.child("rPr").map_or("", |properties| &xml[properties.bytes.clone()]);
        let look = run.child("rPr").map(|properties| look(properties, xml)).unwrap_or_default();
        for child in after_properties(run) {
            let alone = format!(
                "{}{properties}{}{}",
                run.opening_tag(xml),
                &xml[child.bytes.clone()],
                &xml[run.inner.end..run.bytes.end]
            );
            let text = |text: String| Item::Text { text, properties, look: look.clone() };
            match child.name {
                "fldChar" => self.add_field_sign(child.opening_tag(xml), alone),
                "instrText" => {
                    self.fields.0.last_mut().into_iter().for_each(|field| field.instruction += &child.text(xml));
                    self.keep(Role::Anchor, &alone);
                }
                "t" if self.fields.0.last().is_some_and(Field::is_in_sentence) => {
                    self.items.push(Item::Markup { role: Role::Word, raw: alone });
                }
                _ if !self.fields.0.iter().all(Field::is_in_prose) => self.keep(Role::Anchor, &alone),
                "t" => self.items.push(text(child.text(xml).replace(['\n', '\r'], " "))),
                "noBreakHyphen" => self.items.push(text("\u{2011}".to_owned())),
                // They belong to the old words and the old layout.
                "softHyphen" | "lastRenderedPageBreak" => {}
                _ => self.keep(Role::Anchor, &alone),
            }
        }
    }

    /// A field that lies within the paragraph becomes a pair, so that it moves whole.
    fn add_field_sign(&mut self, tag: &str, raw: String) {
        let is = |kind: &str| tag.contains(&format!("\"{kind}\"")) || tag.contains(&format!("'{kind}'"));
        let mut role = Role::Anchor;
        if is("begin") {
            self.fields.0.push(Field { beginning: Some((self.items.len(), self.depth)), ..Field::default() });
        } else if is("separate") {
            self.fields.0.last_mut().into_iter().for_each(|field| field.has_result = true);
            return self.keep(role, &raw);
        } else if let Some((index, depth)) = self.fields.0.pop().and_then(|field| field.beginning)
            && depth == self.depth
            && let Some(Item::Markup { role: beginning, .. }) = self.items.get_mut(index)
        {
            *beginning = Role::Open;
            role = Role::Close;
        }
        self.items.push(Item::Markup { role, raw });
    }

    /// A field's instruction joins the sign that begins it.
    fn keep(&mut self, role: Role, raw: &str) {
        let beginning = self.fields.0.last().and_then(|field| field.beginning).map(|(index, _)| index + 1);
        let is_after_beginning = beginning == Some(self.items.len());
        match self.items.last_mut() {
            Some(Item::Markup { raw: joined, .. }) if is_after_beginning => *joined += raw,
            _ => self.items.push(Item::Markup { role, raw: raw.to_owned() }),
        }
    }
}

impl Field {
    fn kind(&self) -> &str {
        self.instruction.split_whitespace().next().unwrap_or_default()
    }

    fn is_in_prose(&self) -> bool {
        self.has_result && FIELDS_WITH_PROSE.contains(&self.kind())
    }

    /// Its result is a word of the sentence, as the page number in a table of contents is not.
    fn is_in_sentence(&self) -> bool {
        self.has_result && !self.is_in_prose() && self.kind() != "PAGEREF"
    }
}

fn after_properties<'n, 'x>(node: &'n Node<'x>) -> &'n [Node<'x>] {
    &node.children[node.children.iter().take_while(|child| child.name.ends_with("Pr")).count()..]
}

/// Equal for runs that look alike.
fn look(properties: &Node, xml: &str) -> String {
    let is_seen = |property: &&Node| match property.name {
        "rFonts" => property.opening_tag(xml).contains("ascii"),
        name => !UNSEEN.contains(&name),
    };
    properties.children.iter().filter(is_seen).map(|property| &xml[property.bytes.clone()]).collect()
}

fn spans(items: Vec<Item>) -> Vec<Span> {
    let style = |role, properties: &str| Span::Mark(Mark { role, kept: Kept::Style(properties.to_owned()) });
    let (usual_look, usual_properties) = usual(&items);
    let mut spans = vec![style(Role::Open, usual_properties)];
    let mut open_look: Option<String> = None;
    let mut bookmarks = String::new();
    for item in items {
        let look = match &item {
            Item::Bookmark(raw) if matches!(spans.last(), Some(Span::Text(text)) if text.ends_with(char::is_alphanumeric)) =>
            {
                bookmarks += raw;
                continue;
            }
            Item::Text { text, .. } if text.is_empty() => continue,
            // A bold space between plain words is a slip that nobody sees.
            Item::Text { text, look, .. } if text == " " && open_look.as_ref() != Some(look) => None,
            Item::Text { look, .. } => Some(look.clone()).filter(|look| *look != usual_look),
            _ => None,
        };
        let is_same_look = look == open_look;
        if !is_same_look && open_look.is_some() {
            spans.push(style(Role::Close, ""));
        }
        open_look = look;
        let mut waiting = || (!bookmarks.is_empty()).then(|| Span::markup(Role::Anchor, mem::take(&mut bookmarks)));
        match item {
            Item::Text { text, properties, .. } => {
                let word_end = if is_same_look { text.find(|letter: char| !letter.is_alphanumeric()) } else { Some(0) };
                let (rest_of_word, after) = text.split_at(word_end.unwrap_or(text.len()));
                spans.push(Span::Text(rest_of_word.to_owned()));
                if !after.is_empty() {
                    spans.extend(waiting());
                    spans.extend((!is_same_look && open_look.is_some()).then(|| style(Role::Open, properties)));
                    spans.push(Span::Text(after.to_owned()));
                }
            }
            Item::Markup { role, raw } => spans.extend(waiting().into_iter().chain([Span::markup(role, raw)])),
            Item::Bookmark(raw) => spans.extend(waiting().into_iter().chain([Span::markup(Role::Anchor, raw)])),
        }
    }
    spans.extend(open_look.map(|_| style(Role::Close, "")));
    spans.extend((!bookmarks.is_empty()).then(|| Span::markup(Role::Anchor, bookmarks)));
    spans.push(style(Role::Close, ""));
    spans
}

/// The look with the fewest properties among those that much of the text has, and the properties of its first run.
/// Words that lose their marks get it, so it should be the plain one.
fn usual<'a>(items: &[Item<'a>]) -> (String, &'a str) {
    let mut looks: HashMap<&str, (usize, &str)> = HashMap::new();
    for item in items {
        if let Item::Text { text, properties, look } = item {
            looks.entry(look).or_insert((0, properties)).0 += text.trim().len();
        }
    }
    let most = looks.values().map(|(length, _)| *length).max().unwrap_or(0);
    let common = looks.into_iter().filter(|(_, (length, _))| length * 4 >= most);
    common
        .min_by_key(|(look, _)| (look.len(), *look))
        .map(|(look, (_, properties))| (look.to_owned(), properties))
        .unwrap_or_default()
}

/// `w` is the prefix of Word's namespace.
pub fn write(spans: &[Span], w: &str) -> String {
    let mut xml = String::new();
    let mut styles: Vec<&str> = Vec::new();
    for span in spans {
        match span {
            Span::Mark(Mark { role: Role::Open, kept: Kept::Style(properties) }) => styles.push(properties),
            Span::Mark(Mark { kept: Kept::Style(_), .. }) => drop(styles.pop()),
            Span::Mark(Mark { kept: Kept::Markup(raw), .. }) => xml += raw,
            Span::Text(text) | Span::Mark(Mark { kept: Kept::Placeholder(text), .. }) => {
                let properties = styles.last().copied().unwrap_or_default();
                let text = text.replace(
                    |character| matches!(character, '\0'..='\u{8}' | '\u{B}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}'),
                    "",
                );
                xml +=
                    &format!("<{w}r>{properties}<{w}t xml:space=\"preserve\">{}</{w}t></{w}r>", partial_escape(text));
            }
        }
    }
    xml
}
