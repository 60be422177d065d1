//! SQLite calculates with a text as with its first digits. The bridge's functions refuse it instead.

use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::{Error, Result, types::ValueRef};

/// The text that a function last refused.
pub type Refused = Arc<Mutex<Option<String>>>;

/// The error that ends the query. The text is kept, so that its column can be named.
pub fn refuse(text: String, refused: &Refused) -> Error {
    *refused.lock() = Some(text);
    Error::UserFunctionError("text is no number".into())
}

/// None for NULL. It refuses all text.
pub fn number_in(value: ValueRef, refused: &Refused) -> Result<Option<f64>> {
    match value {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(whole) => Ok(Some(whole as f64)),
        ValueRef::Real(number) => Ok(Some(number)),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Err(refuse(String::from_utf8_lossy(bytes).into_owned(), refused))
        }
    }
}
