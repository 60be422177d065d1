//! `pico_ask`: one answer from any amount of text.

use super::{
    Call, Output,
    delegation::{start, task},
};
use crate::{
    contract::{Published, arguments::Ask, error::Result},
    delegate::ask,
};

pub async fn run(call: Call<'_>, arguments: Ask) -> Result<Output> {
    let wait_seconds = arguments.question.wait_seconds.clone();
    let task = task(call, arguments.question, arguments.handling)?;
    start(call, Ask::NAME, &wait_seconds, async move |control| ask::run(task, control).await).await
}
