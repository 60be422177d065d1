//! A denial is a reply which says that the source holds no answer.

use std::sync::LazyLock;

use regex::Regex;

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"NOT[ _]FOUND|(?i:^\W*(?:answer\W+)?(?:not found|none\W*$|nothing\W*$|nothing (?:relevant|found|here|in))",
        r"|\b(?:text|passages?|excerpts?|documents?|context|input|question|files?|notes?|logs?)(?: \w+)? (?:does not|doesn.t|do not|don.t) (?:\w+ly )?",
        r"(?:say|mention|contain (?:any|the answer|information)|provide|specify|state|answer|discuss|give)",
        r"|\bI (?:could ?n.t|can ?not|can.t|could not|did not|didn.t|am unable to|was unable to) (?:find|see|locate)|\bI found no",
        r"|\bno (?:relevant |specific )?(?:information|mention|answer)\b|\bnothing relevant",
        r"|\b(?:not|isn.t) (?:\w+ly )?(?:found|mentioned|stated|specified|provided|given) in the (?:\w+ )?(?:text|passages?|excerpts?|documents?|context|input))",
        r"|未找到|没有找到|没有提到|未提及",
    ))
    .expect("a valid pattern")
});

/// A log may itself say "not found", so `own_words` must be without the reply's quotes.
pub fn is_denial(own_words: &str) -> bool {
    DENIAL.is_match(own_words)
}
