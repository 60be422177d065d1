//! Sets the direction in the properties of a paragraph or a run. Word refuses a file whose
//! properties are out of its schema's order.

/// The properties that follow `bidi`, and those that follow `rtl`.
const AFTER_BIDI: &str = "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents \
    suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr \
    sectPr pPrChange";
const AFTER_RTL: &str = "cs em lang eastAsianLayout specVanish oMath rPrChange";

/// `w` is the prefix of Word's namespace.
pub fn of_paragraph(properties: &str, w: &str, is_leftward: bool) -> String {
    with_switch(properties, w, ("pPr", "bidi", AFTER_BIDI), is_leftward)
}

pub fn of_run(properties: &str, w: &str, is_leftward: bool) -> String {
    with_switch(properties, w, ("rPr", "rtl", AFTER_RTL), is_leftward)
}

/// Off is written out, since a style may switch it on.
fn with_switch(
    properties: &str,
    w: &str,
    (holder, switch, later): (&str, &str, &str),
    is_on: bool,
) -> String {
    let element = if is_on {
        format!("<{w}{switch}/>")
    } else {
        format!("<{w}{switch} {w}val=\"0\"/>")
    };
    let Some(end) = properties.rfind(&format!("</{w}{holder}>")) else {
        return format!("<{w}{holder}>{element}</{w}{holder}>");
    };
    let start_of = |name: &str| {
        let tag = format!("<{w}{name}");
        let mut starts = properties.match_indices(&tag).map(|(start, _)| start);
        starts.find(|start| properties[start + tag.len()..].starts_with([' ', '/', '>']))
    };
    let place = later.split(' ').filter_map(start_of).min().unwrap_or(end);
    let start = start_of(switch)
        .filter(|start| *start < place)
        .unwrap_or(place);
    [&properties[..start], &element, &properties[place..]].concat()
}
