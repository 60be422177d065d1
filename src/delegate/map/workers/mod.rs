//! Workers make a map's rows, one kind of map a file.

mod answer;
mod copy;
mod example;
mod rewriter;
mod targets;

pub use answer::Answerer;
pub use copy::Copier;
pub use example::ExampleTaker;
use futures_util::future::LocalBoxFuture;
pub use rewriter::{Rewriter, advice as rewriting_advice};

use crate::{
    contract::error::Result,
    delegate::{
        answer::{Cost, Model},
        fit::Extent,
        input::items::Cursor,
        rows::{Row, Store},
    },
};

pub trait Worker {
    /// None for a worker that sends no request.
    fn model(&self) -> Option<&Model<'_>> {
        None
    }

    fn takes(&self, slot: usize) -> bool;

    /// About what an item of this size takes.
    fn cost(&self, _extent: Extent) -> Result<Cost> {
        Ok(Cost::default())
    }

    /// Whether a stored row for an unchanged item can be kept. Slots come in order.
    fn stands(&self, _slot: usize, _row: &Row, _cursor: &mut Cursor) -> bool {
        true
    }

    /// Takes what it needs of the item and of other rows now, so that several items can be under
    /// way. Slots come in order.
    fn start(&self, slot: usize, cursor: &mut Cursor, store: &mut dyn Store) -> Result<Work<'_>>;
}

pub type Work<'a> = LocalBoxFuture<'a, Result<Row>>;
