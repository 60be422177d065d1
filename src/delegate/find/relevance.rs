//! A true quote is evidence only if it has something to do with the question.

use std::collections::HashSet;

use crate::{
    contract::results::Evidence,
    evidence::Quoted,
    search::Query,
    text::{stop_words::is_stop_word, words},
};

/// The words with which a model frames any quote.
const FRAMING: [&str; 9] = [
    "answer",
    "text",
    "says",
    "states",
    "sentence",
    "quote",
    "passage",
    "according",
    "line",
];

/// Sets aside each quote that shares no word with the question, `terms` or the reply's own words.
/// A reply that is only a quote claims nothing beside it, and stays as it is.
pub fn keep_relevant(quoted: &mut Quoted, question: &str, terms: &[String]) {
    let own_words = quoted.own_words();
    if !own_words.contains(char::is_alphanumeric) {
        return;
    }
    let asked = [question]
        .into_iter()
        .chain(terms.iter().map(String::as_str))
        .flat_map(telling_words);
    let answered =
        telling_words(&own_words).filter(|word| !FRAMING.contains(&word.to_lowercase().as_str()));
    let subject: Vec<&str> = asked.chain(answered).collect();
    // A query knows `RetryBackoff` only by its parts, so `retrybackoff` has to be compared whole.
    let whole_words: HashSet<String> = subject.iter().map(|word| word.to_lowercase()).collect();
    let query = Query::of_words(subject.into_iter());
    quoted.retain(|Evidence { quote, header, .. }| {
        let mut words =
            telling_words(quote).chain(header.iter().flat_map(|header| telling_words(header)));
        words.any(|word| query.found_in(word) > 0 || whole_words.contains(&word.to_lowercase()))
    });
}

fn telling_words(text: &str) -> impl Iterator<Item = &str> {
    words::split(text).filter(|word| !is_stop_word(word))
}
