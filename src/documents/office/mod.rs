//! Office files. All but the old `.xls` are zip archives of XML.

pub mod docx;
mod flow;
mod numbering;
pub mod odt;
mod package;
pub mod pptx;
pub mod workbook;
