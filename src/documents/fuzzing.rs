//! Ways in for `.fuzz/`, which runs the parsers without a process around them. They exist only
//! under `--cfg fuzzing`.

use std::{
    io::{Cursor, Write},
    path::Path,
    sync::Arc,
};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    base::heartbeat::Heartbeat,
    editors::{Kind, Role, Span},
    readers,
    readers::render::Renderer,
};

/// Reads `bytes` with the reader of this name, as text and as records.
pub fn read_document(reader: &str, bytes: &[u8]) {
    let reader = readers::named(reader).expect("a reader's name");
    let bytes = Arc::new(bytes.to_vec());
    for wants_records in [false, true] {
        let mut discard = |_| Ok(());
        let mut renderer = Renderer::new(
            encoding_rs::UTF_8,
            wants_records,
            Heartbeat::default(),
            &mut discard,
        );
        let _ = (reader.read)(&bytes, &mut renderer).and_then(|()| renderer.flush());
    }
}

/// Opens `bytes` as a file of this name, and puts each piece's words back in reverse. The result
/// must open too.
pub fn edit(name: &str, bytes: &[u8]) {
    let kind = Kind::of(Path::new(name)).expect("a format with an editor");
    let Ok(editor) = kind.open(bytes.to_vec(), encoding_rs::UTF_8) else {
        return;
    };
    let reversed = |span: &Span| match span {
        Span::Text(text) => Span::Text(text.chars().rev().collect()),
        mark => mark.clone(),
    };
    let mut replacements = Vec::new();
    for (index, piece) in editor.prose().iter().enumerate() {
        let depth = piece
            .spans
            .iter()
            .try_fold(0_usize, |depth, span| match span.role() {
                Some(Role::Open) => Some(depth + 1),
                Some(Role::Close) => depth.checked_sub(1),
                _ => Some(depth),
            });
        assert_eq!(depth, Some(0), "pairs must nest");
        let spans: Vec<Span> = piece.spans.iter().map(reversed).collect();
        replacements.push(editor.fits(index, &spans).then_some(spans));
    }
    if let Ok(written) = editor.write(&replacements, Default::default(), &Default::default()) {
        assert!(kind.open(written.bytes, encoding_rs::UTF_8).is_ok());
    }
}

/// A zip archive of `parts`, which are a name, a line end and a content each, with a NUL between
/// them. A fuzzer would never get a changed part past the archive's checksums.
pub fn packaged(parts: &[u8]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for part in parts.split(|byte| *byte == 0) {
        let (name, content) =
            part.split_at(part.iter().position(|byte| *byte == b'\n').unwrap_or(0));
        if archive
            .start_file(String::from_utf8_lossy(name), options)
            .is_ok()
        {
            let _ = archive.write_all(content.get(1..).unwrap_or_default());
        }
    }
    archive.finish().map(Cursor::into_inner).unwrap_or_default()
}
