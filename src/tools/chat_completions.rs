//! `pico_chat_completions`: one generation through chat completions.

use super::{Call, Mode, Output};
use crate::{
    api::chat,
    contract::{arguments::ChatCompletions, error::Result},
};

pub async fn run(call: Call<'_>, arguments: ChatCompletions) -> Result<Output> {
    let mode = Mode {
        raw: arguments.raw,
        split_thinking: arguments.split_thinking,
    };
    let body = chat::body(arguments, &|path| call.locate_image(path))?;
    call.generate(chat::PATH, body, mode, chat::read).await
}
