//! Markdown and MDX: each run of inline content is prose, be it a paragraph, a heading, an item or
//! a cell.

mod dialects;
mod front_matter;
mod html;
mod inline;
mod links;
mod writing;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use dialects::Mask;
use front_matter::{Field, FrontMatter};
use inline::{Found, Inline};
pub use links::{Links, Site};
use pulldown_cmark::{
    BrokenLink, BrokenLinkCallback, Event, LinkType, Options, Parser, Tag, TagEnd,
};
use regex::Regex;
use writing::{Context, Writer};

use super::{
    Contents, Editor, Prose, Replacements, SlotTexts, Span, Surroundings, Written,
    lines::Wrapping,
    placeholders::Syntax,
    prose::{with_kept_lines, written},
    source::Source,
};
use crate::{base::strings, contract::warning::Warning, text::Fault};

/// What GitHub and the common site generators read.
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);

static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?mR)^[ \t>]*\[([^\[\]]+)\]:").expect("a valid pattern"));

#[derive(Default)]
pub struct Markdown {
    contents: Contents,
    /// By slot, of which each has one piece.
    forms: Vec<Form>,
    /// The labels that the file defines, in lower case. Such a word in brackets would become a
    /// link.
    labels: HashSet<String>,
    /// The slot of each heading, and the name by which links know it.
    headings: Vec<(usize, String)>,
    is_mdx: bool,
    blocks: Vec<TagEnd>,
    notes: Vec<Warning>,
}

/// How a piece is written.
enum Form {
    Inline(Wrapping, Context),
    Html(Wrapping),
    Field(Box<Field>),
}

impl Markdown {
    pub fn open(source: Source, is_mdx: bool) -> Result<Self, Fault> {
        let is_mdx = is_mdx || dialects::has_imports(&source.text);
        let matter = FrontMatter::of(&source.text);
        let mask = Mask::of(&source.text, matter.end, is_mdx);
        if mask.is_abandoned {
            return Err(Fault::unreadable(
                "too many of its tags, braces or backticks are never closed",
            ));
        }
        let mut page = Self {
            is_mdx,
            blocks: block_ends(&mask),
            notes: mask.notes.iter().copied().collect(),
            ..Self::default()
        };
        if matter.is_damaged {
            page.notes.push(Warning::UnknownSyntax);
        }
        for field in matter.fields {
            let spans = with_kept_lines(vec![Span::Text(field.value.clone())]);
            if let Some(piece) = Prose::new(source.place(field.bytes.start), spans, Syntax::Prose) {
                page.contents.add(
                    field.bytes.clone(),
                    None,
                    [Prose {
                        is_aside: true,
                        ..piece
                    }],
                );
                page.forms.push(Form::Field(Box::new(field)));
            }
        }
        page.read_body(&source, &mask);
        page.contents.parts.push(source);
        Ok(page)
    }

    fn read_body(&mut self, source: &Source, mask: &Mask) {
        let page = &source.text;
        let labels: HashSet<String> = DEFINITION
            .captures_iter(page)
            .map(|found| label_of(&found[1]))
            .collect();
        let events = events(&mask.text, &labels).into_offset_iter();
        let mut inline = Inline::new(page, mask);
        // None in code and in HTML.
        let mut context = None;
        let mut names = HashMap::<String, usize>::new();
        for (event, bytes) in events {
            if context.is_some() && inline.add(&event, bytes.clone()) {
                continue;
            }
            let slot = self.forms.len();
            if let Some(found) = inline.finish()
                && context.is_some()
            {
                self.add(source, found, context);
            }
            let is_own_line = mask.text[bytes.start..].starts_with('#');
            context = match &event {
                Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => None,
                // The mask makes a heading of an admonition's title.
                Event::Start(Tag::Heading { .. })
                    if is_own_line && !page[bytes.start..].starts_with('#') =>
                {
                    Some(Context::Title)
                }
                // One that is underlined is written as a paragraph is.
                Event::Start(Tag::Heading { .. }) if is_own_line => Some(Context::Heading),
                Event::Start(Tag::TableCell) => Some(Context::Cell),
                Event::Start(_) | Event::End(_) => Some(Context::Paragraph),
                _ => context,
            };
            match event {
                Event::Start(Tag::HtmlBlock) => {
                    for found in html::pieces(page, mask, &labels, bytes) {
                        self.add(source, found, None);
                    }
                }
                Event::End(TagEnd::Heading(_))
                    if !matches!(
                        self.forms.get(slot),
                        None | Some(Form::Inline(_, Context::Title))
                    ) =>
                {
                    let name = links::name_of(&page[self.contents.slots[slot].bytes.clone()]);
                    // Generators number the headings that repeat a name.
                    let repeats = *names
                        .entry(name.clone())
                        .and_modify(|repeats| *repeats += 1)
                        .or_default();
                    self.headings.push((
                        slot,
                        if repeats == 0 {
                            name
                        } else {
                            format!("{name}{repeats}")
                        },
                    ));
                }
                _ => {}
            }
        }
        self.labels = labels;
    }

    /// With no `context`, the piece stands in HTML.
    fn add(&mut self, source: &Source, found: Found, context: Option<Context>) {
        if found.spans.is_empty() {
            return;
        }
        let Some(mut piece) =
            Prose::new(source.place(found.bytes.start), found.spans, Syntax::Prose)
        else {
            return;
        };
        piece.is_aside = context.is_none();
        let wrapping = Wrapping::take(&mut piece, found.breaks);
        self.contents.add(found.bytes, None, [piece]);
        self.forms.push(match context {
            Some(context) => Form::Inline(wrapping, context),
            None => Form::Html(wrapping),
        });
    }

    fn writer(&self, slot: usize, context: Context) -> Writer<'_> {
        Writer {
            source: self.contents.text_in(slot),
            context,
            labels: &self.labels,
            is_mdx: self.is_mdx,
        }
    }

    /// A heading that links lead to keeps its old name as an anchor.
    fn add_anchors(&self, texts: &mut SlotTexts, links: &Links) {
        let fragments = links.fragments(&self.contents.parts[0].text);
        for (slot, name) in &self.headings {
            let Some(heading) = texts
                .get_mut(slot)
                .filter(|heading| links::name_of(heading) != *name)
            else {
                continue;
            };
            for fragment in fragments.get(name).into_iter().flatten() {
                links.anchor(heading, fragment);
            }
        }
    }
}

impl Editor for Markdown {
    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn fits(&self, piece: usize, spans: &[Span]) -> bool {
        let Form::Inline(wrapping, context) = &self.forms[piece] else {
            return true;
        };
        let source = wrapping.restore(&self.prose()[piece].spans);
        self.writer(piece, *context)
            .has_same_structure(&wrapping.restore(spans), &source)
    }

    fn must_stay(&self, links: &Links) -> Vec<usize> {
        let linked = links.wiki_names();
        let headings = self
            .headings
            .iter()
            .filter(|(_, name)| linked.contains(name));
        headings.map(|(slot, _)| *slot).collect()
    }

    fn render(&self, slot: usize, replacements: &Replacements) -> String {
        let spans = replacements[slot].as_deref().unwrap_or_default();
        match &self.forms[slot] {
            Form::Inline(wrapping, context) => {
                self.writer(slot, *context).write(&wrapping.restore(spans))
            }
            Form::Html(wrapping) => written(&wrapping.restore(spans), html::escaped),
            Form::Field(field) => field.encode(&written(spans, str::to_owned)),
        }
    }

    fn assemble(&self, mut texts: SlotTexts, around: &Surroundings) -> Result<Written, Fault> {
        self.add_anchors(&mut texts, &around.links);
        let text = self.contents.filled(0, &texts);
        // Each piece was checked alone. This catches what only its neighbours make of it.
        let mask = Mask::of(&text, FrontMatter::of(&text).end, self.is_mdx);
        if block_ends(&mask) != self.blocks {
            return Err(Fault::unreadable(
                "the new text would change its headings, lists or tables",
            ));
        }
        Ok(self.contents.parts[0].encode(&text, self.notes.clone()))
    }
}

fn block_ends(mask: &Mask) -> Vec<TagEnd> {
    let mut ends = Vec::new();
    for event in Parser::new_ext(&mask.text, OPTIONS) {
        if let Event::End(end) = event
            && !inline::is_pair(end)
        {
            ends.push(end);
        }
    }
    ends
}

/// The mask has no definitions, so the parser is told which `labels` are links. `[words][label]`
/// always is one, since a site may define its labels in another file.
fn events<'a>(
    masked: &'a str,
    labels: &'a HashSet<String>,
) -> Parser<'a, impl BrokenLinkCallback<'a>> {
    let defined = |link: BrokenLink| {
        let is_link =
            link.link_type == LinkType::Reference || labels.contains(&label_of(&link.reference));
        is_link.then(|| ("".into(), "".into()))
    };
    Parser::new_with_broken_link_callback(masked, OPTIONS, Some(defined))
}

fn label_of(written: &str) -> String {
    strings::one_line(written).to_lowercase()
}
