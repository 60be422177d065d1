//! Tests that the committed files which list the settings say what the table says.
//! `INSTA_UPDATE=always cargo test` rewrites them.

use std::{env, fs, path::Path};

use serde_json::{Map, Value, json};

use super::{
    USUAL_BASE_URL,
    table::{ALL, Kind, Setting},
};

fn assert_fresh(path: &str, derive: impl FnOnce(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let found = fs::read_to_string(&path).unwrap();
    let expected = derive(&found);
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, expected).unwrap();
    } else {
        assert!(
            found == expected,
            "{path:?} is out of date. Run INSTA_UPDATE=always cargo test, and read the diff."
        );
    }
}

/// The field in a host's settings form.
fn form_field(setting: &Setting) -> Value {
    let mut field =
        json!({"type": "string", "title": setting.title, "description": setting.meaning});
    match setting.kind {
        Kind::Url | Kind::Name => {}
        Kind::Secret => field["sensitive"] = json!(true),
        Kind::Folders => field["type"] = json!("directory"),
        Kind::Switch => (field["type"], field["default"]) = (json!("boolean"), json!(false)),
        Kind::Count {
            default,
            least,
            most,
        } => {
            field["type"] = json!("number");
            field["min"] = json!(least);
            field["max"] = json!(most);
            field
                .as_object_mut()
                .unwrap()
                .extend(default.map(|default| ("default".to_owned(), json!(default))));
        }
    }
    field
}

/// Fills in a manifest's form, and how its values reach the server. A host expands a list only in
/// `args`.
fn fill(server: &mut Value, adjust: impl Fn(Kind, &mut Value)) -> Value {
    let mut form = Map::new();
    let mut args = vec![server["args"][0].clone()];
    let mut variables = Map::new();
    for setting in ALL {
        let mut field = form_field(setting);
        let value = json!(format!("${{user_config.{}}}", setting.key()));
        adjust(setting.kind, &mut field);
        form.insert(setting.key(), field);
        match setting.kind {
            Kind::Folders => args.extend([json!(format!("--{}", setting.flag().unwrap())), value]),
            _ => drop(variables.insert(setting.variable.to_owned(), value)),
        }
    }
    server["args"] = args.into();
    server["env"] = variables.into();
    form.into()
}

#[test]
fn the_desktop_extension_offers_every_setting() {
    assert_fresh("packaging/mcpb/manifest.json", |text| {
        let mut manifest: Value = serde_json::from_str(text).unwrap();
        manifest["user_config"] =
            fill(
                &mut manifest["server"]["mcp_config"],
                |kind, field| match kind {
                    Kind::Url => field["required"] = json!(true),
                    Kind::Folders => field["multiple"] = json!(true),
                    _ => {}
                },
            );
        format!("{manifest:#}\n")
    });
}

#[test]
fn the_plugin_offers_every_setting() {
    assert_fresh("packaging/plugin/.claude-plugin/plugin.json", |text| {
        let mut manifest: Value = serde_json::from_str(text).unwrap();
        manifest["userConfig"] = fill(
            &mut manifest["mcpServers"]["pico-ai-bridge"],
            |kind, field| {
                if kind == Kind::Url {
                    field["default"] = json!(USUAL_BASE_URL);
                }
            },
        );
        // The flag outranks this, so the project's folder is only the default.
        manifest["mcpServers"]["pico-ai-bridge"]["env"]["PICO_WORKSPACE"] =
            json!("${CLAUDE_PROJECT_DIR}");
        manifest["userConfig"]["workspace"]["title"] =
            json!("Workspace folder (default: the project's)");
        format!("{manifest:#}\n")
    });
}

#[test]
fn the_manual_lists_every_setting() {
    const HEAD: &str = "| Variable | Flag | Default | Meaning |\n| --- | --- | --- | --- |\n";
    let row = |setting: &&Setting| {
        let flag = setting
            .flag()
            .map(|flag| format!("`--{flag}`"))
            .unwrap_or_default();
        let default = setting.default().unwrap_or_default();
        format!(
            "| `{}` | {flag} | {default} | {} |\n",
            setting.variable, setting.meaning
        )
    };
    assert_fresh("docs/configuration.md", |page| {
        let (before, rest) = page.split_once(HEAD).unwrap();
        let rows: String = ALL.iter().map(row).collect();
        format!(
            "{before}{HEAD}{rows}\n{}",
            rest.split_once("\n\n").unwrap().1
        )
    });
}
