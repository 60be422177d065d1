//! Names that mean something else in Finder than on the disk.

use std::path::{Path, PathBuf};

/// Folders that Finder shows as one file.
const BUNDLES: [&str; 22] = [
    "app",
    "appex",
    "band",
    "bundle",
    "fcpbundle",
    "framework",
    "imovielibrary",
    "kext",
    "key",
    "logicx",
    "musiclibrary",
    "numbers",
    "pages",
    "photolibrary",
    "photoslibrary",
    "prefpane",
    "rtfd",
    "scriv",
    "sparsebundle",
    "tvlibrary",
    "xcarchive",
    "xcframework",
];

pub const IS_BUNDLE: &str =
    "it is a bundle, which Finder shows as one file; name it to read what is inside";
pub const IS_IN_ICLOUD: &str = "it is only in iCloud; choose Download Now for it in Finder";

/// The extension of `folder`, if that makes it a bundle.
pub fn bundle_extension(folder: &Path) -> Option<String> {
    let extension = folder.extension()?.to_str()?.to_ascii_lowercase();
    // Programmers give such names to ordinary folders too, as in com.example.app.
    let is_ambiguous = ["app", "bundle", "framework"].contains(&extension.as_str());
    let has_bundle_parts = || {
        ["Contents", "Info.plist", "Versions", "Wrapper"]
            .iter()
            .any(|part| folder.join(part).exists())
    };
    (BUNDLES.contains(&extension.as_str()) && (!is_ambiguous || has_bundle_parts()))
        .then_some(extension)
}

/// The file that a `.NAME.icloud` stub stands for, if that is not there.
pub fn behind_stub(stub: &Path) -> Option<PathBuf> {
    let name = stub
        .file_name()?
        .to_str()?
        .strip_prefix('.')?
        .strip_suffix(".icloud")?;
    Some(stub.with_file_name(name)).filter(|file| !name.starts_with('.') && !file.exists())
}

pub fn is_only_in_icloud(file: &Path) -> bool {
    !file.exists()
        && file.file_name().is_some_and(|name| {
            file.with_file_name(format!(".{}.icloud", name.display()))
                .exists()
        })
}
