//! The front matter of a page, in YAML or TOML. Its title and its description are prose.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    base::json,
    editors::yaml::scalars::{Scalar, scalars},
};

const KEYS: [&str; 2] = ["title", "description"];

static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let yaml = r"---[ \t]*\r?\n(?<yaml>(?:[^\r\n].*?\n)??)(?:---|\.\.\.)";
    let toml = r"\+\+\+[ \t]*\r?\n(?<toml>(?:.*?\n)??)\+\+\+";
    Regex::new(&format!(r"(?s)^\s*?(?:{yaml}|{toml})[ \t]*(?mR:$)")).expect("a valid pattern")
});
/// A string on one line. Its escapes are those of JSON, apart from rare ones.
static TOML_STRING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r#"(?mR)^(?:{})[ \t]*=[ \t]*("(?:[^"\\\n]|\\.)+"|'[^'\n]+')"#,
        KEYS.join("|")
    );
    Regex::new(&pattern).expect("a valid pattern")
});

#[derive(Default)]
pub struct FrontMatter {
    /// Where the page's body begins.
    pub end: usize,
    pub fields: Vec<Field>,
    /// It is not valid YAML, so nothing in it is rewritten.
    pub is_damaged: bool,
}

pub struct Field {
    pub bytes: Range<usize>,
    pub value: String,
    /// None in TOML.
    scalar: Option<Scalar>,
}

impl FrontMatter {
    pub fn of(page: &str) -> Self {
        let mut matter = Self::default();
        let Some(block) = BLOCK.captures(page) else {
            return matter;
        };
        matter.end = block.get_match().end();
        if let Some(yaml) = block.name("yaml") {
            matter.read_yaml(yaml.as_str(), yaml.start());
        } else if let Some(toml) = block.name("toml") {
            matter.read_toml(toml.as_str(), toml.start());
        }
        matter
    }

    fn read_yaml(&mut self, yaml: &str, start: usize) {
        let Ok(all) = scalars(yaml) else {
            self.is_damaged = true;
            return;
        };
        let mut is_wanted = false;
        for scalar in all {
            let follows_key = is_wanted;
            is_wanted = scalar.is_key && scalar.depth == 1 && KEYS.contains(&scalar.value.as_str());
            if follows_key && scalar.is_string && scalar.depth == 1 {
                let bytes = start + scalar.bytes.start..start + scalar.bytes.end;
                self.fields.push(Field {
                    bytes,
                    value: scalar.value.clone(),
                    scalar: Some(scalar),
                });
            }
        }
    }

    fn read_toml(&mut self, toml: &str, start: usize) {
        let outermost = toml.split("\n[").next().unwrap_or_default();
        for literal in TOML_STRING
            .captures_iter(outermost)
            .filter_map(|found| found.get(1))
        {
            let value = match literal.as_str().strip_prefix('\'') {
                Some(rest) => Some(rest.trim_end_matches('\'').to_owned()),
                None => serde_json::from_str(literal.as_str()).ok(),
            };
            let bytes = start + literal.start()..start + literal.end();
            self.fields.extend(value.map(|value| Field {
                bytes,
                value,
                scalar: None,
            }));
        }
    }
}

impl Field {
    /// `value` as it is written in this field's place.
    pub fn encode(&self, value: &str) -> String {
        match &self.scalar {
            Some(scalar) => scalar.encode(value),
            None => json::to_text(&value),
        }
    }
}
