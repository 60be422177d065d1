//! Workers make a map's rows, one kind of map a file.

mod answer;
mod copy;
mod example;

pub use answer::Answerer;
pub use copy::Copier;
pub use example::ExampleTaker;
use futures_util::future::LocalBoxFuture;

pub use crate::delegate::rewrite::{INSTRUCTIONS as REWRITING_INSTRUCTIONS, Rewriter, advice as rewriting_advice};
use crate::{
    contract::error::Result,
    delegate::{
        answer::{Cost, Model},
        input::{focus::PICTURES_LEFT_OUT, items::Cursor, survey::Extent},
        rewrite,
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

    /// Takes what it needs of the item and of other rows now, so that several items can be under way.
    /// Slots come in order.
    fn start(&self, slot: usize, cursor: &mut Cursor, store: &mut dyn Store) -> Result<Work<'_>>;
}

pub type Work<'a> = LocalBoxFuture<'a, Result<Row>>;

/// How every warning that a row can have begins.
pub fn warnings() -> Vec<&'static str> {
    [&crate::delegate::answer::WARNINGS[..], &[answer::CONDENSED, PICTURES_LEFT_OUT], &rewrite::warnings()].concat()
}
