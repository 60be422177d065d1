//! An OpenDocument workbook. It stores what each cell shows, and one cell or row for any run of
//! equal ones.

use super::{
    STYLE_GROUPS,
    content::{Content, spanning},
    shared_styles,
};
use crate::{
    office::{package::Package, xml::Element},
    readers::{
        model,
        model::{Block, Cell, GridRow, Look},
        render::Renderer,
        workbook::{Sheet, marks_negative},
    },
    text::Fault,
};

const COLUMNS: u32 = 16_384;

pub fn read_sheets(package: &Package, out: &mut Renderer) -> Result<(), Fault> {
    let mut content = Content::new(package, shared_styles(package)?.0);
    let mut sheet = None::<Sheet>;
    let mut next_row = 0_u64;
    let mut next_column = 0_u32;
    let is_unit = |name: &str| {
        STYLE_GROUPS.contains(&name) || ["table-row", "shapes", "tracked-changes"].contains(&name)
    };
    package.walk("content.xml", is_unit, |element| {
        let repeats = |name: &str| element.number::<u32>(name).unwrap_or(1).max(1);
        let is_hidden = element
            .get("visibility")
            .is_some_and(|visibility| visibility != "visible");
        match (element.name.as_str(), &mut sheet) {
            (name, _) if STYLE_GROUPS.contains(&name) => content.styles.add(element),
            ("table", _) => {
                let next = Sheet::new(
                    element.get("name").unwrap_or_default(),
                    content.styles.is_hidden(&element),
                );
                sheet
                    .replace(next)
                    .map_or(Ok(()), |last| last.finish(out))?;
                next_row = 0;
                next_column = 0;
            }
            ("table-column", Some(sheet)) => {
                let first = next_column;
                next_column = first.saturating_add(repeats("number-columns-repeated"));
                if is_hidden {
                    sheet.hidden_columns.push(first..=next_column - 1);
                }
            }
            ("table-row", Some(sheet)) => {
                let first = next_row;
                next_row += u64::from(repeats("number-rows-repeated"));
                let cells = cells(&element, first, &mut content, sheet);
                for index in (first..next_row).take_while(|_| !cells.is_empty()) {
                    sheet.add_row(GridRow {
                        index,
                        is_hidden,
                        cells: cells.clone(),
                    })?;
                }
            }
            ("shapes", Some(sheet)) => sheet
                .beside
                .extend(content.inside(&element, Look::default())),
            _ => {}
        }
        Ok(())
    })?;
    sheet.map_or(Ok(()), |last| last.finish(out))
}

fn cells(row: &Element, index: u64, content: &mut Content, sheet: &mut Sheet) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut column = 0_u32;
    for element in row.children() {
        let first = column;
        column = COLUMNS
            .min(first.saturating_add(element.number("number-columns-repeated").unwrap_or(1)));
        if element.name != "table-cell" {
            continue;
        }
        let look = content.styles.look(Look::default(), element);
        let mut own = Vec::new();
        for child in element.children() {
            match child.name.as_str() {
                "p" => own.extend(content.blocks(child, look)),
                "annotation" => {
                    let comment =
                        model::flatten(content.inside(child, Look::default()), &mut Vec::new());
                    sheet.add_comment(&reference(index, first), &comment);
                }
                _ => sheet.beside.extend(content.blocks(child, Look::default())),
            }
        }
        let cell = shown(element, own, &mut sheet.beside);
        if !cell.text.is_blank() {
            cells.extend((first..column).map(|column| Cell {
                column,
                ..cell.clone()
            }));
        }
    }
    cells
}

/// Dates are written as in any other workbook.
fn shown(element: &Element, paragraphs: Vec<Block>, beside: &mut Vec<Block>) -> Cell {
    let mut text = model::flatten(paragraphs, beside);
    let is_struck = text.runs().any(|(_, look)| look.is_struck);
    let number = element
        .number::<f64>("value")
        .filter(|number| number.is_finite());
    let stored = match (
        element.get("date-value"),
        element.get("value"),
        element.get("formula"),
    ) {
        (Some(date), ..) => Some(date.trim_end_matches("T00:00:00").replace('T', " ")),
        _ if lacks_minus(text.as_str(), number) => Some(format!("-{}", text.as_str().trim_start())),
        _ if !text.is_blank() => None,
        (_, Some(value), _) => Some(value.to_owned()),
        (.., Some(formula))
            if element.get("value-type").is_none() && element.child("p").is_none() =>
        {
            Some(formula.trim_start_matches("of:").to_owned())
        }
        _ => None,
    };
    if let Some(stored) = stored {
        text = Default::default();
        text.push(
            &stored,
            Look {
                is_struck,
                ..Look::default()
            },
        );
    }
    Cell {
        number,
        ..spanning(element, text)
    }
}

/// Whether `number` is negative, and only its colour says so.
fn lacks_minus(shown: &str, number: Option<f64>) -> bool {
    number.is_some_and(|number| number < 0.0)
        && shown.contains(|digit| ('1'..='9').contains(&digit))
        && !marks_negative(shown)
}

/// Row 2 and column 1 are `B3`.
fn reference(row: u64, column: u32) -> String {
    let letters = std::iter::successors(Some(column), |column| (column / 26).checked_sub(1))
        .map(|column| char::from(b'A' + (column % 26) as u8));
    format!(
        "{}{}",
        letters
            .collect::<String>()
            .chars()
            .rev()
            .collect::<String>(),
        row + 1
    )
}
