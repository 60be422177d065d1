//! OpenDocument's paragraphs, lists, tables and frames, as blocks. Notes and comments stand in the
//! text, in brackets.

use std::collections::HashMap;

use super::styles::{OUTLINE, Styles};
use crate::{
    office::{
        package::Package,
        xml::{Element, Node},
    },
    readers::{
        PICTURE,
        drawing::{OBJECT, led_by},
        model,
        model::{Block, Cell, Grid, Look, Text},
        symbols::{Font, check_box},
    },
};

/// Deleted text, and the details around a note, a comment or a picture.
const UNSEEN: [&str; 8] = [
    "tracked-changes",
    "binary-data",
    "note-citation",
    "creator-initials",
    "desc",
    "number",
    "hidden-paragraph",
    "page-thumbnail",
];
const MOST_REPEATS: u32 = 64;
const DEEPEST_LIST: usize = 10;

pub struct Content<'a> {
    package: &'a Package<'a>,
    pub styles: Styles,
    /// The last numbers of each list style, by level.
    counts: HashMap<String, Vec<Option<usize>>>,
    /// What each form control shows, by its id.
    controls: HashMap<String, String>,
}

impl<'a> Content<'a> {
    pub fn new(package: &'a Package<'a>, styles: Styles) -> Self {
        Self {
            package,
            styles,
            counts: HashMap::new(),
            controls: HashMap::new(),
        }
    }

    /// What a person sees of `element`, which stands in text with this `look`.
    pub fn blocks(&mut self, element: &Element, look: Look) -> Vec<Block> {
        match element.name.as_str() {
            name if UNSEEN.contains(&name) => Vec::new(),
            "section" if element.get("display") == Some("none") => {
                vec![Block::Unread("has a hidden part")]
            }
            "forms" => self.note_controls(element),
            "p" => self.paragraph(element, look, String::new()),
            "h" => {
                let label = self.heading_label(element);
                self.paragraph(element, look, label)
            }
            "list" => self.list(element, None, 0, look),
            "table" => self.table(element),
            "frame" => self.frame(element),
            "notes" => led_by("Speaker notes: ", self.inside(element, look)),
            _ => self.inside(element, look),
        }
    }

    /// The blocks of its children.
    pub fn inside(&mut self, element: &Element, look: Look) -> Vec<Block> {
        element
            .children()
            .flat_map(|child| self.blocks(child, look))
            .collect()
    }

    fn paragraph(&mut self, element: &Element, look: Look, label: String) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut text = Text::from(if label.is_empty() { label } else { label + " " }.as_str());
        self.add_inline(
            element,
            self.styles.look(look, element),
            &mut text,
            &mut blocks,
        );
        let level = element.number("outline-level").unwrap_or(1);
        let is_heading = element.name == "h";
        blocks.insert(
            0,
            if is_heading {
                Block::Heading {
                    text,
                    level,
                    is_marked: false,
                }
            } else {
                Block::Paragraph(text)
            },
        );
        blocks
    }

    /// What is anchored in the paragraph goes to `after`.
    fn add_inline(
        &mut self,
        parent: &Element,
        look: Look,
        text: &mut Text,
        after: &mut Vec<Block>,
    ) {
        for node in &parent.nodes {
            let element = match node {
                Node::Text(words) => {
                    text.push(&words.replace(['\r', '\n'], " "), look);
                    continue;
                }
                Node::Element(element) => element,
            };
            match element.name.as_str() {
                name if UNSEEN.contains(&name) => {}
                "hidden-text" if element.is_true("is-hidden") => {}
                "s" => text.push(" ", look),
                "tab" => text.push("\t", look),
                "line-break" => text.push(
                    "\n",
                    Look {
                        font: Font::Text,
                        ..look
                    },
                ),
                "span" => self.add_inline(element, self.styles.look(look, element), text, after),
                "ruby-text" => text.push_plain(&format!("({})", element.text())),
                "control" => text.push_plain(
                    element
                        .get("control")
                        .and_then(|id| self.controls.get(id))
                        .map_or("", String::as_str),
                ),
                "note" | "annotation" => {
                    text.push_plain(if element.name == "note" {
                        " [note: "
                    } else {
                        " [comment: "
                    });
                    text.push_plain(
                        &element
                            .child("creator")
                            .map(|author| author.text() + ": ")
                            .unwrap_or_default(),
                    );
                    text.append(&model::flatten(
                        self.inside(element, Look::default()),
                        after,
                    ));
                    text.push_plain(" ] ");
                }
                "frame" => {
                    for block in self.frame(element) {
                        if let Block::Lines(formula) = block {
                            text.push_plain(&formula)
                        } else {
                            after.push(block)
                        }
                    }
                }
                _ if element.find("p").is_some() => {
                    after.extend(self.inside(element, Look::default()))
                }
                _ => self.add_inline(element, look, text, after),
            }
        }
    }

    fn heading_label(&mut self, heading: &Element) -> String {
        if heading.is_true("is-list-header") || self.styles.list_of(heading) == Some("") {
            return String::new();
        }
        let counts = self.counts.entry(OUTLINE.to_owned()).or_default();
        counts.resize(
            heading
                .number("outline-level")
                .unwrap_or(1)
                .clamp(1, DEEPEST_LIST),
            None,
        );
        self.styles
            .next_label(OUTLINE, counts, heading.number("start-value"))
            .unwrap_or_default()
    }

    fn list(
        &mut self,
        list: &Element,
        outer_style: Option<&str>,
        depth: usize,
        look: Look,
    ) -> Vec<Block> {
        let of_paragraph = || self.styles.list_of(list.find("p").or(list.find("h"))?);
        let style = list
            .get("style-name")
            .or(outer_style)
            .or_else(of_paragraph)
            .unwrap_or("?")
            .to_owned();
        if depth == 0 && !list.is_true("continue-numbering") && list.get("continue-list").is_none()
        {
            self.counts.remove(&style);
        }
        let mut blocks = Vec::new();
        for item in list.children() {
            for (index, child) in item
                .children()
                .filter(|child| !["number", "soft-page-break"].contains(&child.name.as_str()))
                .enumerate()
            {
                blocks.extend(match child.name.as_str() {
                    "list" => self.list(child, Some(&style), depth + 1, look),
                    "p" | "h" if index == 0 && item.name == "list-item" => {
                        let counts = self.counts.entry(style.clone()).or_default();
                        counts.resize(depth + 1, None);
                        let label =
                            self.styles
                                .next_label(&style, counts, item.number("start-value"));
                        self.paragraph(child, look, label.unwrap_or_else(|| "-".to_owned()))
                    }
                    _ => self.blocks(child, look),
                });
            }
        }
        blocks
    }

    fn table(&mut self, table: &Element) -> Vec<Block> {
        let mut grid = Grid::default();
        let mut unread = Vec::new();
        for row in table.find_all("table-row") {
            let mut cells = Vec::new();
            let mut column = 0_u32;
            for cell in row.children() {
                let repeats = cell
                    .number("number-columns-repeated")
                    .unwrap_or(1)
                    .min(MOST_REPEATS);
                if cell.name == "table-cell" {
                    let own = spanning(
                        cell,
                        model::flatten(self.inside(cell, Look::default()), &mut unread),
                    );
                    cells.extend((column..column.saturating_add(repeats)).map(|column| Cell {
                        column,
                        ..own.clone()
                    }));
                }
                column = column.saturating_add(repeats);
            }
            grid.add_row(cells);
        }
        [Block::Table(grid)].into_iter().chain(unread).collect()
    }

    /// A frame may offer several forms of one thing, the best first.
    fn frame(&mut self, frame: &Element) -> Vec<Block> {
        if let Some(object) = frame.child("object").or(frame.child("object-ole")) {
            return self.object(object);
        }
        if frame.child("image").is_some() && frame.child("table").is_none() {
            return Vec::from_iter(is_large(frame).then_some(Block::Unread(PICTURE)));
        }
        self.inside(frame, Look::default())
    }

    /// A formula has its source in it, and a chart a table of its values.
    fn object(&mut self, object: &Element) -> Vec<Block> {
        let folder = object
            .get("href")
            .unwrap_or_default()
            .trim_start_matches("./")
            .trim_end_matches('/');
        let content = (!folder.is_empty())
            .then(|| self.package.tree(&format!("{folder}/content.xml")).ok())
            .flatten()
            .unwrap_or_default();
        match (
            content.name.as_str(),
            content.find("annotation"),
            content.find("chart"),
        ) {
            ("math", Some(source), _) => vec![Block::Lines(source.text())],
            (_, _, Some(chart)) if chart.find("object").is_none() => {
                [Block::Paragraph("Chart:".into())]
                    .into_iter()
                    .chain(self.inside(chart, Look::default()))
                    .collect()
            }
            _ => vec![Block::Unread(OBJECT)],
        }
    }

    fn note_controls(&mut self, forms: &Element) -> Vec<Block> {
        for control in forms
            .find_all("form")
            .into_iter()
            .flat_map(Element::children)
        {
            let is_ticked = control.get("current-state") == Some("checked")
                || control.is_true("current-selected");
            let shown = match control.name.as_str() {
                "checkbox" | "radio" => {
                    format!(
                        "{} {} ",
                        check_box(is_ticked),
                        control.get("label").unwrap_or_default()
                    )
                }
                _ => control.get("current-value").unwrap_or_default().to_owned(),
            };
            self.controls
                .extend(control.get("id").map(|id| (id.to_owned(), shown)));
        }
        Vec::new()
    }
}

/// A cell with the width and the height that `cell` gives.
pub fn spanning(cell: &Element, text: Text) -> Cell {
    let width = cell.number("number-columns-spanned").unwrap_or(1);
    Cell {
        width,
        height: cell.number("number-rows-spanned").unwrap_or(1),
        ..Cell::new(0, text)
    }
}

/// At least about five centimetres each way.
fn is_large(frame: &Element) -> bool {
    let side = |name: &str| {
        let length = frame.get(name)?;
        let units = [("cm", 1.0), ("mm", 0.1), ("in", 2.54), ("pt", 0.035)];
        units.iter().find_map(|(unit, centimetres)| {
            Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * centimetres)
        })
    };
    side("width")
        .zip(side("height"))
        .is_none_or(|(width, height)| width * height >= 25.0)
}
