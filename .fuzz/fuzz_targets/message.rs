//! Any bytes as a client's message: the reply must be one line of JSON-RPC, and valid JSON must be parsed.
#![no_main]

use std::sync::LazyLock;

use pico_ai_bridge::Bridge;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

static RUNNING: LazyLock<(Runtime, Bridge)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let bridge = Bridge::builder()
        .base_url("http://127.0.0.1:1")
        .api_key("key")
        .build()
        .unwrap();
    // Its queue is closed, so each call builds its request and sends nothing.
    runtime.block_on(bridge.shut_down());
    (runtime, bridge)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (runtime, bridge) = &*RUNNING;
    let Some(reply) = runtime.block_on(bridge.handle(bytes)) else {
        return;
    };
    assert!(!reply.contains('\n'));
    let reply: Value = serde_json::from_str(&reply).unwrap();
    assert!(reply.is_array() || reply["jsonrpc"] == "2.0");
    assert!(reply["error"]["code"] != -32700 || serde_json::from_slice::<Value>(bytes).is_err());
    assert_ne!(
        reply["result"]["structuredContent"]["kind"],
        "internal_error"
    );
});
