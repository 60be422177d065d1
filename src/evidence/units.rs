//! The scales, currencies and units that are written around a number.

use std::{collections::HashMap, sync::LazyLock};

use crate::text::words::alphabetic;

/// Each unit's name, and then its spellings. A name that continues another is a kind of it: `$` may
/// be either dollar.
const CURRENCIES: &str = "dollar: $ dollar dollars 美元; dollar us: usd us$; dollar ca: cad c$ ca$; dollar au: aud a$ au$; \
    dollar nz: nzd nz$; dollar hk: hkd hk$; dollar sg: sgd s$; euro: € eur euro euros 欧元; pound sterling: £ gbp sterling; \
    ¥: ¥ ￥; ¥ yen: jpy yen 円; ¥ yuan: cny rmb yuan 元; franc: chf franc francs franken; rupee: ₹ inr rupee rupees rs; \
    krone: kr krone kroner krona kronor; krone se: sek; krone no: nok; krone dk: dkk; zloty: pln zł; real: brl r$; \
    rouble: ₽ rub rouble roubles ruble rubles; won: ₩ krw; peso: mxn peso pesos; cent: ¢ cent cents; pence: pence";
const MEASURES: &str = "%: % ％ percent pct prozent; basis point: bp bps; pound: pound pounds; pound weight: lb lbs; \
    ounce: oz ounce ounces; microgram: µg μg mcg microgram micrograms; milligram: mg milligram milligrams; \
    gram: g gram grams gramm gramme grammes; kilogram: kg kilo kilos kilogram kilograms kilogramm; ton: t ton tons tonne tonnes; \
    millimetre: mm millimetre millimetres millimeter millimeters; centimetre: cm centimetre centimetres centimeter centimeters; \
    metre: m metre metres meter meters; kilometre: km kilometre kilometres kilometer kilometers; inch: inch inches; \
    foot: ft foot feet; yard: yd yard yards; mile: mi mile miles mph; hectare: ha hectare hectares; acre: acre acres; \
    millilitre: ml millilitre millilitres milliliter milliliters; litre: l litre litres liter liters; gallon: gal gallon gallons; \
    millisecond: ms millisecond milliseconds; second: sec secs second seconds; minute: min mins minute minutes minuten; \
    hour: h hr hrs hour hours stunden heures horas; day: day days tage tagen jours días; week: week weeks wochen semaines semanas; \
    month: month months monate monaten mois meses; year: yr yrs year years jahre jahren ans años; decade: decade decades; \
    byte: byte bytes; kilobyte: kb kib kilobytes; megabyte: mb mib megabytes; gigabyte: gb gib gigabytes; \
    terabyte: tb tib terabytes; hertz: hz; kilohertz: khz; megahertz: mhz; gigahertz: ghz; watt: w watt watts; \
    kilowatt: kw kilowatt kilowatts; megawatt: mw megawatt megawatts; gigawatt: gw gigawatt gigawatts; kwh: kwh; mwh: mwh; gwh: gwh; \
    volt: volt volts; degree: ° degree degrees; degree c: °c celsius; degree f: °f fahrenheit";
const SCALES: [(&str, i32); 7] = [
    ("thousand k tsd tausend", 3),
    ("万", 4),
    ("lakh lakhs", 5),
    ("million millions m mm mn mio millionen millones", 6),
    ("亿 億", 8),
    (
        "billion billions b bn mrd milliard milliards milliarde milliarden",
        9,
    ),
    ("trillion tn", 12),
];
/// They may stand between a number and its unit, as in "30 business days".
const QUALIFIERS: [&str; 9] = [
    "business",
    "calendar",
    "working",
    "consecutive",
    "full",
    "more",
    "metric",
    "us",
    "square",
];

static UNITS: LazyLock<HashMap<&str, Unit>> = LazyLock::new(|| {
    let mut units = HashMap::new();
    for (list, is_money) in [(CURRENCIES, true), (MEASURES, false)] {
        for (name, spellings) in list.split("; ").filter_map(|entry| entry.split_once(": ")) {
            units.extend(
                spellings
                    .split(' ')
                    .map(|spelling| (spelling, Unit { name, is_money })),
            );
        }
    }
    units
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    name: &'static str,
    pub is_money: bool,
}

/// What follows a number.
#[derive(Clone, Copy, Default)]
pub struct Suffix {
    /// As a power of ten.
    pub scale: Option<i32>,
    pub unit: Option<Unit>,
    /// The one word may be either, as `m` is a million or a metre.
    pub is_either: bool,
    /// How many bytes these take.
    pub length: usize,
}

impl Unit {
    pub const PERCENT: Self = Self {
        name: "%",
        is_money: false,
    };

    /// In any case.
    pub fn named(word: &str) -> Option<Self> {
        UNITS.get(word.to_lowercase().as_str()).copied()
    }

    pub fn agrees_with(self, other: Self) -> bool {
        self.name.starts_with(other.name) || other.name.starts_with(self.name)
    }
}

pub fn scale_named(word: &str) -> Option<i32> {
    let is_named = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(word));
    SCALES
        .iter()
        .find(|(names, _)| is_named(names))
        .map(|(_, power)| *power)
}

/// The currency at the end of `before`, and the text before that.
pub fn currency_ending(before: &str) -> Option<(Unit, &str)> {
    let text = before.trim_end_matches([' ', '\u{A0}']);
    let sign = text.chars().next_back().filter(|sign| is_sign(*sign));
    let letters_end = text.len() - sign.map_or(0, char::len_utf8);
    let start = text[..letters_end]
        .trim_end_matches(|letter: char| letter.is_ascii_uppercase())
        .len();
    for start in [start, letters_end] {
        if let Some(unit) = Unit::named(&text[start..]).filter(|unit| unit.is_money) {
            return Some((unit, &text[..start]));
        }
    }
    None
}

/// The units that a header or a question names in full or by a sign.
pub fn all_in(text: &str) -> Vec<Unit> {
    let words = alphabetic(text).filter(|word| word.chars().count() > 1);
    let mut units: Vec<Unit> = words
        .chain(text.matches(is_sign))
        .filter_map(Unit::named)
        .collect();
    let lower = text.to_lowercase();
    if lower.contains("percent") || lower.contains("per cent") {
        units.push(Unit::PERCENT);
    }
    units
}

/// `text` starts where the number's digits or words end.
pub fn after(text: &str) -> Suffix {
    let mut suffix = Suffix::default();
    // A bracket may close first, as in "thirty (30) days" and "(2.6)%".
    let mut position = usize::from(text.starts_with(')'));
    for _ in 0..3 {
        let Some((word, end)) = next_word(text, position) else {
            break;
        };
        let is_per_cent = word == "per" && text[end..].starts_with(" cent");
        let is_percent = is_per_cent || word == "percentage";
        let unit = if is_percent {
            Some(Unit::PERCENT)
        } else {
            Unit::named(word)
        };
        let scale = if suffix.scale.is_none() {
            scale_named(word)
        } else {
            None
        };
        // A sign that has digits after it belongs to the next cell.
        if unit.is_some_and(|unit| unit.is_money)
            && starts_with_number(&text[end..])
            && position < end - word.len()
        {
            break;
        }
        if scale.is_some() || unit.is_some() {
            suffix.is_either = scale.is_some() && unit.is_some();
            suffix.scale = suffix.scale.or(scale);
            suffix.unit = unit;
            suffix.length = end + if is_per_cent { " cent".len() } else { 0 };
        } else if !QUALIFIERS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
        {
            break;
        }
        if scale.is_none() && unit.is_some_and(|unit| unit.name != "degree") {
            break;
        }
        position = end;
    }
    suffix
}

/// The word or sign that belongs to what ends at `position`, and where it ends.
fn next_word(text: &str, position: usize) -> Option<(&str, usize)> {
    let rest = text[position..].trim_start_matches([' ', '\u{A0}', '\u{202F}', '\n', '-']);
    let start = text.len() - rest.len();
    let gap = &text[position..start];
    let first = rest.chars().next()?;
    let length = match first {
        '°' => first.len_utf8() + usize::from(rest[first.len_utf8()..].starts_with(['C', 'F'])),
        '美' | '欧' if rest[first.len_utf8()..].starts_with('元') => 2 * first.len_utf8(),
        _ if is_sign(first) || "万亿億円元".contains(first) => first.len_utf8(),
        _ => rest
            .find(|letter: char| !letter.is_alphabetic())
            .unwrap_or(rest.len()),
    };
    // Across a wider gap is another cell. A sentence may go on in the next line, and a table may
    // set its `%` apart.
    let is_wrapped = gap.matches('\n').count() == 1 && first.is_lowercase() && !gap.contains('-');
    let is_near = gap.chars().count() <= 1 && gap != "\n"
        || is_wrapped
        || first == '%' && !gap.contains('\n');
    (is_near && length > 0).then(|| (&rest[..length], start + length))
}

fn starts_with_number(text: &str) -> bool {
    text.strip_prefix(' ')
        .unwrap_or(text)
        .starts_with(|first: char| first.is_ascii_digit())
}

fn is_sign(character: char) -> bool {
    "$€£¥￥₹₽₩¢%％".contains(character)
}
