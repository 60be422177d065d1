//! Writes one sheet as an XLSX, row by row and straight into its file.

use std::io::{self, BufWriter, Write};

use quick_xml::escape::partial_escape;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Cell, Rows};

const MOST_ROWS: usize = 1_048_576;
const MOST_COLUMNS: usize = 16_384;
const CELL_CHARACTERS: usize = 32_767;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
/// `@` stands for `SCHEMAS`. The second cell format is bold, for the header. The others show 1 to 6
/// decimals.
const FIXED_PARTS: [(&str, &str); 5] = [
    (
        "[Content_Types].xml",
        r#"<Types xmlns="@/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/>
<Override PartName="/xl/styles.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"/>
</Types>"#,
    ),
    (
        "_rels/.rels",
        r#"<Relationships xmlns="@/package/2006/relationships">
<Relationship Id="rId1" Type="@/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/>
</Relationships>"#,
    ),
    (
        "xl/workbook.xml",
        r#"<workbook xmlns="@/spreadsheetml/2006/main" xmlns:r="@/officeDocument/2006/relationships">
<bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>
</workbook>"#,
    ),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships xmlns="@/package/2006/relationships">
<Relationship Id="rId1" Type="@/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="@/officeDocument/2006/relationships/styles" Target="styles.xml"/>
</Relationships>"#,
    ),
    (
        "xl/styles.xml",
        r#"<styleSheet xmlns="@/spreadsheetml/2006/main">
<numFmts count="6">
<numFmt numFmtId="164" formatCode="0.0"/><numFmt numFmtId="165" formatCode="0.00"/>
<numFmt numFmtId="166" formatCode="0.000"/><numFmt numFmtId="167" formatCode="0.0000"/>
<numFmt numFmtId="168" formatCode="0.00000"/><numFmt numFmtId="169" formatCode="0.000000"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="8"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="166" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="167" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="168" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="169" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"#,
    ),
];

/// The first row is the header. Gives how many cells were too long, and were cut.
pub fn write(file: &mut dyn Write, rows: Rows) -> io::Result<usize> {
    // Excel needs each part's size before its content, so the archive is finished in a file that
    // can seek.
    let mut archive = ZipWriter::new(tempfile::tempfile()?);
    for (name, xml) in FIXED_PARTS {
        archive.start_file(name, SimpleFileOptions::default())?;
        write!(archive, "{DECLARATION}{}", xml.replace('@', SCHEMAS))?;
    }
    archive.start_file("xl/worksheets/sheet1.xml", SimpleFileOptions::default())?;
    let cut_cells = write_sheet(&mut BufWriter::with_capacity(1 << 16, &mut archive), rows)?;
    let mut finished = archive.finish()?;
    io::Seek::rewind(&mut finished)?;
    io::copy(&mut finished, file)?;
    Ok(cut_cells)
}

fn write_sheet(out: &mut impl Write, rows: Rows) -> io::Result<usize> {
    let mut cut_cells = 0;
    for (number, cells) in (1..).zip(rows) {
        let cells = cells.map_err(io::Error::other)?;
        if number > MOST_ROWS || cells.len() > MOST_COLUMNS {
            return Err(io::Error::other(
                "a sheet holds at most 1,048,576 rows and 16,384 columns; write a .csv",
            ));
        }
        if number == 1 {
            write_start(out, &cells)?;
        }
        write!(out, r#"<row r="{number}">"#)?;
        let style = if number == 1 { r#" s="1""# } else { "" };
        for (column, cell) in cells.iter().enumerate() {
            let name = column_name(column);
            match cell {
                Cell::Number(value) => {
                    let style = number_style(value);
                    write!(out, r#"<c r="{name}{number}"{style}><v>{value}</v></c>"#)?
                }
                Cell::Text(text) if text.is_empty() => {}
                Cell::Text(text) => {
                    let kept = within_limit(text);
                    cut_cells += usize::from(kept.len() < text.len());
                    let text = escaped(kept);
                    write!(
                        out,
                        r#"<c r="{name}{number}"{style} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>"#
                    )?;
                }
            }
        }
        write!(out, "</row>")?;
    }
    write!(out, "</sheetData></worksheet>")?;
    out.flush()?;
    Ok(cut_cells)
}

/// The header stays in view, and each column is as wide as its name.
fn write_start(out: &mut impl Write, header: &[Cell]) -> io::Result<()> {
    write!(
        out,
        r#"{DECLARATION}<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0">"#
    )?;
    write!(
        out,
        r#"<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>"#
    )?;
    for (column, Cell::Text(name) | Cell::Number(name)) in (1..).zip(header) {
        let width = name.chars().count().clamp(18, 40);
        write!(
            out,
            r#"<col min="{column}" max="{column}" width="{width}" customWidth="1"/>"#
        )?;
    }
    write!(out, "</cols><sheetData>")
}

/// `A` for 0, and `AA` for 26.
fn column_name(column: usize) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 {
        letter.into()
    } else {
        format!("{}{letter}", column_name(column / 26 - 1))
    }
}

/// Excel counts a letter outside the basic plane as two.
fn within_limit(text: &str) -> &str {
    let mut length = 0;
    for (at, letter) in text.char_indices() {
        length += letter.len_utf16();
        if length > CELL_CHARACTERS {
            return &text[..at];
        }
    }
    text
}

/// What XML cannot hold is written as `_x001B_`. Text that looks like that has its underscore
/// written so.
fn escaped(text: &str) -> String {
    let text = partial_escape(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        let is_like_escape =
            text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
        if is_like_escape
            || letter < ' ' && !"\t\n".contains(letter)
            || "\u{FFFE}\u{FFFF}".contains(letter)
        {
            escaped += &format!("_x{:04X}_", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// A number that was written with zeros at its end, such as `4.50`, is shown with them.
fn number_style(value: &str) -> String {
    match value.split_once('.') {
        Some((_, decimals)) if decimals.ends_with('0') && decimals.len() <= 6 => {
            format!(r#" s="{}""#, decimals.len() + 1)
        }
        _ => String::new(),
    }
}
