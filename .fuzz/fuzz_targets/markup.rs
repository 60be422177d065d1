#![no_main]

use pico_ai_bridge::fuzzing::read_document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for reader in ["rtf", "html", "message", "mailbox", "notebook"] {
        read_document(reader, bytes);
    }
});
