//! The tool definitions that `tools/list` publishes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::json;

use crate::folder::{Folder, type_name};

/// Implements `Published` for each tool's arguments.
pub fn generate(tools: &Folder) -> TokenStream {
    let mut impls = TokenStream::new();
    for (name, schema) in &tools.roots {
        let mut input = schema.clone();
        // Claude's hosts mishandle `$schema` and `allOf`. The bridge still enforces those rules.
        input.retain(|keyword, _| !["$schema", "title", "description", "allOf"].contains(&keyword.as_str()));
        let definition = json!({
            "name": name,
            "title": schema.get("title"),
            "description": schema.get("description"),
            "inputSchema": input,
            "annotations": tools.annotations.get(name),
        })
        .to_string();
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
