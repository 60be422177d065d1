//! Stop words are the common words that say nothing of a text's subject.

use std::{collections::HashSet, sync::LazyLock};

const ENGLISH: &str = "a about above after again against all also although am an and another any anyone anything are as \
    at be because been before being below between both but by can cannot could d did do does doing down during each \
    either else even ever every few for from further had has have having he her here hers him his how however i if in \
    into is it its itself just ll m many may me might more most much must my neither no nobody none nor not nothing now \
    of off on once one only or other our out over own per re s same shall she should since so some such t than that \
    the their them then there these they this those though through thus to too under unless until up upon us ve very \
    via was we were what when where whether which while who whom whose why will with within without would yes yet you \
    your";
/// The articles, conjunctions and commonest prepositions and verbs of German, French, Spanish and
/// Italian.
const OTHERS: &str = "der die das den dem des ein eine einen einem und oder ist sind von mit zu im auf für es ja nein \
    le la les un une du de et ou est sont dans pour que qui au il elle oui el los las una y o del en por para con sí \
    lo gli e è di che 的 了 是 在 の は が を に";

static WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| ENGLISH.split(' ').chain(OTHERS.split(' ')).collect());

/// It takes a word in lower case.
pub fn is_english_stop_word(word: &str) -> bool {
    ENGLISH.split(' ').any(|known| known == word)
}

/// In any case.
pub fn is_stop_word(word: &str) -> bool {
    WORDS.contains(word.to_lowercase().as_str())
}
