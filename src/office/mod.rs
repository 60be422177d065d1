//! What the readers and the editors of office files share. Such a file is a zip archive of XML
//! parts.

pub mod package;
pub mod repack;
pub mod xml;
