//! An argument that shapes a map's answers says so in its schema, with `"$defs": {"request_hash": {"const": …}}`.
//! This turns those marks into the list that `delegate/map/request_hash.rs` hashes.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::Value;

use crate::{
    Result,
    folder::{Folder, referenced_name},
};

pub fn generate(tools: &Folder) -> Result<TokenStream> {
    let map = Value::from(tools.roots["pico_map"].clone());
    let mut entries = marked(&map, &quote!(self))?;
    for group in map["allOf"].as_array().into_iter().flatten().filter_map(referenced_name) {
        let field = format_ident!("{}", group.to_snake_case());
        entries.extend(marked(&tools.definitions[group], &quote!(self.#field))?);
    }
    Ok(quote! {
        impl Map {
            pub fn hashed_arguments(&self) -> Vec<(&'static str, super::Hashed, Value)> {
                vec![#(#entries),*]
            }
        }
    })
}

/// An entry for each marked argument of `schema`, whose struct is `owner`.
fn marked(schema: &Value, owner: &TokenStream) -> Result<Vec<TokenStream>> {
    let mut entries = Vec::new();
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        let Some(mark) = argument.pointer("/$defs/request_hash/const") else { continue };
        let how = match (mark.as_u64(), mark.as_str()) {
            (Some(position), _) => quote!(At(#position)),
            (_, Some("value")) => quote!(Value),
            (_, Some("names")) => quote!(Names),
            (_, Some("presence")) => quote!(Presence),
            _ => return Err(format!("{name}: request_hash cannot be {mark}").into()),
        };
        let field = format_ident!("{name}");
        // A switch that is off by default counts as given only when it is on.
        let value =
            if argument["default"] == false { quote!(#owner.#field.then_some(true)) } else { quote!(#owner.#field) };
        entries.push(quote!((#name, super::Hashed::#how, serde_json::json!(#value))));
    }
    Ok(entries)
}
