//! A way in for `.fuzz/`, which cannot afford a socket for each reply. It exists only under
//! `--cfg fuzzing`.

use crate::{
    api::{Asked, chat, models, ollama, responses},
    base::secret::Secret,
    pico::{Body, Reply},
};

/// Reads `bytes` as the reply from each route, and redacts what comes out.
pub fn read_reply(status: u16, bytes: &[u8]) {
    static SECRET: std::sync::LazyLock<Secret> =
        std::sync::LazyLock::new(|| Secret::new(Some("k/\"e\\y".into())));
    let reply = || Reply::new("/", status, bytes);
    let body = Body::default();
    let asked = Asked {
        body: &body,
        split_thinking: true,
    };
    SECRET.hide(chat::read(reply(), asked).ok());
    SECRET.hide(responses::read(reply(), asked).ok());
    SECRET.hide(ollama::read(reply(), asked).ok());
    SECRET.hide(models::merge(
        reply().decode().unwrap_or_default(),
        reply().decode().unwrap_or_default(),
    ));
    SECRET.hide(models::context_length(
        &reply().decode().unwrap_or_default(),
    ));
    SECRET.hide(reply().raw());
}
