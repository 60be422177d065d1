//! Lists of words that help to tell a name from other text. Each test takes a word in lower case.

use std::{collections::HashSet, sync::LazyLock};

use crate::text::stop_words;

pub const TITLES: &str = "mr mrs ms miss mx dr prof professor sir dame lady lord rev judge herr frau \
    mme mlle madame monsieur sra srta senor senora signor signora dott";
pub const PARTICLES: &str = "van von de der den del della di da dos du la le bin ibn al el ter ten";

/// These are names too, so they count as one only where they are capitalised.
const ALSO_NAMES: &str = "abbey amber angel april archer art ash august autumn baker ball banks \
    bar barber bass bates beach bell berry best bill bird bishop black blue bob bond book booth \
    branch bridge bridges bright brook brooks brown bud burns bush butcher butler camp can carly \
    carol carpenter carter case castle chambers chance chase cherry child chip christian church \
    clay cliff close cook cooper cotton court crane cross crystal daisy dale dawn day dean drew \
    driver duke earl early east elle english fair faith farmer field fields fine fish fisher \
    flood flower flowers ford forest foster fox frank free french friend frost gale gardener \
    gates gene glass glen gold golden good grace grant gray green grey guest guy hall hand hardy \
    hart hay hazel head heath heather hill holiday holly hood hope house hunt hunter iris ivy \
    jack jay job joy june just key king knight lake lamb lane law light lily little lock long \
    love low major man march mark marsh marshall mason masters max may mercy miles mill miller \
    mills moon moss nick noble north olive page park parks pat patience pearl penny pool pope \
    porter post potter power powers price prince rain ray read reed rice rich river rivers rob \
    robin rock rod rose royal ruby rush sage sandy sharp shepherd short silver singer sky small \
    smart smith snow south spring star sterling stone storm story street strong sue summer \
    summers sun swift tailor victor violet wade walker wall ward waters way weaver weeks well \
    wells welsh west white wild will winter wise wolf wood woods young";

/// These are often capitalised, and are seldom names.
const SELDOM_NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday january february \
    march april may june july august september october november december today tomorrow yesterday \
    mon tue wed thu fri sat feb mar apr jul aug sep sept oct nov dec \
    dear hi hello hey thanks thank please sorry yours sincerely regards best kind good welcome ok \
    subject date cc fwd name first last full address phone mobile fax tel mail email website desk \
    invoice total subtotal amount tax price quantity item description order customer supplier payment \
    due balance account number bank page table figure section chapter article paragraph part annex \
    appendix schedule clause rule act law protocol convention court government state republic ministry \
    department office general public national international supreme high council commission agreement \
    contract party company report summary note notes comment comments title text sheet slide header \
    footer picture chart content click edit master second third fourth fifth level example new next \
    people things everything everyone something someone let see read write use get make need want \
    call ask tell look come go take give find try add check send keep time work suite apt user bot \
    question answer attachment message english french german spanish british american european";

/// What an everyday word may gain, with what it loses for that.
const INFLECTIONS: [(&str, &str); 12] = [
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("ly", "le"),
    ("ily", "y"),
];
const NO_NAMES_END_IN: &str = "tion tions sion sions ment ments ness ity ities ally ously ively";

fn set_of(list: &'static str) -> HashSet<&'static str> {
    list.split_whitespace().collect()
}

static NAMES_TOO: LazyLock<HashSet<&str>> = LazyLock::new(|| set_of(ALSO_NAMES));
static NO_NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| set_of(SELDOM_NAMES));
static EVERYDAY: LazyLock<HashSet<&str>> =
    LazyLock::new(|| set_of(include_str!("everyday_words.txt")));

pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub fn is_also_name(word: &str) -> bool {
    NAMES_TOO.contains(word)
}

/// Whether its capital letter is no reason to take it for a name.
pub fn is_common(word: &str) -> bool {
    stop_words::is_stop_word(word) || NO_NAMES.contains(word) || is_in(TITLES, word)
}

/// Whether it is an English word that people seldom have as a name.
pub fn is_everyday(word: &str) -> bool {
    if is_also_name(word) {
        return false;
    }
    for (gained, lost) in INFLECTIONS {
        let Some(start) = word.strip_suffix(gained) else {
            continue;
        };
        let stem = format!("{start}{lost}");
        if EVERYDAY.contains(&*stem) || NO_NAMES.contains(&*stem) {
            return true;
        }
    }
    // Shorter ones with these endings are names, such as Sally and Clement.
    word.len() > 8 && NO_NAMES_END_IN.split(' ').any(|end| word.ends_with(end))
}

/// Whether no list has it, so that it may well be a name.
pub fn is_unusual(word: &str) -> bool {
    !is_common(word) && !is_also_name(word) && !is_everyday(word)
}

/// Whether it is a word of the language that is nobody's name.
pub fn is_plain(word: &str) -> bool {
    is_everyday(word) || is_common(word) && !is_also_name(word)
}

/// Whether it may be a name, even where it has no capital.
pub fn may_be_name(word: &str) -> bool {
    word.len() > 1 && !is_common(word) && !is_everyday(word)
}
