//! A web page as `html2text` lays it out, in a section for each heading.

use std::{io, sync::Arc};

use super::{Extract, Fault, Place, plain};
use crate::base::{limits, text};

/// Wide enough that paragraphs and table cells are not wrapped.
const WIDTH: usize = 4000;
/// The elements that nest, and that only an end tag closes.
const CONTAINERS: [&str; 10] = ["div", "table", "ul", "ol", "dl", "blockquote", "section", "article", "span", "center"];

pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    let text = to_text(&io::read_to_string(plain::decode(bytes.as_slice(), extract.options.encoding))?)?;
    let mut place = Place::File;
    let mut section = String::new();
    for line in text.split_inclusive('\n') {
        if let Some(heading) = line.trim_start_matches('#').strip_prefix(' ').filter(|_| line.starts_with('#')) {
            extract.push_text(place, &section)?;
            place = Place::Section(text::clip(heading.trim(), 80).into());
            section = String::new();
        }
        section += line;
    }
    extract.push_text(place, &section)
}

pub fn to_text(html: &str) -> Result<String, Fault> {
    check_depth(html)?;
    let layout = html2text::config::rich().allow_width_overflow().string_from_read(html.as_bytes(), WIDTH);
    let mut text = String::new();
    // Tables come with drawn borders and padding, which would only cost tokens.
    for line in layout.map_err(|_| Fault::damaged("HTML"))?.lines() {
        let is_border = |character: char| ('─'..='┼').contains(&character);
        if line.contains(is_border) {
            let cells: Vec<&str> = line.split(is_border).map(str::trim).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                let cells = line.split('│').map(|cell| cell.trim_matches(|c: char| is_border(c) || c == ' '));
                text += cells.collect::<Vec<_>>().join(" | ").trim_end_matches([' ', '|']).trim_start();
                text.push('\n');
            }
        } else if !(line.trim().is_empty() && text.ends_with("\n\n")) {
            text += line.trim_end();
            text.push('\n');
        }
    }
    Ok(text)
}

/// The parser's time grows with the square of the depth, so a count of the tags comes first.
fn check_depth(html: &str) -> Result<(), Fault> {
    let mut depth = 0_usize;
    for tag in html.split('<').skip(1) {
        let name = tag.trim_start_matches('/').split(|letter: char| !letter.is_ascii_alphabetic()).next();
        if name.is_some_and(|name| CONTAINERS.iter().any(|known| known.eq_ignore_ascii_case(name))) {
            depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
        }
        if depth > limits::HTML_DEPTH {
            return Err(Fault::too_deep("its HTML", limits::HTML_DEPTH));
        }
    }
    Ok(())
}
