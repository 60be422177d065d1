//! Rich text, as TextEdit and WordPad save it: its paragraphs and tables, with notes and comments
//! in brackets.

mod table;
mod tokens;

use std::{collections::HashMap, mem, sync::Arc};

use encoding_rs::Encoding;
use table::Table;
use tokens::Token;

use super::{
    PICTURE,
    model::{Block, Look, Shift, Text},
    render::Renderer,
    symbols::Font,
};
use crate::{base::limits, text::Fault};

/// Groups that hold nothing to read.
const UNSEEN: &str = "colortbl stylesheet info listtable listoverridetable fldinst nonshppict nonesttables pn xe tc shprslt objdata";
/// Groups that are marked as optional, and that a person does see.
const SEEN_THOUGH_OPTIONAL: [&str; 7] = [
    "footnote",
    "annotation",
    "shpinst",
    "shppict",
    "ud",
    "listtext",
    "NeXTGraphic",
];
const SIGNS: [(&str, &str); 14] = [
    ("line", "\n"),
    ("tab", "\t"),
    ("~", "\u{A0}"),
    ("_", "-"),
    ("emdash", "—"),
    ("endash", "–"),
    ("bullet", "•"),
    ("lquote", "‘"),
    ("rquote", "’"),
    ("ldblquote", "“"),
    ("rdblquote", "”"),
    ("emspace", " "),
    ("enspace", " "),
    ("nestcell", " "),
];

/// What holds inside a pair of braces.
#[derive(Clone, Copy, Default)]
struct Group {
    look: Look,
    font: i32,
    is_unseen: bool,
    is_font_table: bool,
    is_aside: bool,
    /// How many bytes follow each Unicode letter, for readers that know none.
    stand_ins: Option<usize>,
}

#[derive(Default)]
struct Reader {
    group: Group,
    outer: Vec<Group>,
    code_page: Option<&'static Encoding>,
    fonts: HashMap<i32, (String, Option<&'static Encoding>)>,
    /// Not decoded yet, since a letter may take several.
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
    is_optional: bool,
    /// The last token opened a group. Only there does `\*` mark a group that may be skipped.
    is_at_start: bool,
    in_table: bool,
    text: Text,
    table: Table,
    blocks: Vec<Block>,
}

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    out.add_all(blocks(bytes)?)
}

/// For rich text that stands alone or inside a Word file.
pub fn blocks(bytes: &[u8]) -> Result<Vec<Block>, Fault> {
    if !bytes.trim_ascii_start().starts_with(b"{\\rtf") {
        return Err(Fault::damaged("rich text"));
    }
    let mut reader = Reader::default();
    for token in tokens::tokens(bytes) {
        reader.take(token);
        if reader.outer.len() > limits::XML_DEPTH {
            return Err(Fault::too_deep("its text", limits::XML_DEPTH));
        }
    }
    reader.decode();
    reader.in_table = false;
    reader.end_paragraph();
    if !reader.outer.is_empty() {
        reader.blocks.push(Block::Unread("is cut off"));
    }
    Ok(reader.blocks)
}

impl Reader {
    fn take(&mut self, token: Token) {
        let is_at_start = mem::replace(&mut self.is_at_start, matches!(token, Token::Open));
        match token {
            Token::Control("*", _) if !is_at_start => {}
            Token::Byte(_) if self.to_skip > 0 => self.to_skip -= 1,
            Token::Byte(_) if self.group.is_unseen => {}
            Token::Byte(byte) => self.bytes.push(byte),
            Token::Control("u", Some(unit)) => {
                if !self.bytes.is_empty() {
                    self.decode();
                }
                if !self.group.is_unseen {
                    self.units.push(unit as u16);
                }
                self.to_skip = self.group.stand_ins.unwrap_or(1);
            }
            Token::Control("uc", count) => {
                self.group.stand_ins = Some(count.unwrap_or(1).clamp(0, 8) as usize)
            }
            Token::Open => {
                self.decode();
                self.outer.push(self.group);
            }
            Token::Close => {
                self.decode();
                let inner = mem::replace(&mut self.group, self.outer.pop().unwrap_or_default());
                self.text
                    .push_plain(if inner.is_aside && !self.group.is_aside {
                        "] "
                    } else {
                        ""
                    });
            }
            Token::Control(word, number) => {
                self.decode();
                self.control(word, number);
            }
        }
    }

    fn control(&mut self, word: &str, number: Option<i32>) {
        let is_optional = mem::replace(&mut self.is_optional, word == "*");
        let group = &mut self.group;
        let is_on = number != Some(0);
        match word {
            _ if group.is_unseen => {}
            _ if is_optional && !SEEN_THOUGH_OPTIONAL.contains(&word)
                || UNSEEN.split(' ').any(|name| name == word) =>
            {
                group.is_unseen = true
            }
            "sn" | "sv" => group.is_unseen = true,
            "pict" | "NeXTGraphic" => {
                group.is_unseen = true;
                self.blocks.push(Block::Unread(PICTURE));
            }
            "fonttbl" => group.is_font_table = true,
            "ansicpg" => self.code_page = number.and_then(code_page),
            "mac" => self.code_page = Some(encoding_rs::MACINTOSH),
            "f" => group.font = number.unwrap_or(0),
            "fcharset" => {
                self.fonts.entry(group.font).or_default().1 = number.and_then(character_set)
            }
            "plain" => group.look = Look::default(),
            "super" | "sub" | "nosupersub" => group.look.shift = Shift::named(word),
            "up" | "dn" if is_on => {
                group.look.shift = if word == "up" {
                    Shift::Raised
                } else {
                    Shift::Lowered
                }
            }
            "up" | "dn" => group.look.shift = Shift::None,
            "strike" | "striked" => group.look.is_struck = is_on,
            "v" | "deleted" => group.look.is_hidden = is_on,
            "footnote" | "annotation" => {
                group.is_aside = true;
                group.look = Look::default();
                self.text.push_plain(if word == "footnote" {
                    " [note: "
                } else {
                    " [comment: "
                });
            }
            "par" | "pard" | "cell" | "row" if group.is_aside => self.text.push_plain(" "),
            "pard" => self.in_table = false,
            "intbl" => self.in_table = true,
            "par" | "sect" | "page" => self.end_paragraph(),
            "cell" => self.table.end_cell(mem::take(&mut self.text)),
            "row" => self.table.end_row(),
            _ => {
                self.table.describe(word, number);
                for (_, sign) in SIGNS.iter().filter(|(name, _)| *name == word) {
                    self.text.push(sign, group.look);
                }
            }
        }
    }

    fn decode(&mut self) {
        self.to_skip = 0;
        if self.bytes.is_empty() && self.units.is_empty() {
            return;
        }
        let (name, encoding) = self.fonts.entry(self.group.font).or_default();
        let font = Font::named(name.trim_end_matches(';'));
        let bytes = mem::take(&mut self.bytes);
        let mut text = String::from_utf16_lossy(&mem::take(&mut self.units));
        match font {
            Font::Text => {
                text += &encoding
                    .or(self.code_page)
                    .unwrap_or(encoding_rs::WINDOWS_1252)
                    .decode_without_bom_handling(&bytes)
                    .0
            }
            _ => text.extend(bytes.into_iter().map(char::from)),
        }
        if self.group.is_font_table {
            *name += &text
        } else {
            self.text.push(
                &text,
                Look {
                    font,
                    ..self.group.look
                },
            )
        }
    }

    fn end_paragraph(&mut self) {
        if self.in_table {
            return self.text.push_plain(" ");
        }
        if let Some(grid) = self.table.take_grid() {
            self.blocks.push(Block::Table(grid));
        }
        self.blocks
            .push(Block::Paragraph(mem::take(&mut self.text)));
    }
}

fn code_page(number: i32) -> Option<&'static Encoding> {
    // Rich text is bytes, so a code page such as UTF-16's cannot be meant.
    codepage::to_encoding_no_replacement(number.try_into().ok()?)
        .filter(|encoding| encoding.is_ascii_compatible())
}

fn character_set(number: i32) -> Option<&'static Encoding> {
    let pages = [
        (0, 1252),
        (77, 10_000),
        (128, 932),
        (129, 949),
        (134, 936),
        (136, 950),
        (161, 1253),
        (162, 1254),
        (163, 1258),
        (177, 1255),
        (178, 1256),
        (186, 1257),
        (204, 1251),
        (222, 874),
        (238, 1250),
    ];
    code_page(pages.iter().find(|(set, _)| *set == number)?.1)
}
