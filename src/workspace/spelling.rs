//! A name can look the same as one on disk and still differ: macOS stores accents apart from their
//! letters, and puts a narrow space into the names of screenshots.

use std::{
    fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use unicode_normalization::UnicodeNormalization;

/// The form in which such names are equal.
pub fn plain(name: &str) -> String {
    name.nfc()
        .map(|character| {
            if matches!(character, '\u{A0}' | '\u{202F}') {
                ' '
            } else {
                character
            }
        })
        .collect()
}

/// A path in that form, as a pattern spells it.
pub fn slashed(path: &Path) -> String {
    plain(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}

/// `relative` below `root`, with each name that does not exist replaced by the only one there that
/// looks the same.
pub fn as_on_disk(root: &Path, relative: &Path) -> PathBuf {
    relative.iter().fold(root.to_owned(), |folder, name| {
        if folder.join(name).symlink_metadata().is_ok() {
            return folder.join(name);
        }
        let wanted = plain(&name.to_string_lossy());
        let names = fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        match &names
            .filter(|found| plain(&found.to_string_lossy()) == wanted)
            .collect::<Vec<_>>()[..]
        {
            [only] => folder.join(only),
            _ => folder.join(name),
        }
    })
}
