//! Text for a terminal. Nothing that a server or a model wrote may steer it.

use std::io::Write;

use tabwriter::TabWriter;

/// Rows of cells as indented, aligned columns.
pub fn columns(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = TabWriter::new(Vec::new()).minwidth(0);
    for row in rows {
        let cells: Vec<String> = row.iter().map(|cell| cell.replace(char::is_control, " ")).collect();
        // Writing to memory cannot fail.
        let _ = writeln!(writer, "  {}", cells.join("\t"));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).trim_end().to_owned()
}
