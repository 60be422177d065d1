//! Exact totals with no model.

use crate::support::{files::*, *};

const SALES: &str = "region,day,amount\nNorth,2026-01-05,\"1,234.50\"\nSouth,2026-01-06,0.10\n\
    South,2026-02-01,0.20\nNorth,2026-02-03,(34.50)\n";

/// No server listens at its address, so a query that asked a model would fail.
fn start(folder: &Folder) -> Bridge {
    Setup::at(&unused_url()).workspace(folder).start()
}

fn query(name: &str, content: impl AsRef<[u8]>, sql: &str, more: Value) -> Value {
    let folder = Folder::new();
    folder.write(name, content);
    start(&folder).call(
        "pico_query",
        with(&json!({"files": [name], "sql": sql}), more),
    )
}

#[test]
fn without_sql_it_describes_the_tables() {
    let folder = Folder::with(&[("Sales 2026.csv", SALES)]);
    let result = start(&folder).call("pico_query", json!({"files": ["."]}));
    let table = &result["tables"][0];
    assert_eq!(table["name"], "sales_2026");
    assert_eq!(table["rows"], 4);
    assert_eq!(
        pluck(&table["columns"], "type"),
        json!(["text", "date", "number"])
    );
    assert_eq!(table["first"][0], json!(["North", "2026-01-05", 1234.5]));
}

#[test]
fn numbers_are_exact() {
    for (sql, rows) in [
        (
            "SELECT region, sum(amount) FROM data GROUP BY 1",
            json!([["North", 1200], ["South", 0.3]]),
        ),
        ("SELECT count(*) / 8 FROM data", json!([[0.5]])),
        ("SELECT median(amount) FROM data", json!([[0.15]])),
        (
            "SELECT sum(amount) OVER (ORDER BY _row) FROM data WHERE region = 'South'",
            json!([[0.1], [0.3]]),
        ),
        (
            "SELECT *, _row FROM data WHERE day REGEXP '03$'",
            json!([["North", "2026-02-03", -34.5, 5]]),
        ),
        (
            "SELECT round(2.675, 2), round(-1.005, 2), round(0.0049, 2), round(1e-30, 2), round('0.5')",
            json!([[2.68, -1.01, 0, 0, 1]]),
        ),
        (
            "SELECT round(1250, -2), round(9.995, 2) || '', round(0.1, 40), round(NULL)",
            json!([[1300, "10", 0.1, null]]),
        ),
        ("SELECT upper('é'), 'É' LIKE 'é'", json!([["É", 1]])),
    ] {
        assert_eq!(query("a.csv", SALES, sql, json!({}))["rows"], rows, "{sql}");
    }
}

#[test]
fn a_table_gives_the_same_total_however_it_was_saved() {
    for text in [
        "item,amount\nTea,1234.5\nJam,-4.25\n",
        "item;amount\r\nTea;1.234,50\r\nJam;4,25-\r\n",
        "item\tamount\nTea\t1 234,50 €\nJam\t−4,25 €\n",
        "Account 12\n\nitem,amount\nTea,\"$1,234.50\"\n\nJam,($4.25)\nTotal,\"$1,230.25\"\n",
        "item,amount\n\"12\" pizza,1234.5\nJam,-4.25\nBag,n/a\n",
        "Tea,1234.5\nJam,-4.25\n",
    ] {
        let result = query("a.csv", text, "SELECT sum(_2) FROM a", json!({}));
        assert_eq!(result["rows"], json!([[1230.25]]), "{text}: {result}");
    }
}

#[test]
fn a_doubtful_total_says_why() {
    let stray = format!("n,amount\n{}b,soon\n", "a,2\n".repeat(10));
    let result = query("a.csv", stray, "SELECT sum(amount) FROM a", json!({}));
    assert_eq!(result["rows"], json!([[20]]));
    assert_says(&result["warnings"], "The first is in row 12");

    let result = query(
        "a.csv",
        "n,wins\na,9\nb,(7)\n",
        "SELECT sum(wins) FROM a",
        json!({}),
    );
    assert_says(&result["warnings"], "read as negative");

    let open = "n;amount\na;15.000\nb;2.500\n";
    let aliased = "SELECT sum(x) FROM (SELECT amount AS x FROM a)";
    let result = query("a.csv", open, aliased, json!({}));
    assert_fails(&result, "invalid_arguments", "amount");
    assert_says(&result["hint"], "decimal");
    let result = query("a.csv", open, aliased, json!({"decimal": ","}));
    assert_eq!(result["rows"], json!([[17500]]));

    let days = "day,n\n03/04/2026,1\n";
    let result = query("a.csv", days, "SELECT day FROM a", json!({}));
    assert_says(&result["warnings"], "dates");
    let result = query("a.csv", days, "SELECT day FROM a", json!({"dates": "dmy"}));
    assert_eq!(result["rows"], json!([["2026-04-03"]]));
}

#[test]
fn a_total_across_currencies_has_a_warning() {
    let mixed = "amount,currency\n10,USD\n20,EUR\n";
    let result = query("a.csv", mixed, "SELECT sum(amount) FROM a", json!({}));
    assert_says(&result["warnings"], "several currencies");
    for (text, sql) in [
        (mixed, "SELECT currency, sum(amount) FROM a GROUP BY 1"),
        (mixed, "SELECT amount FROM a"),
        (
            "amount,currency\n10,EUR\n20,EUR\n",
            "SELECT sum(amount) FROM a",
        ),
    ] {
        let result = query("a.csv", text, sql, json!({}));
        assert!(
            result["rows"].is_array() && result["warnings"].is_null(),
            "{sql}: {result}"
        );
    }
}

#[test]
fn a_file_that_was_saved_twice_has_a_warning() {
    let other = "region,day,amount\nEast,2026-03-01,5\n";
    let folder = Folder::with(&[("a.csv", SALES), ("b.csv", other), ("c.csv", SALES)]);
    let arguments = json!({"files": ["."], "sql": "SELECT sum(amount) FROM data"});
    let result = start(&folder).call("pico_query", arguments);
    assert_eq!(
        result["warnings"],
        json!(["c has the same rows as a, and data counts both."])
    );
}

#[test]
fn numbers_with_units_have_a_warning_that_they_compare_as_text() {
    let result = query("a.csv", ORDERS, "SELECT max(weight) FROM a", json!({}));
    assert_says(&result["warnings"], "compared as text");
}

const ORDERS: &str = "item,n,price,weight,code,start,end\n\
    Tea,2,\"$1,200.50\",12 kg,007,2026-01-05,2026-03-01\nJam,3,€4.25,3.5 kg,012,2026-02-01,2026-03-02\n";

#[test]
fn text_is_never_calculated_with_as_its_first_digits() {
    for (value, named) in [
        ("sum(n * price)", "price"),
        ("sum(a.weight*n)", "weight"),
        ("-\"price\"", "price"),
        ("round(weight, 1)", "weight"),
        ("abs(price)", "price"),
        ("coalesce(price, 0) + 1", "price"),
        ("(weight) / 2", "weight"),
        ("CASE WHEN n > 0 THEN price END * n", "price"),
        ("(SELECT x * 2 FROM (SELECT price AS x FROM a))", "price"),
        ("max(start) OVER () - 1", "start"),
        ("json_object('k', price) ->> 'k' * n", "price"),
        ("end - start", "start"),
        ("CAST(price AS REAL)", "price"),
        ("CAST(start AS DATE)", "start"),
        ("replace(price, '$', '') * n", "a text value"),
        ("CAST(substr(price, 2) AS REAL)", "a text value"),
    ] {
        let result = query(
            "a.csv",
            ORDERS,
            &format!("SELECT {value} FROM a"),
            json!({}),
        );
        assert_fails(&result, "invalid_arguments", named);
    }
}

#[test]
fn checking_the_operands_changes_no_right_result() {
    for (value, expected) in [
        ("code + 1", json!(8)),
        ("CAST(weight AS REAL) * n", json!(24)),
        ("CAST(price AS VARCHAR(20))", json!("$1,200.50")),
        (
            "CAST(replace(substr(price, 2), ',', '') AS DECIMAL(9, 2)) * n",
            json!(2401),
        ),
        ("CAST(n * 2 AS REAL) / 8", json!(0.5)),
        ("strftime('%Y', start) - 1", json!(2025)),
        ("julianday(end) - julianday(start)", json!(55)),
        ("CASE WHEN end > start THEN -n ELSE NULL END * 2", json!(-4)),
        ("2 * n || code", json!(4014)),
        ("2 * json_object('k', n) ->> 'k' * 2", json!(8)),
        (
            "(n IN (1, 2)) + (n NOT BETWEEN -1 AND 1) + EXISTS (SELECT * FROM a)",
            json!(3),
        ),
        ("n IN (1, 2) * 2", json!(2)),
        (
            "sum(n) FILTER (WHERE n > 0) OVER (ORDER BY -n) * 1.e+1",
            json!(20),
        ),
        ("length(x'01') + n % 2 /* item * */", json!(1)),
        ("(n)*(SELECT count(*) FROM a AS b)", json!(4)),
    ] {
        let sql = format!("SELECT {value} FROM a WHERE _row = 2 LIMIT -1");
        let result = query("a.csv", ORDERS, &sql, json!({}));
        assert_eq!(result["rows"], json!([[expected]]), "{value}: {result}");
    }
}

#[test]
fn text_that_does_not_decode_is_not_computed_on() {
    let text = b"name,n\nCaf\xe9,1\n";
    let result = query("a.csv", text, "SELECT name FROM a", json!({}));
    assert_says(&result, "encoding");
    let result = query(
        "a.csv",
        text,
        "SELECT name FROM a",
        json!({"encoding": "windows-1252"}),
    );
    assert_eq!(result["rows"], json!([["Café"]]));
}

#[test]
fn it_only_reads_and_a_mistake_lists_the_columns() {
    for sql in [
        "DELETE FROM a",
        "SELECT 1; DROP TABLE a",
        "WITH x AS (SELECT 1) DELETE FROM a",
        "ATTACH 'other.db' AS other",
        "SELECT load_extension('other')",
    ] {
        assert_fails(
            &query("a.csv", SALES, sql, json!({})),
            "invalid_arguments",
            "sql",
        );
    }
    let result = query("a.csv", SALES, "SELECT \"amuont\" FROM a", json!({}));
    assert_fails(&result, "invalid_arguments", "amuont");
    assert_says(&result["hint"], "amount");
}

#[test]
fn an_endless_query_is_a_job_that_can_be_cancelled() {
    let folder = Folder::with(&[("a.csv", SALES)]);
    let mut bridge = start(&folder);
    let sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
    let running = bridge.call(
        "pico_query",
        json!({"files": ["a.csv"], "sql": sql, "wait_seconds": 0}),
    );
    let ended = bridge.call("pico_job", json!({"job": running["job"], "cancel": true}));
    assert_eq!(ended["status"], "cancelled");
}

#[test]
fn it_reads_json_mail_and_logs() {
    let orders = "{\"id\": 1, \"lines\": [{\"n\": 2}, {\"n\": 3}], \"x\": NaN}\n{broken\n";
    let sql = "SELECT sum(value ->> 'n'), max(x) FROM a, json_each(lines)";
    let result = query("a.jsonl", orders, sql, json!({}));
    assert_eq!(result["rows"], json!([[5, null]]), "{result}");
    assert_says(&result["warnings"], "line 2");

    let message = mail("Rent", "Attached.", &[("lease.txt", b"x")]);
    let result = query(
        "a.eml",
        message,
        "SELECT subject, attachments FROM a",
        json!({}),
    );
    assert_eq!(result["rows"], json!([["Rent", "lease.txt"]]));

    let log = "start\nGET /a 12ms\nGET /b 30ms\n";
    let more = json!({"match": r"(?<ms>\d+)ms"});
    let result = query("a.log", log, "SELECT sum(ms), min(_row) FROM a", more);
    assert_eq!(result["rows"], json!([[42, 2]]));
    assert_says(&result["warnings"], "a.log: 1");
}

#[test]
fn a_maps_answers_can_be_totalled() {
    let folder = Folder::with(&[("in/a.txt", "one"), ("in/b.txt", "two")]);
    let pico = Pico::saying(r#"{"total": 10.05}"#);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let schema = json!({"type": "object", "properties": {"total": {"type": "number"}}});
    bridge.call(
        "pico_map",
        json!({"prompt": "Q", "files": ["in"], "json_schema": schema, "output": "rows.jsonl"}),
    );
    let sql = "SELECT sum(total), min(path) FROM data";
    let result = bridge.call("pico_query", json!({"files": ["rows.jsonl"], "sql": sql}));
    assert_eq!(result["rows"], json!([[20.1, "in/a.txt"]]));
}

#[test]
fn rows_come_in_pages_or_go_to_a_table_in_which_text_stays_text() {
    let folder = Folder::with(&[("a.csv", &format!("name,n\n{}", "=1+1,2\n".repeat(500)))]);
    let mut bridge = start(&folder);
    let call = json!({"files": ["a.csv"], "sql": "SELECT _row, name FROM a"});
    let first = bridge.call("pico_query", with(&call, json!({"read_tokens": 200})));
    let next = bridge.call(
        "pico_query",
        with(&call, json!({"offset": first["next_offset"]})),
    );
    assert_eq!(first["total"], 500);
    assert_eq!(
        next["rows"][0][0],
        first["rows"].as_array().unwrap().len() + 2
    );

    let written = bridge.call("pico_query", with(&call, json!({"table": "out.csv"})));
    assert_eq!(
        (&written["total"], &written["rows"]),
        (&json!(500), &Value::Null)
    );
    assert!(folder.read("out.csv").ends_with("501,'=1+1\r\n"));
}

#[test]
fn a_private_table_shows_no_name_and_no_cell() {
    let folder = Folder::with(&[("hr/Quill.csv", "Wren,pay\nMarlow,10\nOkafor,soon\n")]);
    let setup = Setup::at(&unused_url()).workspace(&folder);
    let mut bridge = setup.env("PICO_PRIVATE", &folder.path("hr")).start();
    let mut call = |more| bridge.call("pico_query", with(&json!({"files": ["hr"]}), more));
    let results = [
        call(json!({})),
        call(json!({"sql": "SELECT * FROM t1"})),
        call(json!({"sql": "SELECT sum(_1) FROM t1", "table": "hr/out.csv"})),
        call(json!({"sql": "SELECT json(_1), nobody FROM t1", "table": "hr/out.csv"})),
        call(json!({"sql": "SELECT '{}' ->> ('$' || _1) FROM t1", "table": "hr/out.csv"})),
        call(json!({"sql": "SELECT _1 FROM t1", "table": "hr/out.csv"})),
    ];
    assert_eq!(
        pluck(&results[0]["tables"][0]["columns"], "name"),
        json!(["_1", "_2"])
    );
    assert_eq!(results[1]["kind"], "private_input");
    assert_eq!(results[5]["total"], 2);
    let shown = json!(results).to_string().to_lowercase();
    for name in ["quill", "wren", "marlow", "okafor", "soon"] {
        assert!(!shown.contains(name), "{shown}");
    }
}

#[test]
fn piped_it_prints_csv() {
    let folder = Folder::with(&[("a.csv", SALES)]);
    let sql = "SELECT region, sum(amount) AS sum FROM a GROUP BY 1";
    let output = Setup::bare().run_in(&folder, &["query", sql, "a.csv"], b"");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed, "region,sum\nNorth,1200\nSouth,0.3\n");
}
