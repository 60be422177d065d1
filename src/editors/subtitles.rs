//! SRT and WebVTT: the text of each cue is prose. In a cue with two speakers, each has a piece.

use std::ops::Range;

use super::{
    Editor, Prose, Span, Written,
    lines::Wrapping,
    source::{Source, spliced},
};
use crate::{contract::warning::Warning, text::Fault};

const ARROW: &str = "-->";

pub struct Subtitles {
    source: Source,
    is_web_vtt: bool,
    prose: Vec<Prose>,
    /// By piece.
    slots: Vec<(Range<usize>, Wrapping)>,
}

impl Subtitles {
    pub fn open(source: Source, is_web_vtt: bool) -> Result<Self, Fault> {
        let text = &source.text;
        let lines = lines(text);
        let is_whole = match is_web_vtt {
            true => text.starts_with("WEBVTT"),
            false => {
                text.trim().is_empty() || lines.iter().any(|line| is_timing(&text[line.clone()]))
            }
        };
        if !is_whole {
            return Err(Fault::damaged(if is_web_vtt { "WebVTT" } else { "SRT" }));
        }

        let mut prose = Vec::new();
        let mut slots = Vec::new();
        for mut speech in speeches(text, &lines, is_web_vtt) {
            speech[0].start = speech[0].end - without_dash(&text[speech[0].clone()]).len();
            let words: Vec<&str> = speech.iter().map(|line| &text[line.clone()]).collect();
            let Some(mut piece) = Prose::new(
                source.place(speech[0].start),
                vec![Span::Text(words.join("\n"))],
            ) else {
                continue;
            };
            let breaks = speech
                .windows(2)
                .map(|pair| text[pair[0].end..pair[1].start].to_owned())
                .collect();
            slots.push((
                speech[0].start..speech[speech.len() - 1].end,
                Wrapping::take(&mut piece, breaks),
            ));
            prose.push(piece);
        }
        Ok(Self {
            source,
            is_web_vtt,
            prose,
            slots,
        })
    }

    /// SRT has no escapes, so the signs that a player would act on become others that look like
    /// them.
    fn escaped(&self, text: &str) -> String {
        if self.is_web_vtt {
            return text
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace(ARROW, "--&gt;");
        }
        let starts_tag =
            |rest: &str| rest.starts_with(|next: char| next.is_ascii_alphabetic() || next == '/');
        let plain = |(at, character): (usize, char)| match character {
            '<' if starts_tag(&text[at + 1..]) => '‹',
            _ => character,
        };
        text.char_indices()
            .map(plain)
            .collect::<String>()
            .replace(ARROW, "→")
    }

    fn notes(&self) -> Vec<Warning> {
        let text = &self.source.text;
        let has_comments = self.is_web_vtt
            && ["\nNOTE", "\rNOTE"]
                .iter()
                .any(|start| text.contains(start));
        let has_speakers = text.contains("<v ") || text.contains("<v.");
        [
            has_comments.then_some(Warning::Comments),
            has_speakers.then_some(Warning::Speakers),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

impl Editor for Subtitles {
    fn prose(&self) -> &[Prose] {
        &self.prose
    }

    fn write(&self, replacements: &[Option<Vec<Span>>]) -> Result<Written, Fault> {
        let written = |span: &Span| match span {
            Span::Text(text) => self.escaped(text),
            Span::Mark(mark) => mark.kept.raw().to_owned(),
        };
        let edits = self
            .slots
            .iter()
            .zip(replacements)
            .filter_map(|((bytes, wrapping), spans)| {
                Some((
                    bytes.clone(),
                    wrapping
                        .restore(spans.as_ref()?)
                        .iter()
                        .map(written)
                        .collect(),
                ))
            });
        Ok(self
            .source
            .encode(&spliced(&self.source.text, edits), self.notes()))
    }
}

/// Each line, without the white space around it.
fn lines(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut lines = Vec::new();
    for line in text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }) {
        let end = start + line.trim_end().len();
        lines.push(end - line.trim().len()..end);
        start += line.len();
    }
    lines
}

fn is_timing(line: &str) -> bool {
    let is_time = |time: &str| {
        time.contains(':')
            && time
                .chars()
                .all(|digit| "0123456789:,. \t-".contains(digit))
    };
    line.split_once(ARROW)
        .is_some_and(|(start, _)| is_time(start))
}

/// The lines of each speaker in each cue. None is empty.
fn speeches(text: &str, lines: &[Range<usize>], is_web_vtt: bool) -> Vec<Vec<Range<usize>>> {
    let line_at = |index: usize| lines.get(index).map_or("", |line| &text[line.clone()]);
    let mut speeches: Vec<Vec<Range<usize>>> = Vec::new();
    let mut is_in_cue = false;
    let mut runs_on = false;
    for (index, bytes) in lines.iter().enumerate() {
        let line = line_at(index);
        let is_number =
            line.bytes().all(|digit| digit.is_ascii_digit()) && is_timing(line_at(index + 1));
        if is_timing(line) || line.is_empty() || is_number {
            // In SRT, players show the text that follows a stray blank line.
            is_in_cue = is_timing(line) || is_in_cue && !is_web_vtt;
            runs_on = false;
        } else if is_in_cue {
            let is_new_speaker = without_dash(line).len() < line.len() || line.starts_with("<v");
            match speeches.last_mut() {
                Some(speech) if runs_on && !is_new_speaker => speech.push(bytes.clone()),
                _ => speeches.push(vec![bytes.clone()]),
            }
            runs_on = true;
        }
    }
    speeches
}

/// The dash that marks a speaker's turn is no part of the words.
fn without_dash(line: &str) -> &str {
    line.strip_prefix(['-', '–', '—'])
        .map_or(line, str::trim_start)
}
