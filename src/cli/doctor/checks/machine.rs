//! The checks of this machine: its folders, the cache and OCR.

use super::{Doctor, check, failed, passed};
use crate::{
    contract::results::{Check, CheckStatus},
    documents::{DiskCache, Tesseract},
    settings::table,
    workspace::{PrivateFolders, Workspace},
};

impl Doctor {
    pub(super) fn workspace(&self) -> Vec<Check> {
        let folders = self.settings.folders(table::WORKSPACE);
        if folders.is_empty() {
            let fix = "For the delegation tools, set PICO_WORKSPACE or --workspace.";
            return vec![check(
                "workspace",
                CheckStatus::Note,
                "none, so only the six basic tools are listed",
                Some(fix),
            )];
        }
        let examine = |folder| match Workspace::open(std::slice::from_ref(folder), &[], None) {
            Ok(_) => passed("workspace", folder.display().to_string()),
            Err(error) => failed(
                "workspace",
                &error,
                "Create the folder, or correct PICO_WORKSPACE.",
            ),
        };
        folders.iter().map(examine).collect()
    }

    pub(super) fn private_folders(&self) -> Vec<Check> {
        let examine = |folder| match PrivateFolders::open(std::slice::from_ref(folder)) {
            Ok(_) => passed("private", folder.display().to_string()),
            Err(error) => failed(
                "private",
                &error,
                "Create the folder, or correct PICO_PRIVATE.",
            ),
        };
        self.settings
            .folders(table::PRIVATE)
            .iter()
            .map(examine)
            .collect()
    }

    pub(super) fn cache(&self) -> Option<Check> {
        let megabytes = self.settings.count(table::CACHE_MB).ok()??;
        let describe = |cache: DiskCache| {
            format!(
                "{} holds {:.1} of {megabytes} MB",
                cache.folder.display(),
                cache.size() as f64 / 1e6
            )
        };
        Some(passed(
            "cache",
            DiskCache::new(megabytes).map_or("off".to_owned(), describe),
        ))
    }

    /// Having no OCR is no fault, since all but scans can be read without it.
    pub(super) fn ocr(&self) -> Check {
        let engine = match Tesseract::of(&self.settings) {
            Ok(engine) => engine,
            Err(why) => return passed("ocr", why),
        };
        let named = format!("{}, for {}", engine.program.display(), engine.languages);
        match engine.check() {
            Ok(()) => passed("ocr", named),
            Err(fault) => check(
                "ocr",
                CheckStatus::Failed,
                format!("{named}: {fault}"),
                Some("Correct PICO_OCR or PICO_OCR_LANGUAGES."),
            ),
        }
    }
}
