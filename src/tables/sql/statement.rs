//! What can be told from the words of a statement before it runs: what it may read, and where it
//! divides.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

/// A comment, a quoted text or name, a word, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xs) --[^\n]* | /\*.*?(?:\*/|$) | '(?:[^']|'')*' | "(?:[^"]|"")*" | `(?:[^`]|``)*` | \[[^\]]*\]
        | [0-9A-Za-z_$[^\x00-\x7F]]+ | [^\ \t\r\n\x0C]"#;
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Statement {
    pub sql: String,
    /// The same, but with no division that truncates.
    pub(super) dividing_exactly: String,
    /// Every word that may name a table or a column, in lower case.
    names: HashSet<String>,
    /// It may read columns that it does not name, by `*` or by a natural join.
    pub reads_all_columns: bool,
    /// What it gives would change if `*` stood for more columns, as with `DISTINCT`.
    pub depends_on_all_columns: bool,
}

impl Statement {
    /// None unless `sql` is one statement that starts as a query does.
    pub fn new(sql: &str) -> Option<Self> {
        let tokens: Vec<_> = TOKEN
            .find_iter(sql)
            .filter(|token| {
                !["--", "/*"]
                    .iter()
                    .any(|start| token.as_str().starts_with(start))
            })
            .collect();
        let mut words: Vec<String> = tokens
            .iter()
            .map(|token| token.as_str().to_ascii_lowercase())
            .collect();
        while words.pop_if(|last| last == ";").is_some() {}
        if !["select", "with"].contains(&words.first()?.as_str())
            || words.iter().any(|word| word == ";")
        {
            return None;
        }
        let sql = &sql[..tokens[words.len() - 1].end()];
        let word_at = |index: usize| words.get(index).map_or("", String::as_str);
        let mut statement = Self {
            sql: sql.to_owned(),
            dividing_exactly: String::new(),
            names: HashSet::new(),
            reads_all_columns: false,
            depends_on_all_columns: false,
        };
        let mut copied = 0;
        let mut has_column_after_star = false;
        let mut has_position = false;
        for (index, word) in words.iter().enumerate().skip(1) {
            let (before, after) = (word_at(index - 1), word_at(index + 1));
            match word.as_str() {
                "/" => {
                    // Both signs bind alike and from the left, so this makes just the dividend a
                    // float.
                    statement
                        .dividing_exactly
                        .extend([&sql[copied..tokens[index].start()], "* 1.0 "]);
                    copied = tokens[index].start();
                }
                "*" if ["select", "distinct", "all", ",", "."].contains(&before) => {
                    statement.reads_all_columns = true;
                    statement.depends_on_all_columns |= before == "distinct";
                    has_column_after_star |= after == ",";
                }
                "natural" => {
                    (
                        statement.reads_all_columns,
                        statement.depends_on_all_columns,
                    ) = (true, true)
                }
                "union" | "except" | "intersect" if after != "all" => {
                    statement.depends_on_all_columns = true
                }
                "distinct" if before == "select" && word_at(index + 2) == "." => {
                    statement.depends_on_all_columns = true
                }
                "by" => has_position |= after.starts_with(|first: char| first.is_ascii_digit()),
                _ if after == "(" => {}
                _ => drop(statement.names.insert(unquoted(word))),
            }
        }
        statement.dividing_exactly += &sql[copied..];
        statement.depends_on_all_columns |= has_column_after_star && has_position;
        statement.depends_on_all_columns &= statement.reads_all_columns;
        Some(statement)
    }

    /// Whether `name` is among its words. SQLite ignores the case of ASCII letters only.
    pub fn names(&self, name: &str) -> bool {
        self.names.contains(&name.to_ascii_lowercase())
    }
}

fn unquoted(word: &str) -> String {
    match word.chars().next() {
        Some('[') if word.len() > 1 => word[1..word.len() - 1].to_owned(),
        Some(mark @ ('"' | '\'' | '`')) if word.len() > 1 => {
            word[1..word.len() - 1].replace(&format!("{mark}{mark}"), &mark.to_string())
        }
        _ => word.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bar_that_divides_is_changed() {
        let statement =
            Statement::new("SELECT a/2, 'b/c', \"d/\"\"e\" /* f/g */ FROM [h/i]; -- j/k").unwrap();
        assert_eq!(
            statement.dividing_exactly,
            "SELECT a* 1.0 /2, 'b/c', \"d/\"\"e\" /* f/g */ FROM [h/i]"
        );
        assert!(
            ["A", "d/\"e", "h/i"]
                .iter()
                .all(|name| statement.names(name))
                && !statement.names("f")
        );
    }

    #[test]
    fn a_star_that_multiplies_or_counts_reads_no_columns() {
        for (sql, reads_all) in [
            ("SELECT count(*), a * b FROM t", false),
            ("SELECT t.* FROM t", true),
        ] {
            assert_eq!(
                Statement::new(sql).unwrap().reads_all_columns,
                reads_all,
                "{sql}"
            );
        }
    }
}
