//! Looks up each figure of a free-text answer, so that an invented number cannot hide beside a true quote.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    MOST, dates,
    numbers::{self, Meaning},
};
use crate::{
    base::text,
    documents::{Passage, Place},
};

static LIST_MARKER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?m)(?:^[ \t>*#-]*|[:;.] )(\(?)([0-9]{1,2})[.)]\**[ \t]+\S").ok());
static PLACE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"(?i)(?:(?-u:\b)(line|page|slide|row|p\.)s?:? ?|\.[a-z]{1,4}:)([0-9]+)(?: ?(?:-|–|to|and|,) ?([0-9]+))?",
    )
    .ok()
});

/// The figures of one reply, and what the source has shown of them so far.
pub struct Figures<'a> {
    reply: &'a str,
    claims: Vec<Claim>,
    sought: HashSet<Meaning>,
    found: HashSet<Meaning>,
    seen_labels: HashSet<String>,
}

struct Claim {
    bytes: Range<usize>,
    /// It holds if the source has all the meanings of one of these.
    ways: Vec<Vec<Meaning>>,
    /// If it names a place: the unit, such as `page`, and the number.
    place: Option<(String, u64)>,
    is_exempt: bool,
}

impl<'a> Figures<'a> {
    /// The figures in `prompt` are the caller's own, and count as found.
    pub fn new(reply: &'a str, prompt: &str) -> Self {
        let claims = claims(reply);
        let sought = claims.iter().flat_map(|claim| claim.ways.concat()).collect();
        let mut figures = Self { reply, claims, sought, found: HashSet::new(), seen_labels: HashSet::new() };
        figures.look_in(prompt);
        figures
    }

    pub fn scan(&mut self, passage: &Passage) {
        if self.claims.iter().all(|claim| self.holds(claim)) {
            return;
        }
        self.look_up(passage);
        self.scan_label(passage);
    }

    /// Takes only what the passage is shown under: its path, its place and its tag.
    pub fn scan_label(&mut self, passage: &Passage) {
        let last_line = passage.place.after(passage.text.trim_end()).fields().line;
        let fields = passage.place.fields();
        for claim in &mut self.claims {
            claim.is_exempt |= claim.place.as_ref().is_some_and(|(unit, number)| match unit.as_str() {
                "line" => fields.line <= Some(*number) && Some(*number) <= last_line,
                "slide" => fields.slide == Some(*number),
                "row" => fields.row == Some(*number),
                _ => fields.page == Some(*number),
            });
        }
        let file_name = passage.name.rsplit('/').next().unwrap_or_default();
        for label in
            [&*passage.name, file_name].into_iter().chain(fields.sheet.as_deref()).chain(fields.section.as_deref())
        {
            self.exempt_mentions(label);
        }
    }

    /// The figures that were not found, as the reply has them. Those inside `listed` quotes are not repeated.
    pub fn missing(&self, listed: &[String]) -> Vec<String> {
        let mut missing = Vec::new();
        for claim in self.claims.iter().filter(|claim| !self.holds(claim)) {
            let figure = text::clip(&self.reply[claim.bytes.clone()], 300);
            let is_listed =
                |quote: &String| quote.split_whitespace().any(|word| word.trim_end_matches(['.', ',']) == figure);
            if !missing.contains(&figure) && !listed.iter().any(is_listed) && missing.len() < MOST {
                missing.push(figure);
            }
        }
        missing
    }

    fn holds(&self, claim: &Claim) -> bool {
        claim.is_exempt || claim.ways.iter().any(|way| way.iter().all(|meaning| self.found.contains(meaning)))
    }

    fn look_up(&mut self, passage: &Passage) {
        let wants_days = self.sought.iter().any(|meaning| matches!(meaning, Meaning::Day(_)));
        numbers::each_in_source(passage, wants_days, |meaning, _| {
            self.found.extend(self.sought.contains(&meaning).then_some(meaning));
        });
        // A tag holds a table's header, or the values and counts of folded lines. The place that it starts with is no figure.
        if let Some((_, told)) = passage.tag.as_ref().and_then(|tag| tag.split_once([',', ':'])) {
            self.look_in(told);
        }
    }

    fn look_in(&mut self, text: &str) {
        self.look_up(&Passage { name: "".into(), place: Place::File, text: text.to_owned(), tag: None });
    }

    /// Exempts the figures inside each mention of a name such as `report-2019.pdf`.
    fn exempt_mentions(&mut self, name: &str) {
        if !name.contains(char::is_alphabetic)
            || !self.reply.contains(name)
            || !self.seen_labels.insert(name.to_owned())
        {
            return;
        }
        for (start, _) in self.reply.match_indices(name) {
            let inside = self
                .claims
                .iter_mut()
                .filter(|claim| start <= claim.bytes.start && claim.bytes.end <= start + name.len());
            inside.for_each(|claim| claim.is_exempt = true);
        }
    }
}

/// A date is one claim. So is each other word with a digit in it, unless it numbers a list.
fn claims(reply: &str) -> Vec<Claim> {
    let mut dates = dates::find(reply);
    dates.sort_by_key(|date| (date.bytes.start, usize::MAX - date.bytes.end));
    dates.dedup_by(|later, first| later.bytes.start < first.bytes.end);
    let spaced: Vec<_> = numbers::spaced(reply).collect();
    let markers = list_markers(reply);
    let places = places(reply);

    let mut claims: Vec<Claim> = dates.iter().map(|date| date_claim(reply, date)).collect();
    for figure in numbers::figures(reply) {
        let start = figure.bytes.start;
        if markers.contains(&start) || around(&dates, |date| &date.bytes, start).is_some() {
            continue;
        }
        let as_part =
            around(&spaced, |number| &number.bytes, start).into_iter().flat_map(|number| number.meanings.clone());
        let ways = figure.meanings.into_iter().chain(as_part).map(|meaning| vec![meaning]).collect();
        let place = around(&places, |(bytes, _)| bytes, start).map(|(_, place)| place.clone());
        claims.push(Claim { bytes: figure.bytes, ways, place, is_exempt: false });
    }
    claims.sort_by_key(|claim| claim.bytes.start);
    claims
}

/// The one of `sorted` whose bytes hold `position`.
fn around<T>(sorted: &[T], bytes: impl Fn(&T) -> &Range<usize>, position: usize) -> Option<&T> {
    let index = sorted.partition_point(|item| bytes(item).end <= position);
    sorted.get(index).filter(|item| bytes(item).contains(&position))
}

/// A table may have the day above its columns and a year in each, so the two can also be found apart.
fn date_claim(reply: &str, date: &dates::Mention) -> Claim {
    let mut ways = Vec::new();
    for day in &date.days {
        ways.push(vec![Meaning::Day(*day)]);
        ways.push(vec![Meaning::DayAlone(numbers::without_year(*day)), Meaning::number(day.year().into())]);
    }
    // What looks like a date may be a version, such as 1.2.10.
    ways.push(vec![Meaning::Word(reply[date.bytes.clone()].to_lowercase())]);
    Claim { bytes: date.bytes.clone(), ways, place: None, is_exempt: false }
}

/// Where the numbers of a list stand. They count up from 1, so an answer such as "42. That is all" is none.
fn list_markers(reply: &str) -> HashSet<usize> {
    let mut markers = HashSet::new();
    let mut next = 1;
    for found in LIST_MARKER.iter().flat_map(|marker| marker.captures_iter(reply)) {
        let Some(number) = found.get(2) else { continue };
        let is_in_line = found[0].starts_with([':', ';', '.']) && !found[0].contains(')');
        match number.as_str().parse::<u8>() {
            Ok(value) if !is_in_line && (value == 1 || value == next) => next = value + 1,
            _ => continue,
        }
        markers.insert(number.start());
    }
    markers
}

/// The numbers that name a place, in order, each with its unit.
fn places(reply: &str) -> Vec<(Range<usize>, (String, u64))> {
    let mut places = Vec::new();
    for found in PLACE.iter().flat_map(|place| place.captures_iter(reply)) {
        let unit = found.get(1).map_or("line".to_owned(), |unit| unit.as_str().to_lowercase());
        for number in [found.get(2), found.get(3)].into_iter().flatten() {
            places.extend(number.as_str().parse().map(|value| (number.range(), (unit.clone(), value))));
        }
    }
    places
}
