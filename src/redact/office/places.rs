//! The places in a part's XML that can hold text. That is every element's text and every
//! attribute, apart from the format's own markup.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    office::xml::Element,
    redact::{text::ATTRIBUTE, view::View},
};

/// The text of one of these is split into runs.
pub const PARAGRAPHS: [&str; 4] = ["p", "si", "is", "text"];
const FORMULAS: [&str; 7] = [
    "f",
    "formula",
    "formula1",
    "formula2",
    "definedName",
    "calculatedColumnFormula",
    "totalsRowFormula",
];
/// The attributes and the elements that name an author.
const AUTHORS: [&str; 5] = [
    "author",
    "creator",
    "lastModifiedBy",
    "displayName",
    "userId",
];
/// Whatever one of these attributes holds is somebody's text.
const FREE_TEXT: &str =
    "author initials userId displayName name descr title alt tooltip instr string v";
/// These attributes, and all attributes and text of these elements, belong to the format.
const OWN_ATTRIBUTES: &str = "typeface panose uri Type ContentType PartName Extension Ignorable Requires style \
    path coordsize formatCode ref sqref type lang altLang script fmla eqn xsi:type Id id embed date dT";
const OWN_ELEMENTS: &str = "rFonts rFont font family altName lang themeFontLang lsdException compatSetting \
    created modified lastPrinted revision formatCode fileVersion mathFont Anchor sqref tableStyleId";

/// A number, an id, or a word from one of the format's lists, such as `center` or `rId4`.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[a-z][A-Za-z0-9]*|[-+0-9A-Fa-f.,:{}# ]*[0-9][-+0-9A-Fa-f.,:{}# ]*%?|[A-Z]{0,3}[0-9]*)$").expect("a valid pattern")
});
/// The codes for position and font in a sheet's header, such as `&L`.
static HEADER_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("&amp;[A-Z]").expect("a valid pattern"));

pub struct Place {
    pub view: View,
    pub role: Role,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    Text,
    /// An attribute, or an instruction to Word. It may be a name that other parts refer to.
    Value,
    /// The id of a style, which the model need not read.
    StyleId,
    Author,
    /// An author's initials, which are removed.
    Initials(Range<usize>),
    /// What a link leads to, outside the package.
    Target,
    SheetName(Range<usize>),
    Formula,
    /// With the bytes of its cell, and of that cell's opening tag.
    Number(Range<usize>, Range<usize>),
}

/// Whether `value` is markup, in this `attribute` of this `element`. Both names may have a prefix.
pub fn is_markup(element: &str, attribute: &str, value: &str) -> bool {
    let local = |name: &'_ str| name.rsplit(':').next().unwrap_or_default().to_owned();
    let is_in = |list: &str, name: &str| list.split(' ').any(|known| known == local(name));
    let is_font = element == "name" && attribute == "val";
    let is_own = attribute.starts_with("xmlns")
        || is_font
        || is_in(OWN_ATTRIBUTES, attribute)
        || is_in(OWN_ELEMENTS, element);
    is_own
        || CODE.is_match(value)
            && !(is_in(FREE_TEXT, attribute) && value.contains(char::is_alphabetic))
}

pub fn is_own_element(name: &str) -> bool {
    OWN_ELEMENTS.split(' ').any(|known| known == name)
}

/// Adds the places in `element`, in the order of the file.
pub fn add(element: &Element, xml: &str, is_in_paragraph: bool, places: &mut Vec<Place>) {
    add_attributes(element, xml, places);
    let name = element.name.as_str();
    let has_children = element.children().next().is_some();
    let is_paragraph = has_children && PARAGRAPHS.contains(&name);
    if is_paragraph {
        add_paragraph(element, xml, places);
    }
    if name == "c"
        && let Some(value) = element.child("v")
        && element.get("t").is_none_or(|kind| kind == "n")
    {
        let role = Role::Number(
            element.bytes.clone(),
            element.bytes.start..element.inner.start,
        );
        places.push(Place {
            view: View::plain(xml, value.inner.clone()),
            role,
        });
    }
    for child in element.children() {
        add(child, xml, is_in_paragraph || is_paragraph, places);
    }
    let inner = element.inner.clone();
    let is_run = is_in_paragraph && ["t", "delText", "instrText", "delInstrText"].contains(&name);
    let is_number = name != "t" && xml[inner.clone()].trim().parse::<f64>().is_ok();
    if has_children || is_run || is_number || inner.is_empty() || is_own_element(name) {
        return;
    }
    let role = match name {
        _ if FORMULAS.contains(&name) => Role::Formula,
        _ if AUTHORS.contains(&name) => Role::Author,
        _ => Role::Text,
    };
    let mut view = View::default();
    let mut position = inner.start;
    if name.ends_with("Header") || name.ends_with("Footer") {
        for code in HEADER_CODE.find_iter(&xml[inner.clone()]) {
            view.add(xml, position..inner.start + code.start());
            view.separate('\n');
            position = inner.start + code.end();
        }
    }
    view.add(xml, position..inner.end);
    places.push(Place { view, role });
}

fn add_attributes(element: &Element, xml: &str, places: &mut Vec<Place>) {
    let tag = element.opening_tag(xml);
    let name = format!("{}{}", element.prefix(xml), element.name);
    for attribute in ATTRIBUTE.captures_iter(tag) {
        let Some(quoted) = attribute.get(2).filter(|quoted| quoted.len() > 2) else {
            continue;
        };
        let bytes =
            element.bytes.start + quoted.start() + 1..element.bytes.start + quoted.end() - 1;
        let role = match (
            element.name.as_str(),
            attribute[1].rsplit(':').next().unwrap_or_default(),
        ) {
            ("sheet", "name") => Role::SheetName(bytes.clone()),
            ("hyperlink", "location") => Role::Formula,
            ("Relationship", "Target") if element.get("TargetMode") == Some("External") => {
                Role::Target
            }
            ("Relationship", _) => continue,
            (_, "initials") => Role::Initials(bytes.clone()),
            _ if is_markup(&name, &attribute[1], &xml[bytes.clone()]) => continue,
            ("pStyle" | "rStyle" | "tblStyle", _) => Role::StyleId,
            ("cmAuthor" | "author", "name") => Role::Author,
            (name, attribute) if AUTHORS.contains(&attribute) && name != "table" => Role::Author,
            ("tableColumn", _) | (_, "descr" | "title" | "alt" | "tooltip" | "v") => Role::Text,
            _ => Role::Value,
        };
        places.push(Place {
            view: View::decoded(xml, bytes),
            role,
        });
    }
}

/// A paragraph as it is now, as it was before its tracked changes, each deletion alone, and the
/// instructions of its fields.
fn add_paragraph(paragraph: &Element, xml: &str, places: &mut Vec<Place>) {
    let mut views: [View; 4] = Default::default();
    add_runs(paragraph, xml, false, &mut views);
    let [now, before, deleted, instructions] = views;
    if before.text != now.text {
        places.push(Place {
            view: before,
            role: Role::Text,
        });
    }
    places.push(Place {
        view: deleted,
        role: Role::Text,
    });
    places.push(Place {
        view: now,
        role: Role::Text,
    });
    places.push(Place {
        view: instructions,
        role: Role::Value,
    });
}

fn add_runs(parent: &Element, xml: &str, is_inserted: bool, views: &mut [View; 4]) {
    for child in parent.children() {
        let [now, before, deleted, instructions] = views;
        let inner = child.inner.clone();
        match child.name.as_str() {
            "t" => {
                now.add(xml, inner.clone());
                if !is_inserted {
                    before.add(xml, inner);
                }
            }
            "delText" => {
                before.add(xml, inner.clone());
                deleted.add(xml, inner);
            }
            "instrText" | "delInstrText" => instructions.add(xml, inner),
            "fldChar" => instructions.separate('\n'),
            "p" => {}
            name => {
                if ["tab", "br", "cr", "noBreakHyphen", "rPh", "rt", "rubyBase"].contains(&name) {
                    now.separate('\n');
                    before.separate('\n');
                }
                if name == "del" {
                    deleted.separate('\n');
                }
                add_runs(child, xml, is_inserted || name == "ins", views);
            }
        }
    }
}
