//! Redaction, as far as it needs no model: finding details by their form, replacing details in a
//! file, and searching the new file once more.

mod details;
mod finder;
mod forms;
mod guesses;
mod last_search;
#[cfg(feature = "documents")]
mod office;
mod ordinary;
mod pointed;
mod replacer;
mod text;
mod view;
mod words;

pub use details::{Details, Found};
pub use finder::Finder;
pub use last_search::LastSearch;
#[cfg(feature = "documents")]
pub use office::OfficeFile;
pub use pointed::Shown;
pub use replacer::Replacer;
pub use text::{TextFile, redacted_path};

use crate::text::Fault;

/// A file in which details can be found and replaced.
pub trait Redactable {
    /// All of it that a person wrote, for the model to read.
    fn shown_text(&self) -> String;

    /// The details that its format gives away, such as its authors.
    fn own_details(&self) -> Vec<Found> {
        Vec::new()
    }

    fn redacted(&self, replacer: &mut Replacer) -> Result<Redacted, Fault>;
}

pub struct Redacted {
    pub bytes: Vec<u8>,
    pub form: Form,
    /// How many pictures and other things could not be searched, and were taken out.
    pub removed: usize,
}

/// What the last search must know of a file's format.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    /// HTML or XML.
    Markup,
    #[cfg(feature = "documents")]
    Package,
}
