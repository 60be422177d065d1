//! Decides which parts of a package go into its copy: those that are known to be XML in which all
//! text can be searched. Any other part is removed, with whatever refers to it.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use crate::{
    base::heartbeat::Heartbeat,
    editors::Source,
    office::{
        package::{Package, plain_name},
        xml::{self, Element},
    },
    redact::{replacer::Edits, text::ATTRIBUTE},
    text::Fault,
};

/// The kinds of relationship that lead to such parts.
const SEARCHED: &str = "officeDocument core-properties styles numbering settings webSettings fontTable \
    theme themeOverride header footer footnotes endnotes comments commentsExtended people chart \
    chartUserShapes chartStyle chartColorStyle diagramData diagramLayout diagramQuickStyle diagramColors \
    diagramDrawing drawing vmlDrawing worksheet chartsheet sharedStrings table calcChain sheetMetadata \
    threadedComment person pivotTable pivotCacheDefinition pivotCacheRecords externalLink slide \
    slideLayout slideMaster notesSlide notesMaster handoutMaster commentAuthors authors presProps \
    viewProps tableStyles";
/// One of these goes whole if something in it is removed, unless it has text.
const HOLDERS: &str = "drawing pict object pic graphicFrame twoCellAnchor oneCellAnchor absoluteAnchor bg \
    background buBlip blipFill oleObjects controls embeddedFontLst custDataLst numPicBullet ext";
/// These hold a file or other bytes in the XML itself.
const OPAQUE_ELEMENTS: [&str; 4] = ["binData", "fldData", "ink", "contentPart"];
const CONTENT_TYPES: &str = "[Content_Types].xml";

/// Comments, and the attributes in which VML keeps a second copy of a shape.
static OPAQUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)<!--.*?-->|\s(?:o:gfxdata|equationxml)="[^"]*""#).expect("a valid pattern")
});

pub struct Part {
    pub name: String,
    pub source: Source,
}

/// The parts of the copy, and how many pictures and embedded files it lacks.
pub fn kept(package: &Package) -> Result<(Vec<Part>, usize), Fault> {
    package.main_part()?;
    let names = package.reached_from("", &Vec::from_iter(SEARCHED.split(' ')))?;
    let known: HashSet<String> = names.iter().map(|name| plain_name(name)).collect();
    let mut parts = Vec::new();
    if package.has(CONTENT_TYPES) {
        let is_gone = |listed: &Element| {
            listed
                .get("PartName")
                .is_some_and(|name| !known.contains(&plain_name(name)) && !is_of_kept(name, &known))
        };
        parts.push(without(package, CONTENT_TYPES, |root, _, edits| {
            remove_children(root, edits, is_gone)
        })?);
    }
    for name in [String::new()].iter().chain(&names) {
        let related = package.related(name)?;
        let is_gone = |listed: &Element| {
            let is_outside = listed.get("TargetMode") == Some("External");
            !is_outside
                && !related
                    .by_id(listed.get("Id"))
                    .is_some_and(|part| known.contains(&plain_name(part)))
        };
        let listing = Package::relationships_of(name);
        let gone: HashSet<String> = package
            .tree(&listing)?
            .children()
            .filter(|listed| is_gone(listed))
            .filter_map(|listed| listed.get("Id"))
            .map(str::to_owned)
            .collect();
        if package.has(&listing) {
            parts.push(without(package, &listing, |root, _, edits| {
                remove_children(root, edits, is_gone)
            })?);
        }
        if !name.is_empty() {
            parts.push(without(package, name, |root, xml, edits| {
                remove_references(root, xml, &gone, edits)
            })?);
        }
    }
    let is_seen = |name: &&str| {
        !known.contains(*name)
            && ["media/", "embeddings/", "thumbnail"]
                .iter()
                .any(|folder| name.contains(folder))
            && !name.ends_with('/')
    };
    Ok((parts, package.names().filter(is_seen).count()))
}

/// Whether `name` is the list of relationships of a part that is kept.
fn is_of_kept(name: &str, known: &HashSet<String>) -> bool {
    let owner = plain_name(name).replace("_rels/", "");
    owner
        .strip_suffix(".rels")
        .is_some_and(|owner| owner.is_empty() || known.contains(owner))
}

/// The part's one outermost element.
pub fn tree(xml: &str) -> Result<Element, Fault> {
    let mut root = Element::default();
    xml::walk(
        xml.as_bytes(),
        "an Office file",
        &Heartbeat::default(),
        |_| true,
        |element| {
            root = element;
            Ok(())
        },
    )?;
    Ok(root)
}

fn without(
    package: &Package,
    name: &str,
    remove: impl Fn(&Element, &str, &mut Edits),
) -> Result<Part, Fault> {
    let mut source =
        Source::decode(&package.bytes(name)?, encoding_rs::UTF_8).map_err(|_| package.damaged())?;
    let xml = OPAQUE.replace_all(&source.text, "").into_owned();
    let mut edits = Edits::default();
    remove(&tree(&xml)?, &xml, &mut edits);
    source.text = edits.applied_to(&xml);
    Ok(Part {
        name: name.to_owned(),
        source,
    })
}

fn remove_children(root: &Element, edits: &mut Edits, is_gone: impl Fn(&Element) -> bool) {
    for child in root.children().filter(|child| is_gone(child)) {
        edits.add(child.bytes.clone(), String::new());
    }
}

fn remove_references(parent: &Element, xml: &str, gone: &HashSet<String>, edits: &mut Edits) {
    for element in parent.children() {
        let name = element.name.as_str();
        let is_holder =
            HOLDERS.split(' ').any(|holder| holder == name) && element.find("t").is_none();
        // An animation of a shape that is gone makes PowerPoint repair the slide.
        let is_stale = name == "timing" && !edits.is_empty();
        if name == "pageSetup" && refers(element, xml, gone) {
            let tag = element.opening_tag(xml);
            let own = ATTRIBUTE.replace_all(tag, |found: &regex::Captures| {
                if found[1].ends_with(":id") {
                    String::new()
                } else {
                    found[0].to_owned()
                }
            });
            edits.add(element.bytes.start..element.inner.start, own.into_owned());
        } else if is_stale
            || OPAQUE_ELEMENTS.contains(&name)
            || refers(element, xml, gone)
            || is_holder && holds_reference(element, xml, gone)
        {
            edits.add(element.bytes.clone(), String::new());
        } else {
            remove_references(element, xml, gone, edits);
        }
    }
}

fn refers(element: &Element, xml: &str, gone: &HashSet<String>) -> bool {
    let is_reference =
        |name: &str| name.starts_with("r:") || name.ends_with(":relid") || name.ends_with(":embed");
    !gone.is_empty()
        && ATTRIBUTE
            .captures_iter(element.opening_tag(xml))
            .any(|found| {
                is_reference(&found[1]) && gone.contains(found[2].trim_matches(['"', '\'']))
            })
}

fn holds_reference(element: &Element, xml: &str, gone: &HashSet<String>) -> bool {
    element
        .children()
        .any(|child| refers(child, xml, gone) || holds_reference(child, xml, gone))
}
