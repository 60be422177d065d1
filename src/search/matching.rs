//! Finds the lines of a file that match a pattern, and gives them with the lines around them.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use memchr::{memchr, memrchr};
use regex::Regex;

use crate::text::{Content, Fault, Label, Passage, Place, Segments, TableHeads};

/// Follows one file's texts, which come in order.
pub struct Matcher {
    name: Arc<str>,
    pattern: Regex,
    around: usize,
    heads: TableHeads,
    /// The last lines that were not given, in case a match follows.
    before: VecDeque<Passage>,
    /// How many more lines are given after the last match.
    after: usize,
    /// The place of the last line that matched, if that line goes on in the next text.
    open_line: Option<Place>,
}

impl Matcher {
    pub fn new(name: Arc<str>, pattern: Regex, around: usize) -> Self {
        Self {
            heads: TableHeads::new(&name),
            name,
            pattern,
            around,
            before: VecDeque::new(),
            after: 0,
            open_line: None,
        }
    }

    /// Each matching line of `text`, in order. On a page, a match may also run over several lines
    /// of a paragraph.
    pub fn find(&mut self, place: &Place, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut at = 0;
        if self.open_line.as_ref() == Some(place) {
            at = line_at(text, 0).end;
        }
        // One search of the whole text is much quicker than one for each line. It may cross a
        // line's end, though.
        while at < text.len()
            && let Some(candidate) = self.pattern.find_at(text, at)
            && candidate.start() < text.len()
        {
            let line = line_at(text, candidate.start());
            at = line.end;
            let own = &text[line.clone()];
            if self.pattern.is_match(own.strip_suffix('\n').unwrap_or(own)) {
                found.push(line);
            }
        }
        if found.last().is_some_and(|last| last.end == text.len()) && !text.ends_with('\n') {
            self.open_line = Some(place.after(text));
        }
        if let Place::Page(_) = place {
            self.add_wrapped(text, &mut found);
        }
        found
    }

    /// The lines of `text` to give, one a passage, where `found` is what `find` gave for it.
    pub fn lines(&mut self, place: &Place, text: &str, found: &[Range<usize>]) -> Vec<Passage> {
        let mut given = Vec::new();
        let mut place = place.clone();
        let mut at = 0;
        let end = text.len()..text.len();
        for lines in found.iter().cloned().chain([end]) {
            while self.after > 0 && at < lines.start {
                given.push(self.take_line(text, &mut at, &mut place));
                self.after -= 1;
            }
            let wanted = start_of_last_lines(&text[..lines.start], self.around).max(at);
            self.heads.skim(&place, &text[at..wanted]);
            place = place.after(&text[at..wanted]);
            at = wanted;
            while at < lines.start {
                let line = self.take_line(text, &mut at, &mut place);
                self.before.push_back(line);
            }
            self.before
                .drain(..self.before.len().saturating_sub(self.around));
            while at < lines.end {
                given.extend(self.before.drain(..));
                given.push(self.take_line(text, &mut at, &mut place));
                self.after = self.around;
            }
        }
        given
    }

    fn take_line(&mut self, text: &str, at: &mut usize, place: &mut Place) -> Passage {
        let line = &text[*at..line_at(text, *at).end];
        *at += line.len();
        let mut passage = Passage::new(self.name.clone(), place.clone(), line.to_owned());
        passage.head = self.heads.pass(place, line);
        *place = place.after(line);
        passage
    }

    /// Adds the matches that cross a line's end inside a paragraph, where no line of theirs matches
    /// alone.
    fn add_wrapped(&self, text: &str, found: &mut Vec<Range<usize>>) {
        let mut joined = String::with_capacity(text.len());
        let mut lines = text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let is_prose = |line: &str| !line.trim().is_empty() && !line.contains("| ");
            match line.strip_suffix('\n') {
                Some(words)
                    if is_prose(line) && lines.peek().is_some_and(|next| is_prose(next)) =>
                {
                    joined.extend([words, " "])
                }
                _ => joined += line,
            }
        }
        for wrapped in self.pattern.find_iter(&joined) {
            if wrapped.as_str().contains('\n') || !text[wrapped.range()].trim().contains('\n') {
                continue;
            }
            let lines = line_at(text, wrapped.start()).start..line_at(text, wrapped.end() - 1).end;
            let position = found.partition_point(|other| other.end <= lines.start);
            if found
                .get(position)
                .is_none_or(|next| next.start >= lines.end)
            {
                found.insert(position, lines);
            }
        }
    }
}

/// The line that holds `position`, with its line end.
fn line_at(text: &str, position: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memrchr(b'\n', &bytes[..position]).map_or(0, |end| end + 1);
    start..memchr(b'\n', &bytes[position..]).map_or(text.len(), |end| position + end + 1)
}

fn start_of_last_lines(text: &str, count: usize) -> usize {
    let mut start = text.len();
    for _ in 0..count {
        if start == 0 {
            break;
        }
        start = line_at(text, start - 1).start;
    }
    start
}

/// The lines that match, each with `around` lines on either side. The first row of each table is
/// tagged with its header.
pub fn matching(
    name: Arc<str>,
    segments: Segments,
    pattern: Regex,
    around: usize,
) -> impl Iterator<Item = Result<Passage, Fault>> {
    let mut matcher = Matcher::new(name, pattern, around);
    let mut last_header = None;
    segments.flat_map(move |segment| {
        let (place, text) = match segment.map(|segment| (segment.place, segment.content)) {
            Ok((place, Content::Text(text))) => (place, text),
            other => return Vec::from_iter(other.err().map(Err)),
        };
        let found = matcher.find(&place, &text);
        let mut passages = Vec::new();
        for mut line in matcher.lines(&place, &text, &found) {
            let header = line.head.header_of(line.text.trim_end());
            if header != last_header
                && let Some(header) = &header
            {
                line.label = Label::under(&line.place, &header.replace('\n', " "));
            }
            last_header = header;
            if !line.text.ends_with('\n') {
                line.text.push('\n');
            }
            passages.push(Ok(line));
        }
        passages
    })
}
