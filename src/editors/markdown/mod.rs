//! Markdown: each run of inline content is prose, be it a paragraph, a heading, an item or a cell.

mod inline;
mod writing;

use std::{collections::HashSet, ops::Range};

use inline::Inline;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use writing::{Context, Writer};

use super::{
    Editor, Prose, Span, Written,
    lines::Wrapping,
    placeholders,
    source::{Source, spliced},
};
use crate::{contract::warning::Warning, text::Fault};

/// What GitHub and the common site generators read.
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    .union(Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);

pub struct Markdown {
    source: Source,
    prose: Vec<Prose>,
    /// By piece.
    slots: Vec<Slot>,
    /// The labels that the file defines, in lower case. Such a word in brackets would become a
    /// link.
    labels: HashSet<String>,
    notes: Vec<Warning>,
}

struct Slot {
    bytes: Range<usize>,
    wrapping: Wrapping,
    context: Context,
}

impl Markdown {
    pub fn open(source: Source) -> Self {
        let mut prose = Vec::new();
        let mut slots = Vec::new();
        let events = Parser::new_ext(&source.text, OPTIONS).into_offset_iter();
        let mut labels: HashSet<_> = events
            .reference_definitions()
            .iter()
            .map(|(label, _)| label.to_lowercase())
            .collect();
        let mut html = String::new();
        let mut inline = Inline::new(&source.text);
        // None in code and in front matter.
        let mut context = None;
        for (event, bytes) in events {
            if context.is_some() && inline.add(&event, bytes.clone()) {
                continue;
            }
            if let Some((found, context)) = inline.finish().zip(context)
                && let Some(mut piece) = Prose::new(source.place(found.bytes.start), found.spans)
            {
                slots.push(Slot {
                    bytes: found.bytes,
                    wrapping: Wrapping::take(&mut piece, found.breaks),
                    context,
                });
                prose.push(piece);
            }
            context = match &event {
                Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_) | Tag::HtmlBlock) => None,
                // One that is underlined is written as a paragraph is.
                Event::Start(Tag::Heading { .. })
                    if !source.text[bytes].trim_end().contains(['\n', '\r']) =>
                {
                    Some(Context::Heading)
                }
                Event::Start(Tag::TableCell) => Some(Context::Cell),
                Event::Start(_) | Event::End(_) => Some(Context::Paragraph),
                _ => context,
            };
            match event {
                Event::Html(line) => html += &line,
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    labels.insert(format!("^{}", label.to_lowercase()));
                }
                _ => {}
            }
        }
        let has_html_words = placeholders::split(&html.replace(['\n', '\r'], " "))
            .iter()
            .any(Span::has_words);
        let notes = Vec::from_iter(has_html_words.then_some(Warning::HtmlBlocks));
        Self {
            source,
            prose,
            slots,
            labels,
            notes,
        }
    }

    fn writer(&self, piece: usize) -> Writer<'_> {
        let slot = &self.slots[piece];
        Writer {
            source: &self.source.text[slot.bytes.clone()],
            context: slot.context,
            labels: &self.labels,
        }
    }
}

impl Editor for Markdown {
    fn prose(&self) -> &[Prose] {
        &self.prose
    }

    fn fits(&self, piece: usize, spans: &[Span]) -> bool {
        let wrapping = &self.slots[piece].wrapping;
        self.writer(piece).has_same_structure(
            &wrapping.restore(spans),
            &wrapping.restore(&self.prose[piece].spans),
        )
    }

    fn write(&self, replacements: &[Option<Vec<Span>>]) -> Result<Written, Fault> {
        let edits =
            self.slots
                .iter()
                .zip(replacements)
                .enumerate()
                .filter_map(|(piece, (slot, spans))| {
                    Some((
                        slot.bytes.clone(),
                        self.writer(piece)
                            .write(&slot.wrapping.restore(spans.as_ref()?)),
                    ))
                });
        let text = spliced(&self.source.text, edits);
        // Each piece was checked alone. This catches what only its neighbours make of it.
        if !block_ends(&text).eq(block_ends(&self.source.text)) {
            return Err(Fault::unreadable(
                "the new text would change its headings, lists or tables",
            ));
        }
        Ok(self.source.encode(&text, self.notes.clone()))
    }
}

fn block_ends(text: &str) -> impl Iterator<Item = TagEnd> {
    Parser::new_ext(text, OPTIONS).filter_map(|event| match event {
        Event::End(end) if !inline::is_pair(end) => Some(end),
        _ => None,
    })
}
