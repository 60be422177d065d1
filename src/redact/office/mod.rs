//! Redacts a Word, PowerPoint or Excel file. Its copy is a new package, with only the parts that
//! were searched.

mod parts;
pub(super) mod places;

use std::{
    collections::HashSet,
    io::{Cursor, Write},
    ops::Range,
    sync::LazyLock,
};

use indexmap::IndexSet;
use parts::Part;
use places::{Place, Role};
use quick_xml::escape::escape;
use regex::Regex;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{
    Form, Found, Redactable, Redacted, Replacer,
    replacer::{Edits, Style},
    text::ATTRIBUTE,
    view::View,
};
use crate::{
    base::{heartbeat::Heartbeat, limits},
    contract::replies::DetailKind as Kind,
    office::package::Package,
    text::Fault,
};

const KIND: &str = "an Office file";
const LONGEST_SHEET_NAME: usize = 31;
/// A number in a cell that has fewer digits is a quantity, and is not shown to the model.
const IDENTIFYING_DIGITS: usize = 9;

/// The parts that hold looks. Details are replaced in them, but the model need not read their names
/// of styles.
static LOOKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)theme|style|colors|numbering|fontTable|layout|Master|Props\.xml$")
        .expect("a valid pattern")
});
/// What Office calls a shape, a style or an author by itself.
static DEFAULT_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:[a-z ]*[a-z] ?[0-9]+|_.*|author|user|admin(?:istrator)?|unknown.*|.*office user|python.*|openpyxl|normal|title)$").expect("a valid pattern")
});
/// A text, or the name of a sheet with its `!`.
static FORMULA_PART: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"]|"")*"|(?:'(?<quoted>(?:[^']|'')+)'|(?<bare>[\pL\pN_.]+))!"#)
        .expect("a valid pattern")
});

pub struct OfficeFile {
    parts: Vec<(Part, Vec<Place>)>,
    removed: usize,
}

impl OfficeFile {
    pub fn open(bytes: &[u8]) -> Result<Self, Fault> {
        let package = Package::open(bytes, KIND, limits::REWRITE_BYTES, &Heartbeat::default())?;
        let (kept, removed) = parts::kept(&package)?;
        let mut parts = Vec::new();
        for part in kept {
            let mut places = Vec::new();
            places::add(
                &parts::tree(&part.source.text)?,
                &part.source.text,
                false,
                &mut places,
            );
            places.retain(|place| !place.view.text.trim().is_empty());
            parts.push((part, places));
        }
        Ok(Self { parts, removed })
    }

    fn places(&self) -> impl Iterator<Item = (&Part, &Place)> {
        self.parts
            .iter()
            .flat_map(|(part, places)| places.iter().map(move |place| (part, place)))
    }

    /// The old and the new name of each sheet whose name changes. No two are the same.
    fn sheet_names(&self, replacer: &mut Replacer) -> Vec<(String, String)> {
        let sheets = self
            .places()
            .filter(|(_, place)| matches!(place.role, Role::SheetName(_)));
        let names: Vec<&str> = sheets.map(|(_, place)| place.view.text.as_str()).collect();
        let mut taken: HashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let mut changed = Vec::new();
        for old in names {
            let wanted = replacer.in_name(old);
            if wanted == old {
                continue;
            }
            let stem: String = wanted.chars().take(LONGEST_SHEET_NAME - 5).collect();
            let numbered = (2..).map(|number| format!("{stem} {number}"));
            let new = [stem.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| taken.insert(name.to_lowercase()));
            changed.push((old.to_owned(), new.unwrap_or_default()));
        }
        changed
    }
}

impl Redactable for OfficeFile {
    fn shown_text(&self) -> String {
        let mut lines = IndexSet::new();
        for (part, Place { view, role }) in self.places() {
            let text = view.text.trim();
            match role {
                Role::Value if LOOKS.is_match(&part.name) || DEFAULT_NAME.is_match(text) => {}
                Role::StyleId | Role::Initials(_) => {}
                Role::Number(..) if text.len() < IDENTIFYING_DIGITS || text.contains('.') => {}
                Role::Formula => {
                    lines.extend(FORMULA_PART.find_iter(text).map(|found| found.as_str()))
                }
                _ => drop(lines.insert(text)),
            }
        }
        Vec::from_iter(lines).join("\n\n")
    }

    fn own_details(&self) -> Vec<Found> {
        let mut found = Vec::new();
        for (_, Place { view, role }) in self.places() {
            let text = view.text.clone();
            match role {
                Role::Author if !DEFAULT_NAME.is_match(&text) => found.push(Found {
                    kind: Kind::Person,
                    text,
                }),
                Role::Target if !text.starts_with("mailto:") => found.push(Found {
                    kind: Kind::Url,
                    text,
                }),
                _ => {}
            }
        }
        found
    }

    fn redacted(&self, replacer: &mut Replacer) -> Result<Redacted, Fault> {
        let sheets = self.sheet_names(replacer);
        let mut written = Vec::new();
        for (part, places) in &self.parts {
            let xml = &part.source.text;
            let mut edits = Edits::default();
            for place in places {
                edit(place, xml, &sheets, replacer, &mut edits);
            }
            written.push((
                &*part.name,
                part.source.encode(&edits.applied_to(xml), Vec::new()).bytes,
            ));
        }
        let bytes = packed(written).map_err(|_| Fault::damaged(KIND))?;
        Ok(Redacted {
            bytes,
            form: Form::Package,
            removed: self.removed,
        })
    }
}

fn edit(
    Place { view, role }: &Place,
    xml: &str,
    sheets: &[(String, String)],
    replacer: &mut Replacer,
    edits: &mut Edits,
) {
    let new_name = |old: &str| {
        sheets
            .iter()
            .find(|(name, _)| name.to_lowercase() == old.to_lowercase())
            .map(|(_, new)| new)
    };
    match role {
        Role::Text | Role::Author => replacer.replace(view, "", edits, |_| Style::Brackets),
        Role::Value | Role::StyleId | Role::Target => {
            replacer.replace(view, "\"", edits, |_| Style::Bare)
        }
        Role::Initials(bytes) => edits.add(bytes.clone(), String::new()),
        Role::SheetName(bytes) => {
            if let Some(new) = new_name(&view.text) {
                edits.add(bytes.clone(), escape(new).into_owned());
            }
        }
        Role::Formula => {
            let mut literals = Vec::new();
            for part in FORMULA_PART.captures_iter(&view.text) {
                let raw = view.raw(part.get_match().range());
                let sheet = part
                    .name("quoted")
                    .or(part.name("bare"))
                    .map(|name| name.as_str().replace("''", "'"));
                match (sheet, raw.first()) {
                    (None, _) => literals.extend(raw),
                    (Some(sheet), Some(raw)) => {
                        let Some(new) = new_name(&sheet) else {
                            continue;
                        };
                        edits.add(
                            raw.clone(),
                            quick_xml::escape::partial_escape(format!(
                                "'{}'!",
                                new.replace('\'', "''")
                            ))
                            .into_owned(),
                        );
                    }
                    (Some(_), None) => {}
                }
            }
            let style_at = |position| {
                if literals.iter().any(|literal| literal.contains(&position)) {
                    Style::Brackets
                } else {
                    Style::Bare
                }
            };
            replacer.replace(view, "\"'!,()", edits, style_at);
        }
        Role::Number(cell, tag) => edit_number(view, xml, (cell, tag), replacer, edits),
    }
}

/// A cell whose whole number is a detail becomes a text cell.
fn edit_number(
    view: &View,
    xml: &str,
    (cell, tag): (&Range<usize>, &Range<usize>),
    replacer: &mut Replacer,
    edits: &mut Edits,
) {
    if view.text.len() < 5 || view.text.contains('.') {
        return;
    }
    let mut own = Edits::default();
    replacer.replace(view, "", &mut own, |_| Style::Brackets);
    let Some(token) = own.take_within(cell.clone()) else {
        return;
    };
    let tag = &xml[tag.clone()];
    let name = tag[1..].split([' ', '>']).next().unwrap_or_default();
    let x = name.trim_end_matches('c');
    let attributes = ATTRIBUTE
        .captures_iter(tag)
        .filter(|attribute| &attribute[1] != "t");
    let attributes: String = attributes
        .map(|attribute| format!(" {}", &attribute[0]))
        .collect();
    edits.add(
        cell.clone(),
        format!("<{name}{attributes} t=\"inlineStr\"><{x}is><{x}t>{token}</{x}t></{x}is></{name}>"),
    );
}

fn packed(parts: Vec<(&str, Vec<u8>)>) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
