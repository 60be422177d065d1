//! Site generators add their own syntax to Markdown. It is found here, and hidden from the parser
//! behind a mask: a copy of the page, of the same length, in which only plain Markdown is left.
//! `blocks.rs` has a rule for each construct that takes whole lines, and `inlines.rs` for the rest.

mod blocks;
mod inlines;
mod shortcodes;

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use blocks::Block;
use inlines::Finder;
pub use inlines::is_block_tag;
use regex::Regex;

use crate::{
    contract::warning::Warning,
    editors::{Role, Span},
    text::fences::Fences,
};

/// It stands for an inline construct. As those do, it counts as punctuation beside emphasis.
const FILLER: u8 = b'%';
/// Markdown takes a line that is indented by so many columns for code.
const CODE_INDENT: usize = 4;
static LIST_MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[-*+]|[0-9]{1,9}[.)])[ \t]+").expect("a valid pattern"));
static SEEN_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b(?:title|label|alt|caption|summary|text)=["'][^"']*[A-Za-z]{2}"#)
        .expect("a valid pattern")
});

/// A construct within a line.
pub struct Construct {
    pub bytes: Range<usize>,
    pub role: Role,
}

pub struct Mask {
    pub text: String,
    /// In order.
    pub constructs: Vec<Construct>,
    /// How many lines are syntax as a whole, or apart from a title.
    pub syntax_lines: usize,
    pub notes: BTreeSet<Warning>,
    /// So much is never closed that the search was given up.
    pub is_abandoned: bool,
}

struct Masker<'a> {
    page: &'a str,
    bytes: Vec<u8>,
    mask: Mask,
    finder: Finder<'a>,
    is_mdx: bool,
    /// How many components, such as `<Tabs>`, are open. Indenting means nothing inside one.
    components: usize,
    /// The last line was text, which the next may go on with.
    is_in_paragraph: bool,
    /// The parser is in a block of HTML, which a blank line would end.
    is_in_html: bool,
    has_unclosed_fence: bool,
}

/// Whether a `.md` page has MDX's imports, as Docusaurus allows.
pub fn has_imports(page: &str) -> bool {
    let mut fences = Fences::default();
    page.lines()
        .any(|line| !fences.pass(line) && blocks::is_import(line))
}

impl Mask {
    /// The front matter, which ends at `body`, is blank in it.
    pub fn of(page: &str, body: usize, is_mdx: bool) -> Self {
        let mask = Self {
            text: String::new(),
            constructs: Vec::new(),
            syntax_lines: 0,
            notes: BTreeSet::new(),
            is_abandoned: false,
        };
        let mut masker = Masker {
            page,
            bytes: page.as_bytes().to_vec(),
            mask,
            finder: Finder::new(page, is_mdx),
            is_mdx,
            components: 0,
            is_in_paragraph: false,
            is_in_html: false,
            has_unclosed_fence: false,
        };
        masker.blank(0..body);
        let mut start = body;
        while start < page.len() {
            start = next_line(page, masker.pass_line(start));
        }
        // Only whole characters were replaced, and only by ASCII.
        let text = String::from_utf8_lossy(&masker.bytes).into_owned();
        Self {
            text,
            is_abandoned: masker.finder.has_given_up(),
            ..masker.mask
        }
    }

    /// The constructs that start within `bytes`.
    pub fn constructs_in(&self, bytes: &Range<usize>) -> &[Construct] {
        let first = self
            .constructs
            .partition_point(|construct| construct.bytes.start < bytes.start);
        let end = self
            .constructs
            .partition_point(|construct| construct.bytes.start < bytes.end);
        &self.constructs[first..end]
    }

    /// Those `bytes` of `page` as spans, with a mark for each construct.
    pub fn spans(&self, page: &str, bytes: Range<usize>) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut position = bytes.start;
        for construct in self.constructs_in(&bytes) {
            spans.push(Span::Text(page[position..construct.bytes.start].to_owned()));
            position = construct.bytes.end.min(bytes.end);
            spans.push(Span::markup(
                construct.role,
                &page[construct.bytes.start..position],
            ));
        }
        spans.push(Span::Text(page[position..bytes.end].to_owned()));
        spans
    }
}

impl Masker<'_> {
    /// Masks the line at `start`, and any that a construct in it runs on over. It gives their end.
    fn pass_line(&mut self, start: usize) -> usize {
        let end = line_end(self.page, start);
        let mut line = without_quotes(&self.page[start..end]);
        // A definition in a list of terms is laid out as an item is.
        if line.starts_with(": ") && !self.is_in_html {
            self.bytes[end - line.len()] = b'-';
            line = line[1..].trim_start_matches(' ');
        }
        let at = end - line.len();
        if line.trim().is_empty() {
            (self.is_in_paragraph, self.is_in_html) = (false, false);
            return end;
        }
        let is_flow = self.is_mdx || self.components > 0;
        // In a component, indenting means nothing.
        let indent = if is_flow {
            0
        } else {
            indent_of(&self.page[start..end])
        };
        if let Some(end) = self.pass_fence(at..end, indent) {
            return end;
        }
        let starts_block = !std::mem::take(&mut self.is_in_paragraph);
        self.is_in_html |= !is_flow && inlines::opens_html(line, starts_block);
        let block = blocks::find(&self.page[at..], line.len(), at == start && starts_block)
            .filter(|_| !self.is_in_html);
        let end = match block {
            Some(block) => self.pass_block(block, at..end),
            None => self.pass_text(at, end),
        };
        let has_text = self.bytes[at..end]
            .iter()
            .any(|byte| !byte.is_ascii_whitespace());
        if is_flow && has_text {
            self.unindent(
                start..at,
                starts_block || !self.is_in_paragraph || LIST_MARKER.is_match(line),
            );
        }
        end
    }

    /// Blanks fenced code, which may be indented further than the parser would allow.
    fn pass_fence(&mut self, line: Range<usize>, indent: usize) -> Option<usize> {
        let marker = LIST_MARKER
            .find(&self.page[line.clone()])
            .map_or(0, |marker| marker.len());
        let mut fences = Fences::default();
        if self.has_unclosed_fence || !fences.pass(&self.page[line.start + marker..line.end]) {
            return None;
        }
        let mut end = line.end;
        let mut follows_blank = false;
        let mut is_stray = false;
        while fences.is_open() && end < self.page.len() {
            let start = next_line(self.page, end);
            let next = &self.page[start..line_end(self.page, start)];
            let is_blank = next.trim().is_empty();
            // A fence that nobody closed ends with the tab or the item that it stands in.
            is_stray = follows_blank && !is_blank && indent_of(next) + CODE_INDENT <= indent;
            if is_stray {
                break;
            }
            follows_blank = is_blank;
            end = start + next.len();
            fences.pass(without_quotes(next));
        }
        if is_stray && !self.page[line.end..end].trim().is_empty() {
            self.mask.notes.insert(Warning::UnknownSyntax);
        }
        self.has_unclosed_fence = fences.is_open() && !is_stray;
        if self.has_unclosed_fence {
            return None;
        }
        self.blank(line.start + marker..end);
        if marker > 0 {
            // An empty item would end its list.
            self.bytes[line.start + marker] = b'#';
        }
        (self.is_in_paragraph, self.is_in_html) = (false, false);
        self.mask.syntax_lines += 1;
        Some(end)
    }

    /// A title becomes a heading, and what is indented below a line becomes a list's item.
    fn pass_block(&mut self, block: Block, line: Range<usize>) -> usize {
        let Block {
            length,
            title,
            has_content,
            note,
        } = block;
        let end = line.end.max(line.start + length);
        self.mask.syntax_lines += 1;
        self.mask.notes.extend(note);
        let opening: &[u8] = match (has_content, &title) {
            // A footnote's text need not be indented as far.
            (true, None) if self.page[line.start..].starts_with('[') => b"- #",
            (true, _) => b"-   #",
            (false, Some(_)) => b"#",
            (false, None) => b"",
        };
        let title = title.map_or(end..end, |title| {
            line.start + title.start..line.start + title.end
        });
        self.blank(line.start..title.start);
        self.blank(title.end..end);
        self.bytes[line.start..line.start + opening.len()].copy_from_slice(opening);
        let found = self.finder.constructs(title.start, title.end, self.is_mdx);
        for construct in found
            .into_iter()
            .filter(|construct| construct.bytes.end <= title.end)
        {
            self.fill(construct);
        }
        end
    }

    fn pass_text(&mut self, at: usize, end: usize) -> usize {
        let page = self.page;
        let mut found = self
            .finder
            .constructs(at, end, self.is_mdx || self.components > 0);
        let end = line_end(page, self.finder.position.max(end));
        let is_blank = |bytes: Range<usize>| page[bytes].trim().is_empty();
        let (mut leading, mut position) = (0, at);
        while let Some(next) = found.get(leading)
            && next.role == Role::Anchor
            && is_blank(position..next.bytes.start)
        {
            (leading, position) = (leading + 1, next.bytes.end);
        }
        if SEEN_ATTRIBUTE.is_match(&page[at..end]) {
            self.mask.notes.insert(Warning::Attributes);
        }
        if leading > 0 && !self.is_in_html {
            let is_all_syntax = is_blank(position..end);
            let is_wrapped_in_tags = found.last().is_some_and(|last| {
                is_blank(last.bytes.end..end) && is_block_tag(&page[last.bytes.clone()])
            });
            if is_all_syntax || is_wrapped_in_tags && is_block_tag(&page[at..]) {
                self.count_components(&found);
                self.mask.syntax_lines += 1;
                self.blank(at..position);
                if !is_all_syntax {
                    self.bytes[at] = b'#';
                }
                found.drain(..leading);
                for construct in found {
                    self.fill(construct);
                }
                return end;
            }
        }
        for construct in found {
            self.fill(construct);
        }
        self.is_in_paragraph = !page[at..].starts_with('#');
        end
    }

    fn count_components(&mut self, constructs: &[Construct]) {
        for construct in constructs {
            match self.page[construct.bytes.clone()].as_bytes() {
                [.., b'/', b'>'] => {}
                [b'<', b'A'..=b'Z', ..] => self.components += 1,
                [b'<', b'/', b'A'..=b'Z', ..] => {
                    self.components = self.components.saturating_sub(1)
                }
                _ => {}
            }
        }
    }

    /// Keeps an indented line from being taken for code, by making list markers of its `indent`.
    fn unindent(&mut self, indent: Range<usize>, starts_block: bool) {
        let indent = &mut self.bytes[indent];
        if !indent.iter().all(u8::is_ascii_whitespace) {
            return;
        }
        indent.fill(b' ');
        if starts_block && indent.len() >= CODE_INDENT {
            for pair in indent.chunks_exact_mut(2) {
                pair[0] = b'-';
            }
        }
    }

    fn fill(&mut self, construct: Construct) {
        self.bytes[construct.bytes.clone()].fill(FILLER);
        self.mask.constructs.push(construct);
    }

    fn blank(&mut self, bytes: Range<usize>) {
        for byte in &mut self.bytes[bytes] {
            if !b"\r\n".contains(byte) {
                *byte = b' ';
            }
        }
    }
}

/// A line without its indent and the marks of a quotation.
fn without_quotes(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

/// In columns.
fn indent_of(line: &str) -> usize {
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    indent.len() + (CODE_INDENT - 1) * indent.matches('\t').count()
}

fn line_end(page: &str, position: usize) -> usize {
    page[position..]
        .find(['\r', '\n'])
        .map_or(page.len(), |length| position + length)
}

fn next_line(page: &str, end: usize) -> usize {
    let length = if page[end..].starts_with("\r\n") {
        2
    } else {
        1
    };
    page.len().min(end + length)
}
