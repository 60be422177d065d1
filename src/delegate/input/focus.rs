//! `terms` and `read_tokens` in an ask or a map: the model reads only the best passages, in their
//! own order.

use std::{iter, sync::Arc};

use crate::{
    contract::{arguments::Handling, error::Result, results::Coverage, warning::Warning},
    delegate::{
        answer::{JsonSchema, Model},
        fit::{Extent, Passages, estimate, likely_prefix_within, likely_tokens},
    },
    search::{Query, Ranked, Ranking},
    text::{Passage, Segment},
};

pub struct Focus {
    query: Query,
    read_tokens: Option<usize>,
}

/// What is read of some material.
#[derive(Default)]
pub struct Excerpt {
    /// None if all of it is.
    passages: Option<Vec<Passage>>,
    pub coverage: Option<Coverage>,
    pub warning: Option<Warning>,
}

#[derive(Default)]
struct Size {
    bytes: u64,
    tokens: usize,
    has_pictures: bool,
}

impl Focus {
    /// None if the call reads everything.
    pub fn new(model: &Model, handling: &Handling) -> Option<Self> {
        let of_schema = model
            .schema
            .as_ref()
            .map(JsonSchema::words)
            .unwrap_or_default();
        let query = Query::new(
            &[model.prompt, &of_schema].join(" "),
            handling.terms.as_deref().unwrap_or_default(),
        );
        let read_tokens = handling.read_tokens.map(|tokens| tokens as usize);
        (handling.terms.is_some() || read_tokens.is_some()).then_some(Self { query, read_tokens })
    }

    /// About how much is read of material of this size. The cautious estimate is about twice the
    /// likely one.
    pub fn limit(&self, model: &Model, extent: Extent) -> Extent {
        let most = self
            .read_tokens
            .map_or(model.budget.room(1), |tokens| tokens.saturating_mul(2));
        if extent.tokens <= most {
            return extent;
        }
        let likely_tokens = self
            .read_tokens
            .unwrap_or(most / 2)
            .min(extent.likely_tokens);
        Extent {
            tokens: most,
            likely_tokens,
            pictures: 0,
            ..extent
        }
    }

    /// `whole` is the material as it is read if it fits, and `plain` the same before any folding,
    /// which `folds` asks for.
    pub fn choose(
        &self,
        model: &Model,
        whole: Passages,
        plain: Passages,
        folds: bool,
    ) -> Result<Excerpt> {
        let budget = self.read_tokens.unwrap_or(model.budget.room(1));
        let size = self.measure(model, whole, budget)?;
        if size.tokens <= budget {
            let coverage = Coverage {
                read_bytes: size.bytes,
                total_bytes: size.bytes,
                unread: None,
            };
            return Ok(Excerpt {
                coverage: Some(coverage),
                ..Excerpt::default()
            });
        }

        let (ranked, has_pictures) = self.rank(plain, budget, folds)?;
        let mut left = budget;
        let mut chosen = Vec::new();
        for mut best in ranked.passages {
            match left.checked_sub(self.cost(model, &best.passage.shortened(), None)) {
                Some(rest) => left = rest,
                None if chosen.is_empty() => {
                    let text = &mut best.passage.text;
                    text.truncate(
                        likely_prefix_within(text, budget).max(text.ceil_char_boundary(1)),
                    );
                    left = 0;
                }
                None => break,
            }
            chosen.push(best);
        }
        chosen.sort_by_key(|ranked| ranked.position);

        let passages: Vec<Passage> = chosen.into_iter().map(|ranked| ranked.passage).collect();
        let read_bytes = passages
            .iter()
            .map(|passage| passage.text.len() as u64)
            .sum();
        let coverage = Coverage {
            read_bytes,
            total_bytes: ranked.total_bytes,
            unread: None,
        };
        let warning = (has_pictures || size.has_pictures).then_some(Warning::PicturesLeftOut);
        Ok(Excerpt {
            passages: Some(passages),
            coverage: Some(coverage),
            warning,
        })
    }

    /// It stops counting once the material is over `budget`.
    fn measure(&self, model: &Model, material: Passages, budget: usize) -> Result<Size> {
        let mut size = Size::default();
        let mut previous = None;
        for passage in material {
            let passage = passage?;
            size.bytes += passage.text.len() as u64;
            size.tokens += self.cost(model, &passage, previous.as_ref());
            size.has_pictures |= passage.picture.is_some() && passage.ocr.is_none();
            previous = Some(passage);
            if size.tokens > budget {
                break;
            }
        }
        Ok(size)
    }

    /// `read_tokens` counts what the model is likely to see. What must fit one request is measured
    /// with caution.
    fn cost(&self, model: &Model, passage: &Passage, previous: Option<&Passage>) -> usize {
        let label = passage.label_after(previous);
        match self.read_tokens {
            Some(_) => likely_tokens(&label) + likely_tokens(&passage.text),
            None => estimate(&label) + 2 + model.ruler().measure(&passage.text),
        }
    }

    /// It also says whether there were pictures.
    fn rank(&self, material: Passages, budget: usize, folds: bool) -> Result<(Ranked, bool)> {
        let mut ranking = Ranking::new(&self.query, budget);
        let mut material = material.peekable();
        let mut has_pictures = false;
        while let Some(first) = material.next().transpose()? {
            let name = first.name.clone();
            let of_same_file = |next: &Result<Passage>| {
                next.as_ref()
                    .is_ok_and(|next| Arc::ptr_eq(&next.name, &name))
            };
            let passages =
                iter::once(first).chain(iter::from_fn(|| material.next_if(of_same_file)?.ok()));
            let segments = passages.map(Passage::into_text).filter_map(|passage| {
                has_pictures |= passage.picture.is_some();
                let segment = Segment {
                    ocr: passage.ocr,
                    ..Segment::text(passage.place, passage.text)
                };
                passage.picture.is_none().then_some(Ok(segment))
            });
            ranking
                .add_file(&name, segments, folds)
                .map_err(|fault| fault.of_file(&name))?;
        }
        Ok((ranking.finish(), has_pictures))
    }
}

impl Excerpt {
    /// What the model is sent. `whole` gives all of the material.
    pub fn passages<'a>(&'a self, whole: impl FnOnce() -> Passages<'a>) -> Passages<'a> {
        self.passages.as_ref().map_or_else(whole, |passages| {
            Box::new(passages.iter().map(Passage::shortened).map(Ok))
        })
    }

    /// The same with the source's own spacing, for quotes.
    pub fn source<'a>(&'a self, whole: impl FnOnce() -> Passages<'a>) -> Passages<'a> {
        self.passages
            .as_ref()
            .map_or_else(whole, |passages| Box::new(passages.iter().cloned().map(Ok)))
    }
}
