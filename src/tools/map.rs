//! `pico_map`: the same prompt on each file or line.

use super::{
    Call, Output,
    delegation::{start, task},
};
use crate::{
    contract::{
        Published,
        arguments::{Map, MapEach},
        error::Result,
    },
    delegate::map,
};

pub async fn run(call: Call<'_>, arguments: Map) -> Result<Output> {
    let wait_seconds = arguments.question.wait_seconds.clone();
    let (task, by_line) = (task(call, arguments.question, arguments.handling)?, arguments.each == MapEach::Line);
    start(call, Map::NAME, &wait_seconds, async move |control| map::run(task, by_line, control).await).await
}
