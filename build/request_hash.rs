//! An argument that shapes answers says so in its schema, with
//! `"$defs": {"request_hash": {"const": …}}`. This turns those marks into the lists that a map
//! hashes for its stored rows, and an ask for its notes.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::Value;

use crate::{
    Result,
    folder::{Folder, referenced_name, type_name},
};

pub fn generate(tools: &Folder) -> Result<TokenStream> {
    let mut impls = TokenStream::new();
    for name in ["pico_ask", "pico_map"] {
        let tool = Value::from(tools.roots[name].clone());
        let mut entries = marked(&tool, &quote!(self))?;
        for group in tool["allOf"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(referenced_name)
        {
            let field = format_ident!("{}", group.to_snake_case());
            entries.extend(marked(&tools.definitions[group], &quote!(self.#field))?);
        }
        let arguments = format_ident!("{}", type_name(name));
        impls.extend(quote! {
            impl #arguments {
                pub fn hashed_arguments(&self) -> Vec<(&'static str, super::Hashed, Value)> {
                    vec![#(#entries),*]
                }
            }
        });
    }
    Ok(impls)
}

/// An entry for each marked argument of `schema`, whose struct is `owner`.
fn marked(schema: &Value, owner: &TokenStream) -> Result<Vec<TokenStream>> {
    let mut entries = Vec::new();
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        let Some(mark) = argument.pointer("/$defs/request_hash/const") else {
            continue;
        };
        let how = match (mark.as_u64(), mark.as_str()) {
            (Some(position), _) => quote!(At(#position)),
            (_, Some("value")) => quote!(Value),
            (_, Some("names")) => quote!(Names),
            (_, Some("notes")) => quote!(Notes),
            (_, Some("presence")) => quote!(Presence),
            _ => return Err(format!("{name}: request_hash cannot be {mark}").into()),
        };
        let field = if name == "match" {
            format_ident!("match_")
        } else {
            format_ident!("{name}")
        };
        // A switch that is off by default counts as given only when it is on.
        let value = if argument["default"] == false {
            quote!(#owner.#field.then_some(true))
        } else {
            quote!(#owner.#field)
        };
        entries.push(quote!((#name, super::Hashed::#how, serde_json::json!(#value))));
    }
    Ok(entries)
}
