//! SRT and WebVTT: the text of each cue is prose. In a cue with two speakers, each has a piece.

use std::ops::Range;

use super::{
    Contents, Editor, Replacements, SlotTexts, Surroundings, Written,
    lines::{Wrapping, lines},
    prose::written,
    source::Source,
};
use crate::{contract::warning::Warning, text::Fault};

const ARROW: &str = "-->";

pub struct Subtitles {
    contents: Contents,
    is_web_vtt: bool,
    /// By slot, of which each has one piece.
    wrappings: Vec<Wrapping>,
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

        let mut contents = Contents::default();
        let mut wrappings = Vec::new();
        for mut speech in speeches(text, &lines, is_web_vtt) {
            speech[0].start = speech[0].end - without_dash(&text[speech[0].clone()]).len();
            wrappings.extend(Wrapping::add_lines(&mut contents, &source, &speech));
        }
        contents.parts.push(source);
        Ok(Self {
            contents,
            is_web_vtt,
            wrappings,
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
        let text = &self.contents.parts[0].text;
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
    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn render(&self, slot: usize, replacements: &Replacements) -> String {
        let spans = replacements[slot].as_deref().unwrap_or_default();
        written(&self.wrappings[slot].restore(spans), |text| {
            self.escaped(text)
        })
    }

    fn assemble(&self, texts: SlotTexts, _: &Surroundings) -> Result<Written, Fault> {
        Ok(self.contents.parts[0].encode(&self.contents.filled(0, &texts), self.notes()))
    }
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
            // In SRT, players show the text that follows a stray blank line. In WebVTT, only a
            // line with not even a space ends a cue.
            let has_space = text[bytes.end..].starts_with([' ', '\t']);
            is_in_cue =
                is_timing(line) || is_in_cue && (!is_web_vtt || line.is_empty() && has_space);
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
