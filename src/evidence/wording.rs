//! Whether some words stand in the source as they are. Only case, spacing, punctuation and articles
//! may differ.

use std::ops::Range;

use super::{source::Source, words::Word};

/// The words to look for.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    /// Whether the source may lack an article that it has. The `A` of a name is no article.
    pub may_lose_articles: bool,
}

impl Wording<'_> {
    /// The words of `source` that match it, starting with the one at `start`.
    pub fn at(&self, source: &Source, start: usize) -> Option<Range<usize>> {
        let (matched, end) = self.start_at(source, start);
        (matched == self.words.len()).then_some(start..end)
    }

    /// How many of its first words the source has at `start`, and where they end there.
    pub fn start_at(&self, source: &Source, start: usize) -> (usize, usize) {
        let mut own = 0;
        let mut other = start;
        let mut matched = (0, start);
        while let (Some(word), Some(found)) = (self.words.get(own), source.words.get(other)) {
            let next = self.words.get(own + 1);
            let next_found = source.words.get(other + 1);
            if word.hash == found.hash {
                (own, other) = (own + 1, other + 1);
            } else if next.is_some_and(|next| found.joins(word, next, self.text)) {
                (own, other) = (own + 2, other + 1);
            } else if next_found.is_some_and(|next| word.joins(found, next, source.text())) {
                (own, other) = (own + 1, other + 2);
            } else if self.may_lose_articles && next.is_some() && word.is_article(self.text) {
                own += 1;
                continue;
            } else if other > start && found.is_article(source.text()) {
                other += 1;
                continue;
            } else {
                break;
            }
            matched = (own, other);
        }
        matched
    }

    /// The positions in `source` at which a match could start.
    pub fn starts<'s>(&self, source: &'s Source) -> impl Iterator<Item = usize> + 's {
        let mut firsts = self.words.iter().take(2).map(|word| word.hash);
        let first = firsts.next();
        let second = firsts
            .next()
            .filter(|_| self.may_lose_articles && self.words[0].is_article(self.text));
        let positions = source.words.iter().enumerate();
        positions
            .filter(move |(_, word)| [first, second].contains(&Some(word.hash)))
            .map(|(index, _)| index)
    }
}
