//! Writes a package again with some parts changed. All the others are copied as they are, still
//! compressed.

use std::{
    collections::HashMap,
    io::{Cursor, Write},
};

use zip::{ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

/// `changed` has the new content of parts, by their index in the archive.
pub fn with_parts(package: &[u8], changed: &HashMap<usize, Vec<u8>>) -> ZipResult<Vec<u8>> {
    if changed.is_empty() {
        return Ok(package.to_vec());
    }
    let mut archive = ZipArchive::new(Cursor::new(package))?;
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index)?;
        match changed.get(&index) {
            Some(bytes) => {
                writer.start_file(part.name()?, SimpleFileOptions::default())?;
                writer.write_all(bytes)?;
            }
            None => writer.raw_copy_file(part)?,
        }
    }
    Ok(writer.finish()?.into_inner())
}
