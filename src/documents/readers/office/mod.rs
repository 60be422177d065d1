//! Office files. All but the old `.xls` are zip archives of XML.

mod chart;
pub mod docx;
mod drawing;
mod equation;
pub mod odf;
pub mod package;
pub mod pptx;
pub mod workbook;
pub mod xml;
