//! The bridge's messages name a tool's arguments. At a terminal those are flags, and the tools are
//! commands.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A word is taken for an argument if it has an underscore, has a value, or follows a verb that
/// asks for it. Quoted text and paths are matched too, so that they are passed over.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        "[^"]*" | [\w.-]*[/.]\w[\w./-]*
        | (?<lead> ^ | \b(?:[Pp]ass|[Pp]ass\ its|[Gg]ive|[Rr]aise|[Ww]ith|[Ww]ithout|use|and|needs?)\  )?
          \b (?<name> [a-z]+ (?:_[a-z]+)* ) \b (?: (?<colon>:\ ) (?: (?<on>true) | "(?<value>[a-z]+)" )? )?"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// Rewords the messages of one command.
pub struct Hints {
    /// The arguments that the command takes as flags.
    pub arguments: Vec<String>,
}

impl Hints {
    /// `message` with `--max-tokens` for `max_tokens`, `--overwrite` for `overwrite: true`, and
    /// `ask` for `pico_ask`.
    pub fn for_terminal(&self, message: &str) -> String {
        MENTION
            .replace_all(message, |found: &Captures| self.reworded(found))
            .into_owned()
    }

    fn reworded(&self, found: &Captures) -> String {
        let Some(name) = found.name("name").map(|name| name.as_str()) else {
            return found[0].to_owned();
        };
        let lead = found.name("lead").map(|lead| lead.as_str());
        let colon = found.name("colon").map_or("", |colon| colon.as_str());
        if let Some(command) = name
            .strip_prefix("pico_")
            .filter(|command| super::COMMANDS.contains(command))
        {
            return found[0].replacen(name, &format!("`pico-ai-bridge {command}`"), 1);
        }
        let ending = match (found.name("on"), found.name("value")) {
            (Some(_), _) => String::new(),
            (_, Some(value)) => format!(" {}", value.as_str()),
            _ => colon.to_owned(),
        };
        // A message that starts in lower case starts with the argument that is wrong.
        let is_mention = name.contains('_') || ending != colon || lead.is_some();
        if !is_mention || !self.arguments.iter().any(|argument| argument == name) {
            return found[0].to_owned();
        }
        format!(
            "{}--{}{ending}",
            lead.unwrap_or_default(),
            name.replace('_', "-")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_become_flags_and_other_words_stay() {
        let hints = Hints {
            arguments: ["terms", "table", "each", "overwrite", "max_tokens"]
                .map(String::from)
                .into(),
        };
        for (message, reworded) in [
            (
                "Pass terms, or raise max_tokens.",
                "Pass --terms, or raise --max-tokens.",
            ),
            (
                "Choose another, or pass overwrite: true.",
                "Choose another, or pass --overwrite.",
            ),
            (
                "table: it needs each: \"row\"",
                "--table: it needs --each row",
            ),
            (
                "pico_ask reads each table.",
                "`pico-ai-bridge ask` reads each table.",
            ),
            (
                "See a/max_tokens.txt and \"max_tokens\".",
                "See a/max_tokens.txt and \"max_tokens\".",
            ),
        ] {
            assert_eq!(hints.for_terminal(message), reworded);
        }
    }
}
