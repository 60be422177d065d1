//! A web page as a browser shows it, in a section for each heading.

mod content;
mod styles;

use std::{io, sync::Arc};

use content::Content;
use scraper::Html;
use styles::Styles;

use super::{
    model::{Block, Look},
    render::Renderer,
};
use crate::{
    base::limits,
    text::{Fault, plain},
};

/// The elements that nest, and that only an end tag closes.
const CONTAINERS: [&str; 16] = [
    "div",
    "table",
    "ul",
    "ol",
    "dl",
    "blockquote",
    "section",
    "article",
    "span",
    "center",
    "nav",
    "aside",
    "main",
    "header",
    "footer",
    "figure",
];

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    out.add_all(blocks(&io::read_to_string(plain::decode(
        bytes.as_slice(),
        out.encoding,
    ))?)?)
}

/// For a page that is decoded already, such as a mail's body.
pub fn blocks(html: &str) -> Result<Vec<Block>, Fault> {
    check_depth(html)?;
    let page = Html::parse_document(html);
    Ok(Content::of(
        page.root_element(),
        &Styles::new(&page),
        Look::default(),
    ))
}

/// The parser's time grows with the square of the depth, so a count of the tags comes first.
fn check_depth(html: &str) -> Result<(), Fault> {
    let mut depth = 0_usize;
    for tag in html.split('<').skip(1) {
        let name = tag
            .trim_start_matches('/')
            .split(|letter: char| !letter.is_ascii_alphabetic())
            .next();
        if name.is_some_and(|name| {
            CONTAINERS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        }) {
            depth = if tag.starts_with('/') {
                depth.saturating_sub(1)
            } else {
                depth + 1
            };
        }
        if depth > limits::HTML_DEPTH {
            return Err(Fault::too_deep("its HTML", limits::HTML_DEPTH));
        }
    }
    Ok(())
}
