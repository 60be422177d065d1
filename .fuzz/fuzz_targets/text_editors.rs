#![no_main]

use pico_ai_bridge::fuzzing::edit;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["a.md", "a.json", "a.srt", "a.vtt"] {
        edit(name, bytes);
    }
});
