//! An XLSX workbook: each sheet's cells as they are shown, and then its comments, text boxes and
//! charts.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};

use super::{NumberFormat, Sheet, sheet::number_cell};
use crate::{
    office::{
        package::{Package, Related},
        xml::Element,
    },
    readers::{
        drawing::Drawing,
        model::{Block, Cell, GridRow, Look, Shift, Text},
        render::Renderer,
        symbols::Font,
    },
    text::Fault,
};

const NO_VALUE: &str = "has formulas with no stored value, which are given as formulas; save it in a spreadsheet program";
/// How a control character is written in a string.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("_x([0-9A-F]{4})_").expect("a valid pattern"));

struct Workbook<'a> {
    package: &'a Package<'a>,
    strings: Vec<Text>,
    styles: Vec<(NumberFormat, Look)>,
}

pub fn read(package: &Package, out: &mut Renderer) -> Result<(), Fault> {
    let main = package.main_part()?;
    let related = package.related(&main)?;
    let index = package.tree(&main)?;
    let is_1904 = index
        .child("workbookPr")
        .is_some_and(|properties| properties.is_true("date1904"));
    let styles = styles(
        &package.tree(related.of_kind("styles").next().unwrap_or_default())?,
        is_1904,
    );
    let workbook = Workbook {
        package,
        strings: strings(package, &related)?,
        styles,
    };

    for listed in index
        .child("sheets")
        .ok_or_else(|| package.damaged())?
        .all("sheet")
    {
        let is_hidden = listed.get("state").is_some_and(|state| state != "visible");
        let mut sheet = Sheet::new(listed.get("name").unwrap_or_default(), is_hidden);
        match related
            .by_id(listed.get(":id"))
            .filter(|part| package.has(part))
        {
            _ if is_hidden => {}
            Some(part) => workbook.fill(&mut sheet, part)?,
            None => sheet.beside.push(Block::Unread("is damaged")),
        }
        sheet.finish(out)?;
    }
    Ok(())
}

fn strings(package: &Package, related: &Related) -> Result<Vec<Text>, Fault> {
    let mut strings = Vec::new();
    let part = related
        .of_kind("sharedStrings")
        .next()
        .unwrap_or("xl/sharedStrings.xml");
    if package.has(part) {
        package.walk(
            part,
            |name| name == "si",
            |element| {
                if element.name == "si" {
                    strings.push(rich_text(&element));
                }
                Ok(())
            },
        )?;
    }
    Ok(strings)
}

fn styles(part: &Element, is_1904: bool) -> Vec<(NumberFormat, Look)> {
    let listed = |name: &str| part.child(name).into_iter().flat_map(Element::children);
    let codes: HashMap<u32, &str> = listed("numFmts")
        .filter_map(|format| Some((format.number("numFmtId")?, format.get("formatCode")?)))
        .collect();
    let fonts: Vec<Look> = listed("fonts").map(look).collect();
    let mut styles = Vec::new();
    for style in listed("cellXfs") {
        let id = style.number("numFmtId").unwrap_or(0);
        let format = match codes.get(&id) {
            Some(code) => NumberFormat::new(code, is_1904),
            None => NumberFormat::built_in(id, is_1904),
        };
        let font: Option<usize> = style.number("fontId");
        let look = font.and_then(|index| fonts.get(index).copied());
        styles.push((format, look.unwrap_or_default()));
    }
    styles
}

fn look(font: &Element) -> Look {
    Look {
        shift: font.value_of("vertAlign").map_or(Shift::None, Shift::named),
        is_struck: font.child("strike").is_some_and(Element::is_on),
        font: font
            .value_of("name")
            .or(font.value_of("rFont"))
            .map_or(Font::Text, Font::named),
        is_hidden: false,
    }
}

/// Its reading aids, which stand in `rPh`, are left out.
fn rich_text(string: &Element) -> Text {
    let mut text = Text::default();
    for run in [string].into_iter().chain(string.all("r")) {
        text.push(
            &unescaped(&run.child("t").map(Element::text).unwrap_or_default()),
            run.child("rPr").map(look).unwrap_or_default(),
        );
    }
    text
}

fn unescaped(stored: &str) -> String {
    let letter = |found: &Captures| {
        String::from_iter(
            u32::from_str_radix(&found[1], 16)
                .ok()
                .and_then(char::from_u32),
        )
    };
    let text = if stored.contains("_x") {
        ESCAPE.replace_all(stored, letter)
    } else {
        stored.into()
    };
    text.replace("\r\n", "\n")
}

/// `B3` is row 2 and column 1.
fn position(reference: &str) -> Option<(u64, u32)> {
    let (letters, digits) = reference.split_at(
        reference
            .find(|letter: char| letter.is_ascii_digit())
            .filter(|at| (1..=3).contains(at))?,
    );
    let column = letters
        .bytes()
        .fold(0, |column, letter| column * 26 + u32::from(letter & 31));
    Some((
        u64::from(digits.parse::<u32>().ok()?.checked_sub(1)?),
        column.checked_sub(1)?,
    ))
}

impl Workbook<'_> {
    fn fill(&self, sheet: &mut Sheet, part: &str) -> Result<(), Fault> {
        let mut next_row = 0;
        let mut lacks_values = false;
        self.package.walk(
            part,
            |name| name == "row",
            |element| {
                match element.name.as_str() {
                    "row" => {
                        let index = element
                            .number::<u32>("r")
                            .map_or(next_row, |number| number.saturating_sub(1).into());
                        next_row = index + 1;
                        sheet.add_row(GridRow {
                            index,
                            is_hidden: element.is_true("hidden"),
                            cells: self.cells(&element, &mut lacks_values),
                        })?;
                    }
                    "col" if element.is_true("hidden") => {
                        let [first, last] = ["min", "max"]
                            .map(|end| element.number::<u32>(end).unwrap_or(1).saturating_sub(1));
                        sheet.hidden_columns.push(first..=last);
                    }
                    "mergeCell" => {
                        let corners = element.get("ref").and_then(|area| area.split_once(':'));
                        if let Some((first, last)) =
                            corners.and_then(|(first, last)| position(first).zip(position(last)))
                        {
                            sheet.merge(first, last);
                        }
                    }
                    _ => {}
                }
                Ok(())
            },
        )?;
        if lacks_values {
            sheet.beside.push(Block::Unread(NO_VALUE));
        }
        self.add_beside(sheet, &self.package.related(part)?)
    }

    fn cells(&self, row: &Element, lacks_values: &mut bool) -> Vec<Cell> {
        let plain = Default::default();
        let mut cells = Vec::new();
        let mut next_column = 0;
        for cell in row.all("c") {
            let column = cell
                .get("r")
                .and_then(position)
                .map_or(next_column, |(_, column)| column);
            next_column = column + 1;
            let (format, look) = self
                .styles
                .get(cell.number("s").unwrap_or(0))
                .unwrap_or(&plain);
            let value = cell.child("v").map(Element::text).unwrap_or_default();
            let text = match (cell.get("t").unwrap_or("n"), cell.child("f")) {
                ("inlineStr", _) if let Some(string) = cell.child("is") => rich_text(string),
                (kind, Some(formula))
                    if value.is_empty() && (kind != "str" || cell.child("v").is_none()) =>
                {
                    *lacks_values = true;
                    format!("={}", formula.text()).as_str().into()
                }
                ("s", _) => value
                    .trim()
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.strings.get(index).cloned())
                    .unwrap_or_default(),
                ("b", _) if !value.is_empty() => if value == "0" || value == "false" {
                    "FALSE"
                } else {
                    "TRUE"
                }
                .into(),
                ("d", _) => value
                    .trim_end_matches('Z')
                    .trim_end_matches("T00:00:00")
                    .replace('T', " ")
                    .as_str()
                    .into(),
                ("n", _) if let Ok(number) = value.trim().parse() => {
                    cells.push(number_cell(column, number, format, *look));
                    continue;
                }
                _ => unescaped(&value).as_str().into(),
            };
            cells.push(Cell::new(column, in_look(text, *look)));
        }
        cells
    }

    fn add_beside(&self, sheet: &mut Sheet, related: &Related) -> Result<(), Fault> {
        // A threaded comment has a copy here, after a notice for old readers.
        for part in related.of_kind("comments") {
            for comment in self.package.tree(part)?.find_all("comment") {
                let text = comment.child("text").map(rich_text).unwrap_or_default();
                let threaded = text
                    .as_str()
                    .strip_prefix("[Threaded comment]")
                    .and_then(|rest| rest.split_once("Comment:"));
                sheet.add_comment(
                    comment.get("ref").unwrap_or_default(),
                    &threaded.map_or(text.clone(), |(_, own)| own.trim().into()),
                );
            }
        }
        for part in related.of_kind("drawing") {
            Drawing {
                package: self.package,
                related: &self.package.related(part)?,
            }
            .read(&self.package.tree(part)?, &mut sheet.beside);
        }
        Ok(())
    }
}

/// The cell's own font holds for a string that has no looks of its own.
fn in_look(text: Text, look: Look) -> Text {
    if look == Look::default() || text.runs().any(|(_, own)| own != Look::default()) {
        return text;
    }
    let mut styled = Text::default();
    styled.push(text.as_str(), look);
    styled
}
