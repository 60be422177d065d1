//! `--workspace` and `--private` take several folders, because that is how a host expands a list.
//! Beside a command that has words of its own, they must leave those words alone.

use std::{ffi::OsString, path::Path};

use crate::{
    base::location::expand_home,
    settings::table::{ALL, Kind},
};

const COMMANDS_WITH_WORDS: [&str; 7] = [
    "ask",
    "find",
    "map",
    "read",
    "call",
    "config",
    "completions",
];

pub struct Bound {
    /// With each folder joined to its flag, as in `--private=hr`.
    pub words: Vec<OsString>,
    /// A folder after the first that a flag took, and that may have been meant as a path to read.
    pub doubtful: Option<String>,
}

/// A flag takes the word after it, and with `takes_more` also those that follow while they are
/// folders.
pub fn bind(words: Vec<OsString>, takes_more: bool) -> Bound {
    let is_command = |word: &OsString| COMMANDS_WITH_WORDS.iter().any(|command| word == command);
    if !words.iter().skip(1).any(is_command) {
        return Bound {
            words,
            doubtful: None,
        };
    }
    let mut bound = Bound {
        words: Vec::new(),
        doubtful: None,
    };
    let mut has_command = false;
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        if word == "--" {
            bound.words.extend([word].into_iter().chain(words));
            break;
        }
        has_command |= is_command(&word);
        let is_value = |next: &OsString| {
            !next.as_encoded_bytes().starts_with(b"-") && (has_command || !is_command(next))
        };
        let Some(first) = words.next_if(|next| is_folder_flag(&word) && is_value(next)) else {
            bound.words.push(word);
            continue;
        };
        let joined = |folder: &OsString| {
            OsString::from_iter([&word, &"=".into(), folder].map(OsString::as_os_str))
        };
        bound.words.push(joined(&first));
        while let Some(more) = words
            .next_if(|next| takes_more && is_value(next) && expand_home(Path::new(next)).is_dir())
        {
            bound.doubtful = Some(format!(
                "{} took {more:?} as a further folder",
                word.display()
            ));
            bound.words.push(joined(&more));
        }
    }
    bound
}

fn is_folder_flag(word: &OsString) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix("--"));
    name.is_some()
        && ALL
            .iter()
            .any(|setting| setting.kind == Kind::Folders && setting.flag().as_deref() == name)
}
