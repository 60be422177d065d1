//! What the bridge needs of an OCR engine.

use tokio_util::sync::CancellationToken;

use crate::text::Fault;

pub trait Engine: Send + Sync {
    /// What its results depend on, such as the program and the languages.
    fn identity(&self) -> String;

    /// The lines of a page, which is a PGM file. It must end soon after `stop`.
    fn read(
        &self,
        page: &[u8],
        layout: Layout,
        stop: &CancellationToken,
    ) -> Result<Vec<Line>, Fault>;
}

#[derive(Clone, Copy)]
pub enum Layout {
    /// Each line runs across the page, which keeps a label beside its amount.
    Lines,
    /// The engine looks for columns, and for which way is up.
    Any,
}

pub type Line = Vec<Word>;

pub struct Word {
    pub text: String,
    /// From 0 to 100.
    pub confidence: f32,
    /// In pixels.
    pub left: u32,
    pub width: u32,
    pub height: u32,
}
