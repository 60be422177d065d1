#![no_main]

use pico_ai_bridge::fuzzing::{edit, packaged};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    edit("a.docx", &packaged(bytes));
});
