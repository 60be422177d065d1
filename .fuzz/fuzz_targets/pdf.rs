#![no_main]

use pico_ai_bridge::fuzzing::read_document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_document("pdf", bytes);
});
