//! Text for a terminal. Nothing that a server or a model wrote may steer it.

use std::io::Write;

use tabwriter::TabWriter;

/// Rows of cells as indented, aligned columns.
pub fn columns(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = TabWriter::new(Vec::new()).minwidth(0);
    for row in rows {
        let cells: Vec<String> = row
            .iter()
            .map(|cell| cell.replace(char::is_control, " "))
            .collect();
        // Writing to memory cannot fail.
        let _ = writeln!(writer, "  {}", cells.join("\t"));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default())
        .trim_end()
        .to_owned()
}

/// `text` without the control characters that a terminal would obey. Line ends and tabs stay.
pub fn harmless(text: &str) -> String {
    text.replace("\r\n", "\n").replace(
        |character: char| character.is_control() && !matches!(character, '\n' | '\t'),
        "\u{FFFD}",
    )
}

/// JSON text escapes only the lower control characters. This escapes the upper ones too, and keeps
/// the value.
pub fn harmless_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7F}'..='\u{9F}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}
