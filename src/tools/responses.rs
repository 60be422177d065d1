//! `pico_responses`: one generation through the Responses API.

use super::{Call, Mode, Output};
use crate::{
    api::responses,
    contract::{arguments::Responses, error::Result},
};

pub async fn run(call: Call<'_>, arguments: Responses) -> Result<Output> {
    let mode = Mode {
        raw: arguments.raw,
        split_thinking: arguments.split_thinking,
    };
    let body = responses::body(arguments, &|path| call.locate_image(path))?;
    call.generate(responses::PATH, body, mode, responses::read)
        .await
}
