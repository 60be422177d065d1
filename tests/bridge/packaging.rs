//! The manifests say what `Cargo.toml` and `schemas/` say.

use crate::{contract::published_tools, support::*};

#[test]
fn the_manifests_have_the_crates_version_and_tools() {
    let extension = read_json("packaging/mcpb/manifest.json");
    let plugin = read_json("packaging/plugin/.claude-plugin/plugin.json");
    for manifest in [&extension, &plugin] {
        assert_eq!(
            json!([manifest["name"], manifest["version"]]),
            json!([env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")])
        );
    }
    let tools = published_tools();
    assert_eq!(
        extension["tools"],
        tools
            .iter()
            .map(|tool| json!({"name": tool["name"], "description": tool["title"]}))
            .collect::<Value>()
    );

    let skill =
        std::fs::read_to_string(repository("packaging/plugin/skills/delegate/SKILL.md")).unwrap();
    for named in regex::Regex::new("pico_[a-z_]+").unwrap().find_iter(&skill) {
        assert!(
            tools.iter().any(|tool| tool["name"] == named.as_str()),
            "the skill names {}",
            named.as_str()
        );
    }
}

#[test]
fn the_marketplace_offers_the_plugin_under_its_name() {
    let marketplace = read_json(".claude-plugin/marketplace.json");
    let offer = &marketplace["plugins"][0];
    let plugin = read_json(&format!(
        "{}/.claude-plugin/plugin.json",
        offer["source"].as_str().unwrap()
    ));
    assert_eq!(
        [&marketplace["name"], &offer["name"], &plugin["name"]],
        [&json!("pico-ai-bridge"); 3]
    );
}
