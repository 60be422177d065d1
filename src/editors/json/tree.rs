//! The values of a JSON text, each with its place in the text and the path that leads to it.

use std::ops::Range;

use crate::base::{
    fingerprint::{self, Fingerprint},
    json,
};

pub struct Node {
    /// Of the names and indexes that lead to it.
    pub path: Fingerprint,
    /// An index among the nodes. None for the outermost value.
    pub parent: Option<usize>,
    /// Its name without the quotation marks. It is empty in an array.
    pub name: Range<usize>,
    /// With its quotation marks or its brackets.
    pub bytes: Range<usize>,
    pub children: usize,
}

impl Node {
    /// The bracket that opens it. None for a value that holds no others.
    pub fn bracket(&self, text: &str) -> Option<char> {
        text[self.bytes.clone()]
            .chars()
            .next()
            .filter(|first| "{[".contains(*first))
    }

    /// Where it starts if its name is counted.
    pub fn start(&self) -> usize {
        if self.name.start > 0 {
            self.name.start - 1
        } else {
            self.bytes.start
        }
    }
}

/// `text` is valid JSON. A value comes before those that it holds.
pub fn nodes(text: &str) -> Vec<Node> {
    let is_between = |character: char| character.is_whitespace() || ",:".contains(character);
    let mut nodes: Vec<Node> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut name = 0..0;
    let mut end = 0;
    while let Some(gap) = text[end..].find(|character| !is_between(character)) {
        let start = end + gap;
        let rest = &text[start..];
        end = start + token_length(rest);
        if rest.starts_with(['}', ']']) {
            if let Some(closed) = open.pop() {
                nodes[closed].bytes.end = end;
            }
            continue;
        }
        if rest.starts_with('"') && text[end..].trim_start().starts_with(':') {
            name = start + 1..end - 1;
            continue;
        }
        let parent = open.last().copied();
        let path = parent.map(|parent| next_path(&mut nodes[parent], text, &name));
        if rest.starts_with(['{', '[']) {
            open.push(nodes.len());
        }
        nodes.push(Node {
            path: path.unwrap_or_default(),
            parent,
            name: std::mem::take(&mut name),
            bytes: start..end,
            children: 0,
        });
    }
    nodes
}

fn token_length(rest: &str) -> usize {
    match rest.as_bytes()[0] {
        b'"' => json::string_length(rest),
        b'{' | b'[' | b'}' | b']' => 1,
        _ => rest
            .find(|next: char| next.is_whitespace() || ",}]".contains(next))
            .unwrap_or(rest.len()),
    }
}

/// Counts one more child of `parent`, and gives its path. A name is the same however it is escaped.
fn next_path(parent: &mut Node, text: &str, name: &Range<usize>) -> Fingerprint {
    parent.children += 1;
    let step = if name.start == 0 {
        format!("[{}", parent.children)
    } else {
        let literal = &text[name.start - 1..name.end + 1];
        let name: String = serde_json::from_str(literal).unwrap_or_else(|_| literal.to_owned());
        format!(".{name}")
    };
    fingerprint::of([&parent.path, step.as_bytes()].concat())
}
