//! A seal keeps what a job read, and what the model made of it, out of the job's result.
//! It goes by type: any `String` or JSON value in a result counts as such text, so a new field is
//! sealed by default.

use indexmap::IndexMap;
use serde_json::{Map, Number, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Seal {
    Text,
    /// Counts by value go too, because they can give an answer away.
    TextAndCounts,
    /// Nor can the caller ask to see any row.
    Private,
}

/// `build.rs` implements it for each result type. `Verbatim` and `Notice` are the only strings that
/// it keeps.
pub trait Withhold {
    /// Removes what the seal covers. False if that is the value itself, which its owner must then
    /// drop.
    #[must_use]
    fn withhold(&mut self, seal: Seal) -> bool;

    /// Calls `screen` with each `Verbatim` and `Notice` in it.
    fn screen(&mut self, _screen: &dyn Fn(&mut String)) {}
}

macro_rules! fixed {
    ($keeps:literal: $($kind:ty),*) => {
        $(impl Withhold for $kind {
            fn withhold(&mut self, _: Seal) -> bool {
                $keeps
            }
        })*
    };
}

fixed!(true: bool, u64, Number);
fixed!(false: String, Map<String, Value>);

impl Withhold for Value {
    fn withhold(&mut self, _: Seal) -> bool {
        self.take();
        true
    }
}

impl<T: Withhold> Withhold for Option<T> {
    fn withhold(&mut self, seal: Seal) -> bool {
        self.take_if(|value| !value.withhold(seal));
        true
    }

    fn screen(&mut self, screen: &dyn Fn(&mut String)) {
        if let Some(value) = self {
            value.screen(screen);
        }
    }
}

impl<T: Withhold> Withhold for Vec<T> {
    fn withhold(&mut self, seal: Seal) -> bool {
        self.retain_mut(|value| value.withhold(seal));
        true
    }

    fn screen(&mut self, screen: &dyn Fn(&mut String)) {
        for value in self {
            value.screen(screen);
        }
    }
}

impl<T: Withhold> Withhold for IndexMap<String, T> {
    fn withhold(&mut self, seal: Seal) -> bool {
        self.retain(|_, value| value.withhold(seal));
        seal == Seal::Text
    }
}
