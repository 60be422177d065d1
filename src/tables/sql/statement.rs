//! What can be told from the words of a statement before it runs.

use std::collections::HashSet;

use super::{arithmetic, tokens::Tokens};

pub struct Statement {
    pub sql: String,
    /// The same, but with arithmetic that is right or fails.
    pub(super) exact: String,
    /// Every word that may name a table or a column, in lower case.
    names: HashSet<String>,
    /// It has a sum, an average or a median.
    pub adds_up: bool,
    /// It may read columns that it does not name, by `*` or by a natural join.
    pub reads_all_columns: bool,
    /// What it gives would change if `*` stood for more columns, as with `DISTINCT`.
    pub depends_on_all_columns: bool,
}

impl Statement {
    /// None unless `sql` is one statement that starts as a query does.
    pub fn new(sql: &str) -> Option<Self> {
        let tokens = Tokens::of(sql);
        let words = &tokens.words;
        if !["select", "with"].contains(&words.first()?.as_str())
            || words.iter().any(|word| word == ";")
        {
            return None;
        }
        let sql = &sql[..tokens.bytes.last()?.end];
        let mut statement = Self {
            sql: sql.to_owned(),
            exact: arithmetic::made_exact(sql, &tokens),
            names: HashSet::new(),
            adds_up: false,
            reads_all_columns: false,
            depends_on_all_columns: false,
        };
        let mut has_column_after_star = false;
        let mut has_position = false;
        for (index, word) in words.iter().enumerate().skip(1) {
            let (before, after) = (tokens.word(index - 1), tokens.word(index + 1));
            match word.as_str() {
                "*" if ["select", "distinct", "all", ",", "."].contains(&before) => {
                    statement.reads_all_columns = true;
                    statement.depends_on_all_columns |= before == "distinct";
                    has_column_after_star |= after == ",";
                }
                "natural" => {
                    statement.reads_all_columns = true;
                    statement.depends_on_all_columns = true;
                }
                "union" | "except" | "intersect" if after != "all" => {
                    statement.depends_on_all_columns = true
                }
                "distinct" if before == "select" && tokens.word(index + 2) == "." => {
                    statement.depends_on_all_columns = true
                }
                "by" => has_position |= after.starts_with(|first: char| first.is_ascii_digit()),
                "sum" | "total" | "avg" | "median" if after == "(" => statement.adds_up = true,
                _ if after == "(" => {}
                _ => drop(statement.names.insert(unquoted(word))),
            }
        }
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
            statement.exact,
            "SELECT  checked_operand(a)* 1.0 /2, 'b/c', \"d/\"\"e\" /* f/g */ FROM [h/i]"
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
