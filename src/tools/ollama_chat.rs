//! `pico_ollama_chat`: one generation through Ollama's chat API.

use super::{Call, Mode, Output};
use crate::{
    api::ollama,
    contract::{arguments::OllamaChat, error::Result},
};

pub async fn run(call: Call<'_>, arguments: OllamaChat) -> Result<Output> {
    let mode = Mode {
        raw: arguments.raw,
        split_thinking: arguments.split_thinking,
    };
    let body = ollama::body(arguments, &|path| call.locate_image(path))?;
    call.generate(ollama::PATH, body, mode, ollama::read).await
}
