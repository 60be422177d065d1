#![no_main]

use pico_ai_bridge::fuzzing::{packaged, read_document};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let package = packaged(bytes);
    for reader in ["word", "slides", "opendocument", "workbook"] {
        read_document(reader, &package);
    }
});
