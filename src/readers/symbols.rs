//! Fonts that draw other signs than their codes say. In Symbol, an `m` is a µ.

/// Symbol's signs from code 0x20 on, and from 0xA0 on.
const SYMBOL: [&str; 2] = [
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Font {
    #[default]
    Text,
    Symbol,
    Wingdings,
    Wingdings2,
}

impl Font {
    /// Any font but the three that draw signs is `Text`.
    pub fn named(name: &str) -> Self {
        match name
            .trim_matches(['\'', '"', ' '])
            .to_ascii_lowercase()
            .as_str()
        {
            "symbol" => Self::Symbol,
            "wingdings" => Self::Wingdings,
            "wingdings 2" => Self::Wingdings2,
            _ => Self::Text,
        }
    }

    /// Office also stores these codes from U+F000 on. A sign that is not known here becomes U+FFFD.
    pub fn letter(self, character: char) -> char {
        let code = match u32::from(character) {
            _ if self == Self::Text || character.is_whitespace() => return character,
            code @ (0x21..=0xFF | 0xF020..=0xF0FF) => code as u8,
            _ => return character,
        };
        let sign = match (self, code) {
            (_, b' ') => Some(' '),
            (Self::Symbol, ..0xA0) => SYMBOL[0].chars().nth(usize::from(code - 0x20)),
            (Self::Symbol, _) => SYMBOL[1].chars().nth(usize::from(code - 0xA0)),
            (Self::Wingdings, 0x6F..=0x72 | 0xA8) | (Self::Wingdings2, 0x2A | 0x35 | 0xA3) => {
                Some('☐')
            }
            (Self::Wingdings, 0xFE) | (Self::Wingdings2, 0x52) => Some('☑'),
            (Self::Wingdings, 0x78 | 0xFD) | (Self::Wingdings2, 0x51 | 0x53 | 0x54) => Some('☒'),
            (Self::Wingdings, 0xFC) | (Self::Wingdings2, 0x50) => Some('✓'),
            (Self::Wingdings, 0xFB) | (Self::Wingdings2, 0x4F) => Some('✗'),
            (Self::Wingdings, 0x6C | 0x6E | 0x75..=0x77 | 0x9F | 0xA7 | 0xD8) => Some('•'),
            (Self::Wingdings, 0xA1) => Some('○'),
            (Self::Wingdings, 0xA4) => Some('◉'),
            (Self::Wingdings, 0xDF | 0xE7) => Some('←'),
            (Self::Wingdings, 0xE0 | 0xE8 | 0xF0) => Some('→'),
            (Self::Wingdings, 0xE1 | 0xE9) => Some('↑'),
            (Self::Wingdings, 0xE2 | 0xEA) => Some('↓'),
            (Self::Wingdings, 0x28) => Some('☎'),
            (Self::Wingdings, 0x2A) => Some('✉'),
            (Self::Wingdings, 0x4A) => Some('☺'),
            (Self::Wingdings, 0x4C) => Some('☹'),
            _ => None,
        };
        sign.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

/// The sign for it.
pub fn check_box(is_ticked: bool) -> &'static str {
    if is_ticked { "☒" } else { "☐" }
}
