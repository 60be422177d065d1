//! What is published of each tool: its definition in `tools/list`, and its schema as a file that
//! stands alone.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::{Value, json};

use crate::{
    folder::{Folder, type_name},
    groups,
};

/// Implements `Published` for each tool's arguments.
pub fn generate(tools: &Folder) -> TokenStream {
    let mut impls = TokenStream::new();
    for (name, schema) in &tools.roots {
        let mut input = groups::inline(schema, &tools.definitions);
        // The first six tools refer to nothing, and their definitions must stay as they are.
        let is_delegation = input != *schema;
        // Claude's hosts mishandle `$schema` and `allOf`. The bridge still enforces those rules.
        input.retain(|keyword, _| {
            !["$schema", "title", "description", "allOf"].contains(&keyword.as_str())
        });
        for argument in input["properties"]
            .as_object_mut()
            .into_iter()
            .flat_map(|all| all.values_mut())
        {
            shorten(argument, is_delegation);
        }
        let mut definition = json!({
            "name": name,
            "title": schema.get("title"),
            "description": schema.get("description"),
            "inputSchema": input,
        });
        for (key, value) in tools.extras.get(name).into_iter().flatten() {
            definition[key] = value.clone();
        }
        let definition = definition.to_string();
        let arguments = format_ident!("{}", type_name(name));
        impls.extend(quote! {
            impl super::Published for #arguments {
                const NAME: &str = #name;
                const DEFINITION: &str = #definition;
            }
        });
    }
    impls
}

/// Each tool's schema with its shared arguments copied in, by the tool's name. A test compares them
/// with `schemas/tools`.
pub fn standing_alone(tools: &Folder) -> Value {
    let file = |(name, schema)| {
        let mut file = groups::inline(schema, &tools.definitions);
        let extras = tools.extras.get(name).into_iter().flatten();
        file.insert(
            "$defs".into(),
            extras
                .map(|(key, value)| (key, json!({"const": value})))
                .collect(),
        );
        (name, file)
    };
    tools.roots.iter().map(file).collect()
}

/// Takes out what would only cost Claude tokens. A `$comment` explains an obvious argument in the
/// manual, and the fields inside an object are in its description.
fn shorten(argument: &mut Value, drops_fields: bool) {
    let Some(keywords) = argument.as_object_mut() else {
        return;
    };
    keywords.shift_remove("$comment");
    if drops_fields {
        keywords.shift_remove("properties");
        if let Some(Value::Object(items)) = keywords.get_mut("items") {
            items.retain(|keyword, _| keyword == "type");
        }
    }
}
