//! Carries the keys that a person added to a JSON file over to its next version.

use std::{collections::HashMap, ops::Range};

use super::tree::{self, Node};
use crate::editors::{Additions, source::spliced};

/// Each added key goes to the end of its object in `text`.
pub fn carried_into(text: &str, additions: &Additions) -> String {
    let theirs = tree::nodes(&additions.text);
    let mut holds_addition: Vec<bool> = theirs
        .iter()
        .map(|node| additions.keys.contains(&node.path))
        .collect();
    for (index, node) in theirs.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            holds_addition[parent] |= holds_addition[index];
        }
    }
    let nodes = tree::nodes(text);
    let ours: HashMap<_, &Node> = nodes.iter().map(|node| (node.path, node)).collect();
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    // For each of their containers that we have too, ours and how many members it has by now.
    let mut shared: HashMap<usize, (&Node, usize)> = HashMap::new();
    for (index, node) in theirs
        .iter()
        .enumerate()
        .filter(|(index, _)| holds_addition[*index])
    {
        let parent = node.parent.and_then(|parent| shared.get_mut(&parent));
        match (ours.get(&node.path), parent) {
            (Some(own), _) if own.bracket(text) == node.bracket(&additions.text) => {
                shared.insert(index, (own, own.children));
            }
            (Some(own), Some(_)) => edits.push((
                own.bytes.clone(),
                additions.text[node.bytes.clone()].to_owned(),
            )),
            (None, Some((container, members))) => {
                let end = text[..container.bytes.end - 1].trim_end().len();
                let start = additions.text[..node.start()].trim_end().len();
                let comma = if *members > 0 { "," } else { "" };
                *members += 1;
                edits.push((
                    end..end,
                    format!("{comma}{}", &additions.text[start..node.bytes.end]),
                ));
            }
            (_, None) => {}
        }
    }
    edits.sort_by_key(|(bytes, _)| bytes.start);
    spliced(text, edits)
}
