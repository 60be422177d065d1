//! A part is the material of one request.

use crate::{
    contract::error::Result,
    text::{Label, Passage, Picture},
};

/// Text, or a single picture.
#[derive(Default)]
pub struct Part {
    pub passages: Vec<Passage>,
    pub tokens: usize,
}

impl Part {
    /// As the model sees it, each passage after its label.
    pub fn text(&self) -> String {
        let mut rendered = String::new();
        let mut previous = None;
        for passage in &self.passages {
            rendered += &passage.label_after(previous.replace(passage));
            rendered += &passage.text;
            if !rendered.ends_with('\n') && passage.label != Label::Bare {
                rendered.push('\n');
            }
        }
        rendered
    }

    /// The picture, with its file's name.
    pub fn picture(&self) -> Option<(&str, &Picture)> {
        let passage = self.passages.first()?;
        Some((&passage.name, passage.picture.as_deref()?))
    }

    /// Its text, to look a reply up in.
    pub fn sources(&self) -> impl Iterator<Item = Result<Passage>> {
        self.passages
            .iter()
            .cloned()
            .map(Passage::into_text)
            .map(Ok)
    }

    /// Whether its first passage has this label.
    pub fn has_label(&self, label: &Label) -> bool {
        self.passages
            .first()
            .is_some_and(|passage| passage.label == *label)
    }

    /// How far it moves the position in the material.
    pub fn length(&self) -> u64 {
        self.passages.iter().map(Passage::length).sum()
    }

    /// Where the part came from, for the note on it.
    pub fn title(&self) -> String {
        match &self.passages[..] {
            [first, .., last] => {
                let first = first.title();
                let last = last.title();
                format!(
                    "{} … {}",
                    first.split(" … ").next().unwrap_or(&first),
                    last.rsplit(" … ").next().unwrap_or(&last)
                )
            }
            only => only.iter().map(Passage::title).collect(),
        }
    }
}
