//! Follows the heading or the definition that each line of a file stands under.

use std::path::Path;

const CODE: &str =
    "c cc cpp cs dart go h hpp java js jsx kt lua m mjs php pl py rb rs scala sh swift ts tsx zig";
const DEFINING: [&str; 14] = [
    "class",
    "def",
    "enum",
    "extension",
    "fn",
    "fun",
    "func",
    "function",
    "impl",
    "interface",
    "module",
    "struct",
    "sub",
    "trait",
];
const BRANCHING: [&str; 12] = [
    "if", "else", "elif", "for", "while", "switch", "match", "catch", "return", "with", "case",
    "try",
];
const LONGEST_TITLE: usize = 100;
const DEEPEST: usize = 8;

pub struct Outline {
    is_code: bool,
    /// Outermost first, each with its indent or its level.
    titles: Vec<(usize, String)>,
    /// A document's own headings, outermost first, each with its level.
    sections: Vec<(u8, String)>,
    /// The last line that looks like a title in prose, which has no mark for one.
    guess: String,
}

impl Outline {
    pub fn new(name: &str) -> Self {
        let extension = Path::new(name).extension().unwrap_or_default();
        let is_code = CODE
            .split(' ')
            .any(|code| extension.eq_ignore_ascii_case(code));
        Self {
            is_code,
            titles: Vec::new(),
            sections: Vec::new(),
            guess: String::new(),
        }
    }

    pub fn is_code(&self) -> bool {
        self.is_code
    }

    /// The next text starts with a heading that its reader knew as one, so nothing need be guessed.
    pub fn enter_section(&mut self, level: u8, title: &str) {
        self.sections.retain(|(outer, _)| *outer < level);
        // A heading with marks is followed as any Markdown is.
        if !title.starts_with('#') {
            self.sections.push((
                level,
                title[..title.floor_char_boundary(LONGEST_TITLE)].to_owned(),
            ));
        }
    }

    /// Closes the definitions that a passage which starts with `text` is outside of.
    pub fn arrive_at(&mut self, text: &str) {
        let line = text.lines().next().unwrap_or_default();
        if let Some(depth) = self.depth(line) {
            self.titles.retain(|(outer, _)| *outer < depth);
        }
    }

    /// Follows the titles in `text`, which comes next.
    pub fn pass(&mut self, text: &str) {
        for line in text.lines() {
            self.arrive_at(line);
            let title = line.trim();
            let is_title = if self.is_code {
                is_definition(title)
            } else {
                title.starts_with('#')
            };
            if let Some(depth) = self.depth(line)
                && is_title
                && self.titles.len() < DEEPEST
            {
                self.titles.push((
                    depth,
                    title[..title.floor_char_boundary(LONGEST_TITLE)].to_owned(),
                ));
                self.guess.clear();
            } else if !self.is_code && looks_like_title(title) {
                title.clone_into(&mut self.guess);
            }
        }
    }

    /// All that the next passage stands under.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        // The innermost section is the passage's own place.
        let outer_sections = self
            .sections
            .iter()
            .rev()
            .skip(1)
            .map(|(_, title)| title.as_str());
        outer_sections
            .chain(self.titles.iter().map(|(_, title)| title.as_str()))
            .chain([self.guess.as_str()])
    }

    /// The nearest title that is sure enough to show.
    pub fn innermost(&self) -> Option<&str> {
        self.titles.last().map(|(_, title)| {
            title
                .trim_start_matches(['#', ' '])
                .trim_end_matches(['{', ':', ' '])
        })
    }

    /// None for a line that closes nothing.
    fn depth(&self, line: &str) -> Option<usize> {
        if self.is_code {
            let code = line.trim_start();
            // The end of a long signature, a directive or a comment may stand further left than the
            // body.
            let is_statement =
                !code.is_empty() && !code.starts_with([')', '{', '#', '/', '*']) && code != "where";
            return is_statement.then_some(line.len() - code.len());
        }
        let title = line.trim_start_matches('#');
        (title.len() < line.len() && title.starts_with(' ')).then_some(line.len() - title.len())
    }
}

/// By its keyword, or as in C and Java by a type and a name before a bracket.
fn is_definition(line: &str) -> bool {
    let head = line.split(['(', '<', '{']).next().unwrap_or_default();
    let words = || head.split([' ', '\t']).filter(|word| !word.is_empty());
    let is_signature = line.contains('(')
        && !line.ends_with(';')
        && words().count() >= 2
        && !head.contains(['=', '.', '"', '}'])
        && !words().any(|word| BRANCHING.contains(&word));
    is_signature || words().take(4).any(|word| DEFINING.contains(&word))
}

/// Short, not a sentence, and with capitals on most of its long words.
fn looks_like_title(line: &str) -> bool {
    if line.len() > LONGEST_TITLE || line.ends_with([',', ';']) || line.contains("    ") {
        return false;
    }
    let long_words = || line.split(' ').filter(|word| word.len() > 3);
    let capitalised = long_words()
        .filter(|word| word.starts_with(char::is_uppercase))
        .count();
    capitalised > 0 && 4 * capitalised >= 3 * long_words().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn above_last_line(name: &str, text: &str) -> Vec<String> {
        let (before, last) = text.rsplit_once('\n').unwrap();
        let mut outline = Outline::new(name);
        outline.pass(before);
        outline.arrive_at(last);
        outline
            .titles()
            .filter(|title| !title.is_empty())
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn a_section_stands_under_the_headings_of_lower_levels() {
        let mut outline = Outline::new("a.docx");
        for (level, title) in [
            (1, "rent"),
            (1, "ending the lease"),
            (2, "fees"),
            (2, "notice"),
        ] {
            outline.enter_section(level, title);
        }
        assert!(outline.titles().eq(["ending the lease", ""]));
    }

    #[test]
    fn a_line_stands_under_what_encloses_it() {
        let python =
            "class A:\n  def f(x):\n    pass\n  def g(\n    x,\n  ):\n    if (x):\n      y = 1";
        assert_eq!(above_last_line("a.py", python), ["class A:", "def g("]);
        assert_eq!(
            above_last_line("a.c", "static int run(void)\n{\n  go(1);\n  stop();"),
            ["static int run(void)"]
        );
        assert!(above_last_line("a.c", "int run(void) {\n  go(1);\n}\nint x;").is_empty());
        assert_eq!(
            above_last_line("a.md", "# A\n## B\ntext\n## C\ntext"),
            ["# A", "## C"]
        );
        assert_eq!(
            above_last_line("a.txt", "12. GOVERNING LAW\nThe laws of the land\napply."),
            ["12. GOVERNING LAW"]
        );
    }
}
