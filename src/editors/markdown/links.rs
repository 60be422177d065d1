//! A link to a heading names it by its words, which a translation changes. So the links among a
//! call's pages are found first, and each heading that has one keeps its old name as an anchor.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use percent_encoding::percent_decode_str;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// A link in Markdown, in a definition, in HTML or in Hugo's `ref`, with its page and its fragment.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\]\(|\]: *|(?:href|to)=["']|ref +")<?([^\s()#"'<>]*)#([^\s)"'<>{}]+)"#)
        .expect("a valid pattern")
});
/// A page's path as a value of YAML, as in the front matter of a blog's post.
static PATH_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[-:] +["']?([^\s()#"'<>]+\.mdx?)#([^\s)"'<>{}]+)"#).expect("a valid pattern")
});
static WIKI_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\[([^\[\]#|\n]*)#([^\[\]|^\n]+)").expect("a valid pattern"));
static HEADING_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^#.*\{:? *#[^\s{}]").expect("a valid pattern"));
/// What a heading has that is no part of its name.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"`([^`]*)`|<!--.*?-->|</?[A-Za-z][^<>]*>|\]\([^()]*\)|\{[:#. /][^{}]*\}\s*$|&[a-z]+;",
    )
    .expect("a valid pattern")
});
static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"(?:\b(?:id|name)=["']|\{(?::|/\*)? *#)([^\s"'{}]+)"##).expect("a valid pattern")
});

/// The links that lead to one page's headings.
#[derive(Clone, Default)]
pub struct Links {
    /// Each a fragment, or for a wiki link `#` and the heading's text.
    pub targets: BTreeSet<String>,
    /// The site gives headings their ids as `{#id}`.
    uses_ids: bool,
}

/// The links among some pages.
#[derive(Default)]
pub struct Site {
    /// By the path of the page that they name, without its extension.
    targets: HashMap<String, BTreeSet<String>>,
    pages: BTreeSet<String>,
    /// Of the links that name no page's path, by the last name that they give.
    by_name: HashMap<String, BTreeSet<String>>,
    uses_ids: bool,
}

impl Site {
    /// `pages` gives the path and the text of each.
    pub fn of<'a>(pages: impl Iterator<Item = (&'a str, String)>) -> Self {
        let mut site = Self::default();
        for (path, text) in pages {
            site.pages.insert(resolve("", path));
            site.uses_ids |= HEADING_ID.is_match(&text);
            let links = LINK
                .captures_iter(&text)
                .chain(PATH_VALUE.captures_iter(&text));
            for link in links.filter(|link| !link[1].contains("//")) {
                let [page, fragment] =
                    [1, 2].map(|group| percent_decode_str(&link[group]).decode_utf8_lossy());
                site.add(path, &page, fragment.into_owned());
            }
            for link in WIKI_LINK.captures_iter(&text) {
                for heading in link[2].trim_end_matches('\\').split('#') {
                    site.add(path, link[1].trim(), format!("#{heading}"));
                }
            }
        }
        // A site's addresses need not be its files' paths.
        for (page, targets) in site
            .targets
            .iter()
            .filter(|(page, _)| !site.pages.contains(*page))
        {
            site.by_name
                .entry(last_name(page))
                .or_default()
                .extend(targets.iter().cloned());
        }
        site
    }

    fn add(&mut self, from: &str, page: &str, target: String) {
        let page = if page.is_empty() {
            resolve("", from)
        } else {
            resolve(from, page)
        };
        self.targets.entry(page).or_default().insert(target);
    }

    pub fn links_to(&self, path: &str) -> Links {
        let page = resolve("", path);
        let targets = self
            .targets
            .get(&page)
            .into_iter()
            .chain(self.by_name.get(&last_name(&page)));
        Links {
            targets: targets.flatten().cloned().collect(),
            uses_ids: self.uses_ids,
        }
    }
}

/// The page that `link` names in the file `from`. An index is known by its folder.
fn resolve(from: &str, link: &str) -> String {
    let mut names: Vec<&str> = from.split(['/', '\\']).collect();
    names.pop();
    if link.starts_with('/') {
        names.clear();
    }
    for name in link.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(
                [".md", ".mdx", ".markdown", ".html"]
                    .iter()
                    .find_map(|extension| name.strip_suffix(extension))
                    .unwrap_or(name),
            ),
        }
    }
    names.pop_if(|last| ["index", "_index", "README"].contains(last));
    names.retain(|name| !name.is_empty());
    names.join("/")
}

fn last_name(page: &str) -> String {
    page.rsplit('/').next().unwrap_or(page).to_lowercase()
}

/// The letters and digits of a heading or a fragment. Generators differ in all the rest.
pub fn name_of(heading: &str) -> String {
    let words = MARKUP.replace_all(heading, "$1");
    words
        .nfkd()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Links {
    /// The names of the headings that wiki links find by their text.
    pub(super) fn wiki_names(&self) -> BTreeSet<String> {
        self.targets
            .iter()
            .filter_map(|target| target.strip_prefix('#'))
            .map(name_of)
            .collect()
    }

    /// The fragments by the name of their heading, without those that `page` gives an id for.
    pub(super) fn fragments(&self, page: &str) -> HashMap<String, Vec<&str>> {
        let own: BTreeSet<&str> = ids_in(page).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for fragment in &self.targets {
            let is_plain = !fragment
                .contains(|sign: char| sign.is_whitespace() || "#\"'<>{}&\\".contains(sign));
            if is_plain && !own.contains(fragment.as_str()) {
                by_name
                    .entry(name_of(fragment))
                    .or_default()
                    .push(fragment.as_str());
            }
        }
        by_name
    }

    /// Gives `heading` an anchor for `fragment`, unless it has that.
    pub(super) fn anchor(&self, heading: &mut String, fragment: &str) {
        if ids_in(heading).any(|id| id == fragment) {
            return;
        }
        if self.uses_ids && !heading.ends_with('}') {
            *heading += &format!(" {{#{fragment}}}");
        } else {
            heading.insert_str(0, &format!("<a id=\"{fragment}\"></a>"));
        }
    }
}

fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    OWN_ID
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()))
}
