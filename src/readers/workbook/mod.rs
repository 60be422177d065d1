//! A workbook. The bytes pick the format, because any of them may be saved under the name `.xls`.

mod export;
mod number_format;
mod sheet;
mod xls;
mod xlsx;

use std::sync::Arc;

pub use number_format::{NumberFormat, marks_negative};
pub use sheet::Sheet;

use super::{odf, render::Renderer};
use crate::{
    base::limits,
    office::package::{COMPOUND_FILE, Package, is_encrypted},
    text::Fault,
};

const KIND: &str = "a workbook";

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    if bytes.starts_with(COMPOUND_FILE) && !is_encrypted(bytes) {
        return xls::read(bytes, out);
    }
    if !bytes.starts_with(COMPOUND_FILE) && !bytes.starts_with(b"PK") {
        return export::read(bytes, out);
    }
    let package = Package::open(bytes, KIND, limits::EXPANDED_WORKBOOK_BYTES, &out.heartbeat)?;
    if package.has("content.xml") {
        odf::read_sheets(&package, out)
    } else {
        xlsx::read(&package, out)
    }
}
