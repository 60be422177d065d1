//! A find stops at its first answer. These are the other places that rank about as well, for
//! `also`.

use std::sync::Arc;

use crate::{
    contract::results::{Evidence, OtherPlace},
    search::RankedPassage,
    text::{Passage, Place},
};

const MOST_PLACES: usize = 5;
/// Only so many of the best passages are remembered.
const CANDIDATES: usize = 200;

pub struct Others(Vec<RankedPassage>);

impl Others {
    pub fn new(ranked: &[RankedPassage]) -> Self {
        Self(ranked.iter().take(CANDIDATES).cloned().collect())
    }

    /// The passages that `evidence` does not quote, and that are nearly as good as the best one
    /// that it does.
    pub fn beside(&self, evidence: &[Evidence]) -> Vec<OtherPlace> {
        let is_quoted = |passage: &Passage| evidence.iter().any(|found| passage.holds(found));
        let best_quoted = self.0.iter().find(|ranked| is_quoted(&ranked.passage));
        let least = best_quoted
            .or(self.0.last())
            .map_or(0.0, |ranked| ranked.least_rival);

        let mut places = Vec::new();
        for ranked in self
            .0
            .iter()
            .filter(|ranked| ranked.score >= least && ranked.has_terms)
        {
            if !is_quoted(&ranked.passage) {
                add(&mut places, &ranked.passage.name, &ranked.passage.place);
            }
            for (name, place) in &ranked.twins {
                add(&mut places, name, place);
            }
        }
        places
    }
}

fn add(places: &mut Vec<OtherPlace>, name: &Arc<str>, place: &Place) {
    let new = OtherPlace {
        path: (**name).into(),
        place: place.fields(),
    };
    if places.len() < MOST_PLACES
        && !places
            .iter()
            .any(|old| old.path == new.path && old.place == new.place)
    {
        places.push(new);
    }
}
