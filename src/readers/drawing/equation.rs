//! Writes an Office equation on one line, such as `x=(-b±√(b^2-4ac))/(2a)`.

use crate::{office::xml::Element, readers::render::operand};

/// The equation on one line.
pub fn linear(element: &Element) -> String {
    let part = |name: &str| element.child(name).map(linear).unwrap_or_default();
    let script = |mark: &str, name: &str| {
        Some(part(name))
            .filter(|part| !part.is_empty())
            .map_or(String::new(), |part| [mark, &operand(&part)].concat())
    };
    let joined = |name: &str, separator: &str| {
        element
            .all(name)
            .map(linear)
            .collect::<Vec<_>>()
            .join(separator)
    };
    let properties = element.child(&format!("{}Pr", element.name));
    let sign = |name: &str, usual: &'static str| {
        properties
            .and_then(|properties| properties.value_of(name))
            .unwrap_or(usual)
    };
    match element.name.as_str() {
        "t" => element.text(),
        "del" | "phant" => String::new(),
        "f" if sign("type", "") == "noBar" => {
            format!("{} over {}", operand(&part("num")), operand(&part("den")))
        }
        "f" => format!("{}/{}", operand(&part("num")), operand(&part("den"))),
        "sSup" | "sSub" | "sSubSup" => [part("e"), script("_", "sub"), script("^", "sup")].concat(),
        "sPre" => [
            script("_", "sub"),
            script("^", "sup"),
            " ".into(),
            part("e"),
        ]
        .concat(),
        "rad" if part("deg").is_empty() => format!("√({})", part("e")),
        "rad" => format!("({})^(1/{})", part("e"), operand(&part("deg"))),
        "nary" => [
            sign("chr", "∫").into(),
            script("_", "sub"),
            script("^", "sup"),
            " ".into(),
            part("e"),
        ]
        .concat(),
        "d" => [
            sign("begChr", "("),
            &joined("e", sign("sepChr", "|")),
            sign("endChr", ")"),
        ]
        .concat(),
        "func" => format!("{} {}", part("fName"), part("e")),
        "limLow" => part("e") + &script("_", "lim"),
        "limUpp" => part("e") + &script("^", "lim"),
        "acc" => part("e") + sign("chr", "\u{302}"),
        "bar" => operand(&part("e")) + "\u{305}",
        "m" => joined("mr", "; "),
        "mr" => joined("e", ", "),
        "eqArr" => joined("e", "; "),
        "oMathPara" => joined("oMath", "\n"),
        _ => element.children().fold(String::new(), |mut line, child| {
            // 1 and ¾ must not become 13/4, nor r² and 2 become r^22.
            let next = linear(child);
            let runs_on =
                line.ends_with(char::is_alphanumeric) && next.starts_with(char::is_alphanumeric);
            let has_open_end = line
                .rsplit(|letter: char| !letter.is_alphanumeric())
                .next()
                .is_some_and(|last| line[..line.len() - last.len()].ends_with(['^', '_', '/']));
            if runs_on && (has_open_end || child.name == "f") {
                line.push(' ');
            }
            line + &next
        }),
    }
}
