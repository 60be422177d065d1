//! `pico_map`: the same prompt on each file or line.

use super::{
    Call, Output,
    delegation::{start, task},
};
use crate::{
    delegate::map,
    error::Result,
    schema::{
        Published,
        arguments::{Map, MapEach},
    },
};

pub async fn run(call: Call<'_>, arguments: Map) -> Result<Output> {
    let (task, by_line) = (task!(call, arguments, arguments.files), arguments.each == MapEach::Line);
    start(call, Map::NAME, &arguments.wait_seconds, async move |control| map::run(task, by_line, control).await).await
}
