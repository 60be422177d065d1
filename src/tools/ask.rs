//! `pico_ask`: one answer from any amount of text.

use super::{
    Call, Output,
    delegation::{start, task},
};
use crate::{
    delegate::ask,
    error::Result,
    schema::{Published, arguments::Ask},
};

pub async fn run(call: Call<'_>, arguments: Ask) -> Result<Output> {
    let task = task!(call, arguments, arguments.files.unwrap_or_default());
    start(call, Ask::NAME, &arguments.wait_seconds, async move |control| ask::run(task, control).await).await
}
