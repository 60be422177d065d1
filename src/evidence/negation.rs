//! A quote that drops or adds a "not" says the opposite of its source, however well its other words
//! match.

/// In the main European languages. `t` is what is left of "doesn't" and the like.
const WORDS: &str = "not no never cannot neither none nobody nothing t nicht kein keine keinen keinem keiner keines nie \
    niemals ne n pas jamais aucun aucune nunca ningún ninguna non mai nessun nessuna não niet geen nooit inte ikke ej не нет";
/// These turn a quote around if it loses one from its middle, but a true quote may well end before
/// one.
const EXCEPTIONS: &str =
    "nor without unless except ohne außer sans sauf sin salvo senza sem zonder без";
/// In Chinese, Japanese and Korean, where a word is only a letter, these are looked for in the
/// text.
const STARTS: [&str; 14] = [
    "不",
    "没",
    "沒",
    "未",
    "无",
    "無",
    "非",
    "勿",
    "ない",
    "なかっ",
    "せん",
    "ず",
    "않",
    "없",
];
const PREFIXES: [&str; 8] = ["un", "in", "im", "il", "ir", "dis", "non", "de"];

/// `before` and `after` are the text around the word.
pub fn is_negation(before: &str, word: &str, after: &str) -> bool {
    if word.len() > 9 {
        return false;
    }
    let starts_negation = |start: &&str| {
        start
            .strip_prefix(word)
            .is_some_and(|rest| after.starts_with(rest))
    };
    match word.to_lowercase().as_str() {
        "t" => before.ends_with(['\'', '’']),
        "n" => after.starts_with(['\'', '’']),
        // As in "Invoice No. 12".
        "no" => !after
            .trim_start_matches(['.', ':', ' '])
            .starts_with(|next: char| next.is_ascii_digit()),
        lower => {
            WORDS.split(' ').any(|known| known == lower)
                || !word.is_ascii() && STARTS.iter().any(starts_negation)
        }
    }
}

pub fn is_exception(word: &str) -> bool {
    EXCEPTIONS.split(' ').any(|known| known == word)
}

/// Such as "valid" and "invalid".
pub fn are_opposites(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(str::to_lowercase);
    let negates = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|prefix| PREFIXES.contains(&prefix))
    };
    negates(&a, &b) || negates(&b, &a)
}
