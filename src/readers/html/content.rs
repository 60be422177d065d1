//! A page's elements, as blocks.

use std::mem;

use scraper::{ElementRef, Node};

use super::styles::Styles;
use crate::readers::{
    labels::Numerals,
    model,
    model::{Block, Cell, Grid, Look, Text},
    render::operand,
    symbols::check_box,
};

const UNSEEN: [&str; 10] = [
    "head",
    "script",
    "style",
    "template",
    "svg",
    "rp",
    "annotation",
    "annotation-xml",
    "datalist",
    "noscript",
];
/// These end a line. The others that stand apart end a paragraph.
const LINES: &str = "div dt dd tr td th caption figcaption summary legend option section article header footer nav aside main address center";
const PARAGRAPHS: &str = "p blockquote dl figure form fieldset details hr table";
const MOST_SPAN: u32 = 1000;

pub struct Content<'a> {
    styles: &'a Styles,
    blocks: Vec<Block>,
    text: Text,
    /// What goes before the next text, such as an item's number.
    label: String,
    /// The next text follows the last with no blank line.
    is_tight: bool,
    in_pre: bool,
    list_depth: usize,
}

impl<'a> Content<'a> {
    /// The blocks inside `element`, whose text starts with this `look`.
    pub fn of(element: ElementRef, styles: &'a Styles, look: Look) -> Vec<Block> {
        let mut content = Self {
            styles,
            blocks: Vec::new(),
            text: Text::default(),
            label: String::new(),
            is_tight: false,
            in_pre: false,
            list_depth: 0,
        };
        content.add_inside(element, look);
        content.end_paragraph();
        content.blocks
    }

    fn add_inside(&mut self, parent: ElementRef, look: Look) {
        for child in parent.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) => self.push(text, look),
                (_, Some(element)) => self.add(element, look),
                _ => {}
            }
        }
    }

    fn add(&mut self, element: ElementRef, outer: Look) {
        let name = element.value().name();
        let look = self.styles.look(outer, element);
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        match name {
            _ if look.is_hidden || UNSEEN.contains(&name) => {}
            "br" => self.text.push_plain("\n"),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let text = self.flattened(element, look);
                self.add_block(Block::Heading {
                    text,
                    level: name[1..].parse().unwrap_or(1),
                    is_marked: true,
                });
            }
            "ul" | "ol" => self.add_list(element, look),
            "table" if !is_for_layout(element) => {
                for caption in element
                    .child_elements()
                    .filter(|child| child.value().name() == "caption")
                {
                    self.add(caption, look);
                }
                let grid = self.grid(element, look);
                self.add_block(Block::Table(grid));
            }
            "pre" => {
                self.end_paragraph();
                let outer = mem::replace(&mut self.in_pre, true);
                self.add_inside(element, look);
                self.end_paragraph();
                self.in_pre = outer;
            }
            "rt" => self.push(&format!("({})", element.text().collect::<String>()), look),
            "math" => self.push(&formula(element), look),
            "img" | "input" | "select" => self.push(&format!(" {} ", shown_value(element)), look),
            _ if is_among(PARAGRAPHS) && self.label.is_empty() => {
                self.end_paragraph();
                self.add_inside(element, look);
                self.end_paragraph();
            }
            _ if is_among(LINES) || is_among(PARAGRAPHS) || name == "li" => {
                self.end_line();
                self.add_inside(element, look);
                self.end_line();
            }
            _ => self.add_inside(element, look),
        }
    }

    /// White space counts once, and not at the start of a line.
    fn push(&mut self, text: &str, look: Look) {
        let is_space = |character: char| character.is_ascii_whitespace() && !self.in_pre;
        for (index, word) in text.split(is_space).enumerate() {
            if index > 0 && !self.text.ends_in_space() {
                self.text.push(" ", look);
            }
            if !word.is_empty() {
                self.text.push_plain(&mem::take(&mut self.label));
                self.text.push(word, look);
            }
        }
    }

    fn end_line(&mut self) {
        let mut text = mem::take(&mut self.text);
        text.trim_end();
        if !text.is_blank() {
            self.blocks.push(if mem::replace(&mut self.is_tight, true) {
                Block::Item(text)
            } else {
                Block::Paragraph(text)
            });
        }
    }

    fn end_paragraph(&mut self) {
        self.end_line();
        self.is_tight = false;
    }

    fn add_block(&mut self, block: Block) {
        self.end_paragraph();
        self.blocks.push(block);
    }

    fn flattened(&mut self, element: ElementRef, look: Look) -> Text {
        model::flatten(Self::of(element, self.styles, look), &mut Vec::new())
    }

    fn add_list(&mut self, list: ElementRef, look: Look) {
        let number_in =
            |element: ElementRef, name: &str| element.attr(name)?.trim().parse::<usize>().ok();
        let numerals = list
            .attr("type")
            .map_or(Numerals::Arabic, Numerals::starting_with);
        let is_reversed = list.attr("reversed").is_some();
        let mut next = number_in(list, "start").unwrap_or(if is_reversed {
            list.child_elements().count()
        } else {
            1
        });
        if self.list_depth == 0 {
            self.end_paragraph()
        } else {
            self.end_line()
        }
        self.list_depth += 1;
        for item in list.child_elements() {
            if item.value().name() == "li" && !self.styles.look(look, item).is_hidden {
                let number = number_in(item, "value").unwrap_or(next);
                next = if is_reversed {
                    number.saturating_sub(1)
                } else {
                    number.saturating_add(1)
                };
                let mark = if list.value().name() == "ol" {
                    numerals.write(number) + "."
                } else {
                    "*".to_owned()
                };
                self.label = format!("{}{mark} ", "  ".repeat(self.list_depth - 1));
            }
            self.add(item, look);
            self.label.clear();
        }
        self.list_depth -= 1;
        self.is_tight &= self.list_depth > 0;
    }

    fn grid(&mut self, table: ElementRef, look: Look) -> Grid {
        let mut grid = Grid::default();
        // For each column, the first row that no cell from above covers.
        let mut free_from = Vec::<usize>::new();
        for row in rows(table) {
            let look = self.styles.look(look, row);
            let index = grid.rows.len();
            let mut cells = Vec::new();
            let mut column = 0;
            for element in row
                .child_elements()
                .filter(|cell| !look.is_hidden && ["td", "th"].contains(&cell.value().name()))
            {
                let look = self.styles.look(look, element);
                if look.is_hidden {
                    continue;
                }
                let span = |name: &str| {
                    element
                        .attr(name)
                        .and_then(|span| span.trim().parse::<u32>().ok())
                        .unwrap_or(1)
                        .clamp(1, MOST_SPAN)
                };
                column += free_from
                    .iter()
                    .skip(column)
                    .take_while(|free| **free > index)
                    .count();
                let cell = Cell {
                    width: span("colspan"),
                    height: span("rowspan"),
                    ..Cell::new(column as u32, self.flattened(element, look))
                };
                let end = column + cell.width as usize;
                free_from.resize(free_from.len().max(end), 0);
                free_from[column..end].fill(index + cell.height as usize);
                column = end;
                cells.push(cell);
            }
            grid.add_row(cells);
        }
        grid
    }
}

fn rows(table: ElementRef) -> impl Iterator<Item = ElementRef> {
    table
        .child_elements()
        .flat_map(|group| group.child_elements())
        .filter(|row| row.value().name() == "tr")
}

/// Mail and old pages are laid out with tables, which then hold other tables or headings, or have
/// one column.
fn is_for_layout(table: ElementRef) -> bool {
    let holds_page = || {
        table
            .descendent_elements()
            .skip(1)
            .any(|inner| ["table", "h1", "h2", "h3"].contains(&inner.value().name()))
    };
    let has_header = rows(table)
        .flat_map(|row| row.child_elements())
        .any(|cell| cell.value().name() == "th");
    !has_header
        && (holds_page()
            || rows(table).all(|row| row.child_elements().count() < 2) && rows(table).count() < 2)
}

/// What a picture or a form's field shows.
fn shown_value(element: ElementRef) -> String {
    match (
        element.value().name(),
        element.attr("type").map(str::to_ascii_lowercase).as_deref(),
    ) {
        ("img", _) => element.attr("alt").unwrap_or_default().to_owned(),
        ("select", _) => {
            let options = || {
                element
                    .descendent_elements()
                    .filter(|option| option.value().name() == "option")
            };
            options()
                .find(|option| option.attr("selected").is_some())
                .or(options().next())
                .into_iter()
                .flat_map(|option| option.text())
                .collect()
        }
        (_, Some("checkbox" | "radio")) => check_box(element.attr("checked").is_some()).to_owned(),
        (_, Some("hidden" | "password")) => String::new(),
        _ => element.attr("value").unwrap_or_default().to_owned(),
    }
}

/// MathML on one line.
fn formula(element: ElementRef) -> String {
    let parts: Vec<String> = element.child_elements().map(formula).collect();
    match (element.value().name(), &parts[..]) {
        (name, _) if UNSEEN.contains(&name) => String::new(),
        (_, []) => element.text().collect::<String>().trim().to_owned(),
        ("mfrac", [top, bottom]) => format!(" {}/{} ", operand(top), operand(bottom)),
        ("msup" | "mover", [base, top]) => format!("{base}^{} ", operand(top)),
        ("msub" | "munder", [base, bottom]) => format!("{base}_{} ", operand(bottom)),
        ("msubsup" | "munderover", [base, bottom, top]) => {
            format!("{base}_{}^{} ", operand(bottom), operand(top))
        }
        ("mroot", [base, degree]) => format!("({base})^(1/{})", operand(degree)),
        ("msqrt", _) => format!("√({})", parts.concat()),
        ("mtable", _) => parts.join("; "),
        ("mtr", _) => parts.join(", "),
        _ => parts.concat(),
    }
}
