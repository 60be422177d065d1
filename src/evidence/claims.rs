//! A claim is a figure, a date or an id in a free-text answer. Each is looked up, so that a wrong
//! one cannot hide beside a true quote.

use std::{collections::HashSet, ops::Range};

use super::{
    figure,
    figure::{Figure, Heading},
    numbers,
    numbers::{Meaning, Written},
    quotes, references, signs,
    source::Source,
    spelled, units,
};
use crate::{
    contract::results::Evidence,
    text::{Passage, Place, dates},
};

/// The claims of one reply, and what the source has shown of them so far.
pub struct Claims<'a> {
    reply: &'a str,
    all: Vec<Claim>,
    seen_labels: HashSet<String>,
}

pub struct Claim {
    pub bytes: Range<usize>,
    /// It holds if the source has all the facts of one of these.
    ways: Vec<Vec<Fact>>,
    /// If it names a place: the unit, such as `page`, and the number.
    place: Option<(String, u64)>,
    /// It is a place, a part of a file's name, or what the bridge told the model beside a passage.
    is_exempt: bool,
    is_in_question: bool,
    is_in_quotes: bool,
}

struct Fact {
    sought: Sought,
    is_found: bool,
    /// The line that shows it, unless the evidence does already.
    line: Option<Evidence>,
}

enum Sought {
    Figure(Figure),
    Exact(Meaning),
}

impl<'a> Claims<'a> {
    pub fn new(reply: &'a str, question: &str) -> Self {
        let mut all = claims_in(reply, question);
        let asked = Passage::new("".into(), Place::File, question.to_owned());
        let asked = Source::new(&asked);
        let written = numbers::in_source(asked.passage, true);
        let marked: Vec<_> = quotes::marked(reply).collect();
        for claim in &mut all {
            claim.is_in_question = claim.is_shown_in(&asked, &written);
            claim.is_in_quotes = around(&marked, |bytes| bytes, claim.bytes.start).is_some();
        }
        Self {
            reply,
            all,
            seen_labels: HashSet::new(),
        }
    }

    /// Where the claims stand in the reply.
    pub fn bytes(&self) -> impl Iterator<Item = &Range<usize>> {
        self.all.iter().map(|claim| &claim.bytes)
    }

    /// `cited` is the reply's evidence. With it, the line is noted that shows each claim which that
    /// lacks.
    pub fn look_up(&mut self, source: &Source, cited: Option<&[Evidence]>) {
        self.take_label(source.passage);
        let mut open: Vec<&mut Fact> = self
            .all
            .iter_mut()
            .flat_map(|claim| claim.ways.iter_mut().flatten())
            .collect();
        open.retain(|fact| !fact.is_found || fact.line.is_some());
        if open.is_empty() {
            return;
        }
        let wants_days = open
            .iter()
            .any(|fact| matches!(fact.sought, Sought::Exact(Meaning::Day(_))));
        let shown = shown_bytes(source.passage, cited.unwrap_or_default());
        for written in source.sure_figures(wants_days) {
            let is_cited = cited.is_none()
                || shown
                    .iter()
                    .any(|bytes| bytes.contains(&written.bytes.start));
            for fact in &mut open {
                let is_better = !fact.is_found || fact.line.is_some() && is_cited;
                if is_better && fact.sought.is_shown_by(source, &written) {
                    fact.is_found = true;
                    fact.line = (!is_cited).then(|| source.cite(written.bytes.clone()));
                }
            }
        }
    }

    /// For what a passage or a quote is shown with, such as a table's header or the counts of
    /// folded lines.
    pub fn take_told(&mut self, text: &str) {
        let passage = Passage::new("".into(), Place::File, text.to_owned());
        self.look_up(&Source::new(&passage), None);
    }

    /// Takes what the passage is shown under: its path and its place.
    pub fn take_label(&mut self, passage: &Passage) {
        let last_line = passage.place.after(passage.text.trim_end()).fields().line;
        let fields = passage.place.fields();
        for claim in &mut self.all {
            claim.is_exempt |=
                claim
                    .place
                    .as_ref()
                    .is_some_and(|(unit, number)| match unit.as_str() {
                        "line" => fields.line <= Some(*number) && Some(*number) <= last_line,
                        "slide" => fields.slide == Some(*number),
                        "row" => fields.row == Some(*number),
                        _ => fields.page == Some(*number),
                    });
        }
        let file_name = passage.name.rsplit('/').next().unwrap_or_default();
        let labels = [
            Some(&*passage.name),
            Some(file_name),
            fields.sheet.as_deref(),
            fields.section.as_deref(),
        ];
        for label in labels.into_iter().flatten() {
            if label.contains(char::is_alphabetic)
                && self.reply.contains(label)
                && self.seen_labels.insert(label.into())
            {
                for (start, _) in self.reply.match_indices(label) {
                    self.exempt(start..start + label.len());
                }
            }
        }
    }

    /// Exempts the claims within these bytes of the reply.
    pub fn exempt(&mut self, bytes: Range<usize>) {
        for claim in &mut self.all {
            claim.is_exempt |= bytes.contains(&claim.bytes.start);
        }
    }

    /// The lines that show the claims which the evidence lacks.
    pub fn lines(&self) -> Vec<Evidence> {
        let mut lines = Vec::new();
        for claim in self.all.iter().filter(|claim| !claim.is_exempt) {
            let ways = claim
                .ways
                .iter()
                .filter(|way| way.iter().all(|fact| fact.is_found));
            let cheapest =
                ways.min_by_key(|way| way.iter().filter(|fact| fact.line.is_some()).count());
            lines.extend(
                cheapest
                    .into_iter()
                    .flatten()
                    .filter_map(|fact| fact.line.clone()),
            );
        }
        lines
    }

    /// The claims that were not found. One that repeats the question claims nothing, if the reply
    /// gives a figure of its own that is verified, or if `evidence` has no figure that it could
    /// contradict.
    pub fn missing(&self, evidence: &[Evidence]) -> Vec<&Claim> {
        let answers = |claim: &Claim| {
            claim.is_found() && !claim.is_in_question && !claim.is_in_quotes && !claim.is_exempt
        };
        let may_repeat = self.all.iter().any(answers)
            || evidence
                .iter()
                .all(|found| claims_in(&found.quote, "").is_empty());
        let holds = |claim: &Claim| {
            claim.is_exempt || claim.is_found() || claim.is_in_question && may_repeat
        };
        self.all.iter().filter(|claim| !holds(claim)).collect()
    }
}

impl Claim {
    fn new(bytes: Range<usize>, ways: Vec<Vec<Sought>>) -> Self {
        let facts = |way: Vec<Sought>| {
            way.into_iter()
                .map(|sought| Fact {
                    sought,
                    is_found: false,
                    line: None,
                })
                .collect()
        };
        let ways = ways.into_iter().map(facts).collect();
        Self {
            bytes,
            ways,
            place: None,
            is_exempt: false,
            is_in_question: false,
            is_in_quotes: false,
        }
    }

    fn is_found(&self) -> bool {
        self.ways
            .iter()
            .any(|way| way.iter().all(|fact| fact.is_found))
    }

    fn is_shown_in(&self, source: &Source, all: &[Written]) -> bool {
        let is_shown = |fact: &Fact| {
            all.iter()
                .any(|written| fact.sought.is_shown_by(source, written))
        };
        self.ways.iter().any(|way| way.iter().all(is_shown))
    }
}

impl Sought {
    fn is_shown_by(&self, source: &Source, written: &Written) -> bool {
        written
            .meanings
            .iter()
            .any(|meaning| match (self, meaning) {
                (Self::Figure(figure), Meaning::Number(numeral)) => {
                    figure.numeral.is_like(*numeral)
                        && figure.is_shown_by(&source.figure(written.bytes.clone(), *numeral))
                }
                (Self::Figure(_), _) => false,
                (Self::Exact(sought), _) => sought == meaning,
            })
    }
}

/// Where the quotes of `cited` stand in the passage.
fn shown_bytes(passage: &Passage, cited: &[Evidence]) -> Vec<Range<usize>> {
    let own = cited.iter().filter(|found| found.path.0 == *passage.name);
    own.filter_map(|found| {
        passage
            .text
            .find(&found.quote)
            .map(|start| start..start + found.quote.len())
    })
    .collect()
}

/// A date is one claim. So is each number in words, and each other word with a digit in it unless
/// it numbers a list.
fn claims_in(reply: &str, question: &str) -> Vec<Claim> {
    let mut dates = dates::find(reply);
    dates.sort_by_key(|date| (date.bytes.start, usize::MAX - date.bytes.end));
    dates.dedup_by(|later, first| later.bytes.start < first.bytes.end);
    let spaced: Vec<_> = numbers::spaced(reply).collect();
    let markers = references::list_markers(reply);
    let places = references::places(reply);
    let mut words = numbers::with_digits(reply);
    for number in spelled::find(reply)
        .into_iter()
        .filter(|number| !number.is_doubtful)
    {
        words.push(Written {
            bytes: number.bytes,
            meanings: vec![Meaning::Number(number.numeral)],
        });
    }

    let asked = Asked {
        heading: Heading::of(question),
        speaks_of_outflow: signs::speaks_of_outflow(question),
    };
    let mut claims: Vec<Claim> = dates.iter().map(|date| date_claim(reply, date)).collect();
    for word in words {
        let start = word.bytes.start;
        if markers.contains(&start) || around(&dates, |date| &date.bytes, start).is_some() {
            continue;
        }
        let mut ways = asked.ways(reply, &word);
        let bytes = match ways.first().and_then(|way| way.first()) {
            Some(Sought::Figure(figure)) => figure.bytes.clone(),
            _ => word.bytes.clone(),
        };
        if let Some(whole) = around(&spaced, |number| &number.bytes, start)
            .cloned()
            .or_else(|| after_code(reply, &word))
        {
            ways.extend(asked.ways(reply, &whole));
        }
        let place = around(&places, |(bytes, _)| bytes, start).map(|(_, place)| place.clone());
        claims.push(Claim {
            place,
            ..Claim::new(bytes, ways)
        });
    }
    claims.sort_by_key(|claim| claim.bytes.start);
    claims
}

/// What the question says of its answer's figures.
struct Asked {
    heading: Heading,
    speaks_of_outflow: bool,
}

impl Asked {
    fn ways(&self, reply: &str, word: &Written) -> Vec<Vec<Sought>> {
        let mut ways = Vec::new();
        for meaning in &word.meanings {
            let Meaning::Number(numeral) = meaning else {
                ways.push(vec![Sought::Exact(meaning.clone())]);
                continue;
            };
            let is_outflow = self.speaks_of_outflow
                || signs::speaks_of_outflow(figure::sentence(reply, &word.bytes));
            let figure = Figure::read(reply, word.bytes.clone(), *numeral, &self.heading);
            ways.push(vec![Sought::Figure(figure.into_claim(is_outflow))]);
        }
        ways
    }
}

/// The number in `FY2018` or `EUR40`, which the source may write without the letters.
fn after_code(reply: &str, word: &Written) -> Option<Written> {
    let written = &reply[word.bytes.clone()];
    let code = written.len()
        - written
            .trim_start_matches(|letter: char| letter.is_ascii_uppercase())
            .len();
    if &written[..code] != "FY" && units::currency_ending(&written[..code]).is_none() {
        return None;
    }
    let number = numbers::with_digits(&written[code..]).pop()?;
    let start = word.bytes.start + code;
    Some(Written {
        bytes: start..start + number.bytes.end,
        ..number
    })
}

/// The one of `sorted` whose bytes hold `position`.
fn around<T>(sorted: &[T], bytes: impl Fn(&T) -> &Range<usize>, position: usize) -> Option<&T> {
    let index = sorted.partition_point(|item| bytes(item).end <= position);
    sorted
        .get(index)
        .filter(|item| bytes(item).contains(&position))
}

/// A table may have the day above its columns and a year in each, so the two can also be found
/// apart.
fn date_claim(reply: &str, date: &dates::Mention) -> Claim {
    let mut ways = Vec::new();
    for day in &date.days {
        ways.push(vec![Meaning::Day(*day)]);
        ways.push(vec![
            Meaning::DayAlone(numbers::without_year(*day)),
            numbers::of_year(*day),
        ]);
    }
    // What looks like a date may be a version, such as 1.2.10.
    ways.push(vec![Meaning::Word(
        reply[date.bytes.clone()].to_lowercase(),
    )]);
    Claim::new(
        date.bytes.clone(),
        ways.into_iter()
            .map(|way| way.into_iter().map(Sought::Exact).collect())
            .collect(),
    )
}
