//! What banks and shops export under the name `.xls`, and a spreadsheet program opens: HTML, or
//! text with tabs.

use std::io;

use super::{KIND, Sheet};
use crate::{
    readers::{
        html, mail,
        model::{Block, Cell, GridRow},
        render::Renderer,
    },
    tables::{delimited, delimited::Dialect},
    text::{Fault, plain},
};

pub fn read(bytes: &[u8], out: &mut Renderer) -> Result<(), Fault> {
    let text = io::read_to_string(plain::decode(bytes, out.encoding))?;
    let start = text[..text.floor_char_boundary(1 << 16)]
        .trim_start()
        .to_ascii_lowercase();
    let blocks = if start.starts_with("mime-version") {
        mail::web_archive(bytes).ok_or_else(|| Fault::damaged(KIND))?
    } else if start.starts_with('<') && start.contains("<workbook") {
        return Err(Fault::unreadable(
            "it is in the XML format of Excel 2003; save it as XLSX",
        ));
    } else if start.starts_with('<') || start.contains("<table") {
        html::blocks(&text)?
    } else {
        return read_delimited(&text, bytes, out);
    };
    let mut tables = 0;
    for block in blocks {
        match block {
            Block::Table(grid) if out.wants_records => {
                tables += 1;
                out.add(Block::Sheet(format!("Table{tables}").into(), grid))?;
            }
            block => out.add(block)?,
        }
    }
    Ok(())
}

fn read_delimited(text: &str, bytes: &[u8], out: &mut Renderer) -> Result<(), Fault> {
    let is_used = |mark: &u8| {
        text.lines()
            .take(20)
            .any(|line| line.as_bytes().contains(mark))
    };
    if text.contains('\0') {
        return Err(Fault::damaged(KIND));
    }
    let delimiter = b"\t;,"
        .iter()
        .copied()
        .find(is_used)
        .ok_or_else(|| Fault::damaged(KIND))?;
    let dialect = Dialect {
        delimiter,
        is_quoted: true,
    };
    let mut sheet = Sheet::new("Sheet1", false);
    let mut segments = plain::read(io::Cursor::new(bytes.to_vec()), out.encoding);
    if out.wants_records {
        segments = plain::strictly(segments);
    }
    for row in delimited::rows(plain::texts(segments), dialect) {
        let row = row?;
        let cells = (0..)
            .zip(row.cells())
            .map(|(column, text)| Cell::new(column, text.into()))
            .collect();
        sheet.add_row(GridRow {
            index: row.number - 1,
            is_hidden: false,
            cells,
        })?;
    }
    sheet.finish(out)
}
