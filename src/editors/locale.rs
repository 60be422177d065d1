//! Some locale files name their own language, which must then follow the new file's name.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

/// A language at the end of a name, perhaps with its script and its region.
static LOCALE: LazyLock<Regex> = LazyLock::new(|| {
    let language = "[a-z]{2}|ast|ckb|fil|gsw|haw|kok|yue";
    let pattern = format!(
        "(?:^|[_.-])((?:{language})(?:[_-][A-Z][a-z]{{3}})?(?:[_-](?:[A-Z]{{2}}|[0-9]{{3}}))?)$"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// The locales in the names of a source and of its new file.
#[derive(Default)]
pub struct Locales {
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
}

impl Locales {
    pub fn of(source: &Path, target: &Path) -> Self {
        let old = in_name(source);
        Self {
            new: in_name(target).filter(|new| Some(new) != old.as_ref()),
            old,
        }
    }
}

fn in_name(path: &Path) -> Option<String> {
    Some(LOCALE.captures(path.file_stem()?.to_str()?)?[1].to_owned())
}
