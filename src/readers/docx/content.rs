//! Word's paragraphs, runs and tables, as blocks.

use std::{collections::HashMap, mem};

use super::{numbering::Numbering, styles::Styles};
use crate::{
    office::xml::Element,
    readers::{
        PICTURE,
        drawing::{Drawing, OBJECT, equation, led_by},
        imported, model,
        model::{Block, Cell, Grid, Look, Text},
        symbols::{Font, check_box},
    },
};

/// Deleted text, formatting, and the second copy of a text box that is kept for old readers.
const UNSEEN: [&str; 7] = ["del", "moveFrom", "pPr", "rPr", "sdtPr", "tcPr", "Fallback"];

/// The number that each footnote or endnote is shown with, by its kind and its id. They count in
/// the order of their marks.
pub type Notes = HashMap<&'static str, HashMap<String, usize>>;

pub struct Content<'a> {
    drawing: Drawing<'a>,
    styles: &'a Styles<'a>,
    numbering: &'a mut Numbering,
    notes: &'a mut Notes,
    /// The id of the note that is being read.
    note: String,
}

/// A paragraph while it is read. A text box or a chart in it ends the text so far, and comes before
/// the rest.
#[derive(Default)]
struct Paragraph {
    blocks: Vec<Block>,
    text: Text,
}

impl<'a> Content<'a> {
    pub fn new(
        drawing: Drawing<'a>,
        styles: &'a Styles<'a>,
        numbering: &'a mut Numbering,
        notes: &'a mut Notes,
    ) -> Self {
        Self {
            drawing,
            styles,
            numbering,
            notes,
            note: String::new(),
        }
    }

    /// What a person sees of `element`.
    pub fn blocks(&mut self, element: &Element) -> Vec<Block> {
        match element.name.as_str() {
            name if UNSEEN.contains(&name) => Vec::new(),
            "p" => self.paragraph(element),
            "tbl" => self.table(element),
            "oMathPara" => vec![Block::Paragraph(equation::linear(element).as_str().into())],
            "altChunk" => {
                let part = self
                    .drawing
                    .related
                    .by_id(element.get(":id"))
                    .unwrap_or_default();
                let blocks = self
                    .drawing
                    .package
                    .bytes(part)
                    .ok()
                    .and_then(|bytes| imported(part, &bytes));
                blocks.unwrap_or_else(|| {
                    vec![Block::Unread("has imported content that cannot be read")]
                })
            }
            "comment" => led_by(
                &format!("{}: ", element.get("author").unwrap_or_default()),
                self.inside(element),
            ),
            "footnote" | "endnote" => {
                self.note = element.get("id").unwrap_or_default().to_owned();
                self.inside(element)
            }
            _ => self.inside(element),
        }
    }

    fn inside(&mut self, element: &Element) -> Vec<Block> {
        element
            .children()
            .flat_map(|child| self.blocks(child))
            .collect()
    }

    fn paragraph(&mut self, element: &Element) -> Vec<Block> {
        let properties = element.child("pPr");
        let role = self.styles.role(properties);
        let mark = properties.and_then(|properties| properties.child("rPr"));
        // A paragraph whose own mark is deleted or hidden has no number.
        let is_gone = mark
            .is_some_and(|mark| mark.child("del").or(mark.child("moveFrom")).is_some())
            || self.styles.look(role.look, mark).is_hidden;

        let mut paragraph = Paragraph::default();
        if !is_gone && let Some(label) = self.numbering.next_label(&role) {
            paragraph.text.push_plain(&format!("{label} "));
        }
        self.add_inline(element, role.look, &mut paragraph);
        let Paragraph { mut blocks, text } = paragraph;
        let unread: Vec<_> = blocks
            .extract_if(.., |block| matches!(block, Block::Unread(_)))
            .collect();
        blocks.push(match role.heading_level {
            Some(level) => Block::Heading {
                text,
                level,
                is_marked: false,
            },
            None => Block::Paragraph(text),
        });
        blocks.extend(unread);
        blocks
    }

    fn add_inline(&mut self, parent: &Element, look: Look, paragraph: &mut Paragraph) {
        for element in parent.children() {
            let text = &mut paragraph.text;
            let shown = Look {
                font: Font::Text,
                ..look
            };
            match element.name.as_str() {
                name if UNSEEN.contains(&name) => {}
                "r" => self.add_inline(
                    element,
                    self.styles.look(look, element.child("rPr")),
                    paragraph,
                ),
                _ if look.is_hidden && parent.name == "r" => {}
                "t" => text.push(&element.text(), look),
                "tab" | "ptab" => text.push("\t", shown),
                "noBreakHyphen" => text.push("-", shown),
                "br" | "cr" => text.push_plain("\n"),
                "sym" => add_symbol(element, look, text),
                "oMath" | "oMathPara" => text.push_plain(&equation::linear(element)),
                "ffData" => text.push_plain(&form_field(element)),
                "textpath" => text.push_plain(element.get("string").unwrap_or_default()),
                "ruby" => self.add_ruby(element, look, paragraph),
                "footnoteReference" | "footnoteRef" => {
                    text.push_plain(&self.note_mark("note", element))
                }
                "endnoteReference" | "endnoteRef" => {
                    text.push_plain(&self.note_mark("endnote", element))
                }
                "txbxContent" => paragraph.interrupt(self.inside(element)),
                "chart" | "relIds" | "pic" | "txBody" => {
                    let mut blocks = Vec::new();
                    self.drawing.read(element, &mut blocks);
                    paragraph.interrupt(blocks);
                }
                "object" => paragraph.blocks.push(Block::Unread(OBJECT)),
                "shape" if element.child("imagedata").is_some() && is_large(element) => {
                    paragraph.blocks.push(Block::Unread(PICTURE))
                }
                _ => self.add_inline(element, look, paragraph),
            }
        }
    }

    /// The reading aid above a word goes after it, in brackets.
    fn add_ruby(&mut self, ruby: &Element, look: Look, paragraph: &mut Paragraph) {
        for (name, before, after) in [("rubyBase", "", ""), ("rt", "(", ")")] {
            paragraph.text.push_plain(before);
            for part in ruby.all(name) {
                self.add_inline(part, look, paragraph);
            }
            paragraph.text.push_plain(after);
        }
    }

    fn note_mark(&mut self, kind: &'static str, mark: &Element) -> String {
        let numbers = self.notes.entry(kind).or_default();
        let next = numbers.len() + 1;
        format!(
            "[{kind} {}]",
            numbers
                .entry(mark.get("id").unwrap_or(&self.note).to_owned())
                .or_insert(next)
        )
    }

    fn table(&mut self, table: &Element) -> Vec<Block> {
        let mut grid = Grid::default();
        let mut unread = Vec::new();
        // The row in which the cell that is merged downwards starts, by its column.
        let mut merging = HashMap::new();
        for row in table.find_all("tr") {
            let properties = row.child("trPr");
            if properties.is_some_and(|properties| properties.child("del").is_some()) {
                continue;
            }
            let mut column: u32 = properties
                .and_then(|properties| properties.child("gridBefore")?.number("val"))
                .unwrap_or(0);
            let mut cells = Vec::new();
            for cell in row.find_all("tc") {
                let property = |name: &str| cell.child("tcPr")?.child(name);
                let width = property("gridSpan")
                    .and_then(|span| span.number("val"))
                    .unwrap_or(1_u32)
                    .max(1);
                let goes_on =
                    property("vMerge").is_some_and(|merge| merge.get("val") != Some("restart"));
                let text = model::flatten(self.inside(cell), &mut unread);
                let above = match merging.get(&column) {
                    Some(top) if goes_on => grid.cell_mut(*top, column),
                    _ => None,
                };
                match above {
                    Some(above) => above.height += 1,
                    None => {
                        merging.insert(column, grid.rows.len() as u64);
                        cells.push(Cell {
                            width,
                            ..Cell::new(column, text)
                        });
                    }
                }
                column = column.saturating_add(width);
            }
            grid.add_row(cells);
        }
        [Block::Table(grid)].into_iter().chain(unread).collect()
    }
}

impl Paragraph {
    fn interrupt(&mut self, blocks: Vec<Block>) {
        if blocks
            .iter()
            .any(|block| !matches!(block, Block::Unread(_)))
        {
            self.blocks
                .push(Block::Paragraph(mem::take(&mut self.text)));
        }
        self.blocks.extend(blocks);
    }
}

fn add_symbol(symbol: &Element, look: Look, text: &mut Text) {
    let code = symbol
        .get("char")
        .and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?));
    let font = symbol.get("font").map_or(Font::Text, Font::named);
    text.push(&String::from_iter(code), Look { font, ..look });
}

/// What one of Word's older check boxes or drop-down lists shows. A text field's value is ordinary
/// text.
fn form_field(data: &Element) -> String {
    if let Some(state) = data.child("checkBox") {
        return check_box(
            state
                .child("checked")
                .or(state.child("default"))
                .is_some_and(Element::is_on),
        )
        .to_owned();
    }
    data.child("ddList")
        .and_then(chosen_entry)
        .unwrap_or_default()
}

/// The entry that a drop-down list shows.
fn chosen_entry(list: &Element) -> Option<String> {
    let index = list
        .child("result")
        .or(list.child("default"))
        .and_then(|index| index.number("val"))
        .unwrap_or(0);
    list.all("listEntry")
        .nth(index)?
        .get("val")
        .map(str::to_owned)
}

/// An older kind of picture has its size in its style, such as `height:120pt`.
fn is_large(shape: &Element) -> bool {
    let height = shape.get("style").and_then(|style| {
        style
            .split_once("height:")?
            .1
            .split_once("pt")?
            .0
            .parse::<f64>()
            .ok()
    });
    height.is_none_or(|points| points > 100.0)
}
