//! Any bytes as Pico's reply, through every reader and redaction.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pico_ai_bridge::fuzzing::read_reply(200, bytes);
    pico_ai_bridge::fuzzing::read_reply(404, bytes);
});
