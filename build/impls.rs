//! The trait impls that tie each generated type to its validator and to redaction.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::Value;
use syn::{File, Item};

use crate::{
    folder::{Folder, type_name},
    groups,
};

/// Implements `Checked` for each file's root.
pub fn validators(folder: &Folder) -> TokenStream {
    let implement = |(stem, root): (&String, &serde_json::Map<String, Value>)| {
        let mut schema = Value::from(root.clone());
        if folder.name == "tools" {
            schema = groups::inline(root, &folder.definitions).into();
        } else {
            schema["$defs"] = folder.definitions.clone().into();
        }
        let schema = schema.to_string();
        let name = format_ident!("{}", type_name(stem));
        let validator = format_ident!("{name}Validator");
        // Only arguments have rules and fields that an error message quotes.
        let quoted = if folder.name == "tools" {
            schema.as_str()
        } else {
            "{}"
        };
        quote! {
            #[jsonschema::validator(schema = #schema, methods = { iter_errors = false, evaluate = false })]
            struct #validator;

            impl super::Checked for #name {
                const SCHEMA: &str = #quoted;

                fn validate(value: &Value) -> Result<(), jsonschema::ValidationError<'_>> {
                    #validator::validate(value)
                }
            }
        }
    };
    folder.roots.iter().map(implement).collect()
}

/// Implements `Redact` and `Withhold` field by field, so that a new field cannot be forgotten by
/// either.
pub fn screening(types: &File) -> TokenStream {
    let implement = |item: &Item| {
        let (name, redact, withhold, screen) = match item {
            Item::Struct(item) if item.ident == "Verbatim" => (
                &item.ident,
                quote!(),
                quote!(true),
                quote!(_screen(&mut self.0)),
            ),
            Item::Struct(item) if item.ident == "Notice" => (
                &item.ident,
                quote!(self.0.redact(_secret)),
                quote!(true),
                quote!(_screen(&mut self.0)),
            ),
            Item::Struct(item) => {
                let members: Vec<_> = item.fields.members().collect();
                let redact = quote!(#(self.#members.redact(_secret);)*);
                let screen = quote!(#(self.#members.screen(_screen);)*);
                (
                    &item.ident,
                    redact,
                    quote!(#(self.#members.withhold(_seal))&*),
                    screen,
                )
            }
            Item::Enum(item)
                if item
                    .variants
                    .iter()
                    .all(|variant| variant.fields.is_empty()) =>
            {
                (&item.ident, quote!(), quote!(true), quote!())
            }
            Item::Enum(item) => {
                let variants: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
                let each = |action: TokenStream| quote!(match self { #(Self::#variants(inner) => inner.#action,)* });
                let screen = each(quote!(screen(_screen)));
                (
                    &item.ident,
                    each(quote!(redact(_secret))),
                    each(quote!(withhold(_seal))),
                    screen,
                )
            }
            _ => return None,
        };
        Some(quote! {
            impl Redact for #name {
                fn redact(&mut self, _secret: &Secret) { #redact }
            }

            impl Withhold for #name {
                fn withhold(&mut self, _seal: Seal) -> bool { #withhold }

                fn screen(&mut self, _screen: &dyn Fn(&mut String)) { #screen }
            }
        })
    };
    types.items.iter().filter_map(implement).collect()
}
