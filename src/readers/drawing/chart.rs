//! A chart in Word, on a slide or on a sheet: its titles, and its values as a table.

use std::collections::BTreeMap;

use crate::{
    office::xml::Element,
    readers::{
        model::{Block, Cell, Grid},
        workbook::NumberFormat,
    },
};

pub const UNREAD: &str = "has a chart whose values cannot be read";

/// Its titles, and a table for each group of series that share their labels.
pub fn read(chart: &Element) -> Vec<Block> {
    let is_1904 = chart.child("date1904").is_some_and(Element::is_on);
    let title = |title: &&Element| {
        title
            .find_all("t")
            .iter()
            .chain(&title.find_all("v"))
            .map(|text| text.text())
            .collect::<String>()
    };
    let titles: Vec<String> = chart
        .find_all("title")
        .iter()
        .map(title)
        .filter(|title| !title.is_empty())
        .collect();
    let mut blocks = vec![Block::Paragraph(
        format!("Chart: {}", titles.join("; ")).trim_end().into(),
    )];

    // Series with the same labels share a table.
    let mut tables = Vec::<(Points, Vec<(String, Points)>)>::new();
    for series in chart.find_all("ser") {
        let points = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| series.child(name))
                .map(|data| points(data, is_1904))
                .unwrap_or_default()
        };
        let name = series
            .child("tx")
            .and_then(|name| name.find("v"))
            .map(Element::text)
            .unwrap_or_default();
        let labels = points(&["cat", "xVal"]);
        let values = (name, points(&["val", "yVal"]));
        match tables.last_mut().filter(|(known, _)| *known == labels) {
            _ if values.1.is_empty() => {}
            Some((_, columns)) => columns.push(values),
            None => tables.push((labels, vec![values])),
        }
    }
    if tables.is_empty() {
        return vec![Block::Unread(UNREAD)];
    }
    blocks.extend(
        tables
            .iter()
            .map(|(labels, columns)| Block::Table(table(labels, columns))),
    );
    blocks
}

/// By their index.
type Points = BTreeMap<u64, String>;

fn points(data: &Element, is_1904: bool) -> Points {
    let usual = data.find("formatCode").map(Element::text);
    let mut points = Points::new();
    for point in data.find_all("pt") {
        let stored = point.child("v").map(Element::text).unwrap_or_default();
        let format = point
            .get("formatCode")
            .or(usual.as_deref())
            .map(|code| NumberFormat::new(code, is_1904));
        let shown = format
            .zip(stored.parse().ok())
            .map_or(stored, |(format, number)| format.show(number));
        // Labels of several levels have the inner one first.
        let label = points.entry(point.number("idx").unwrap_or(0)).or_default();
        *label = if label.is_empty() {
            shown
        } else {
            format!("{shown}, {label}")
        };
    }
    points
}

fn table(labels: &Points, columns: &[(String, Points)]) -> Grid {
    let row = |texts: Vec<&str>| {
        (0..)
            .zip(texts)
            .map(|(column, text)| Cell::new(column, text.into()))
            .collect()
    };
    let mut grid = Grid::default();
    grid.add_row(row([""]
        .into_iter()
        .chain(columns.iter().map(|(name, _)| name.as_str()))
        .collect()));
    let indexes: std::collections::BTreeSet<_> = columns
        .iter()
        .flat_map(|(_, values)| values.keys())
        .collect();
    for index in indexes {
        let all = [labels]
            .into_iter()
            .chain(columns.iter().map(|(_, values)| values));
        grid.add_row(row(all
            .map(|points| points.get(index).map_or("", String::as_str))
            .collect()));
    }
    grid
}
