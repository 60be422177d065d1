//! The Rust types of a folder: typify's output, cut down to the declarations.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use schemars::schema::{RootSchema, SchemaObject};
use serde_json::{Map, Value, json};
use syn::{Attribute, Field, Fields, File, Item, ItemStruct, Type, parse_quote};
use typify::{TypeSpace, TypeSpaceSettings};

use crate::{
    Result,
    folder::{Folder, type_name},
    simplify::{FLATTEN, simplify},
};

/// Results that start empty and are filled in as a job goes on.
const FILLED_IN: [&str; 12] = [
    "RedactResult",
    "Hidden",
    "QueryResult",
    "AskResult",
    "ReadResult",
    "ListedEntry",
    "FindResult",
    "MapResult",
    "MapRow",
    "RowKey",
    "Coverage",
    "Verbatim",
];
/// What tells one row from another.
const COMPARED: [&str; 2] = ["Place", "Verbatim"];

pub fn generate(folder: &Folder) -> Result<File> {
    let mut definitions = folder.definitions.clone();
    definitions.extend(
        folder
            .roots
            .iter()
            .map(|(stem, root)| (type_name(stem), root.clone().into())),
    );
    definitions.values_mut().for_each(simplify);

    // An f64 would echo 1743180000 as 1743180000.0.
    let number: SchemaObject = serde_json::from_value(json!({"type": "number"}))?;
    let mut settings = TypeSpaceSettings::default();
    settings
        .with_conversion(number, "::serde_json::Number", [].into_iter())
        .with_map_type("::indexmap::IndexMap");
    let mut space = TypeSpace::new(&settings);
    space.add_root_schema(serde_json::from_value::<RootSchema>(
        json!({"$defs": definitions}),
    )?)?;

    let mut file: File = syn::parse2(space.to_stream())?;
    file.items.retain_mut(|item| match item {
        // Tools take its one argument singly.
        Item::Struct(item) if item.ident == "Tabular" => false,
        Item::Struct(item) => {
            arrange_fields(item, &definitions);
            if folder.name == "results" || item.ident == "Correction" {
                item.fields.iter_mut().for_each(tell_null_from_absent);
            }
            let derives = match folder.name {
                // Without Serialize, the compiler reports an argument that no handler reads.
                "tools" if item.ident == "Handling" => quote!(Deserialize, Default),
                "tools" => quote!(Deserialize),
                _ if item.fields.iter().all(can_be_empty)
                    || FILLED_IN.iter().any(|name| item.ident == name) =>
                {
                    quote!(Deserialize, Serialize, Clone, Debug, Default)
                }
                _ => quote!(Deserialize, Serialize, Clone, Debug),
            };
            let more = COMPARED
                .iter()
                .any(|name| item.ident == name)
                .then(|| quote!(, PartialEq));
            set_derives(&mut item.attrs, &quote!(#derives #more));
            true
        }
        Item::Enum(item) => {
            let is_plain = item
                .variants
                .iter()
                .all(|variant| variant.fields.is_empty());
            let more = is_plain.then(|| quote!(Copy, PartialEq, Eq, Hash));
            set_derives(
                &mut item.attrs,
                &quote!(Deserialize, Serialize, Clone, Debug, #more),
            );
            true
        }
        Item::Impl(item) if item.self_ty.to_token_stream().to_string() == "Tabular" => false,
        Item::Impl(item) => {
            folder.name == "tools"
                && item
                    .trait_
                    .as_ref()
                    .is_some_and(|(_, path, _)| is_default(path))
        }
        Item::Mod(item) => item.ident == "defaults",
        _ => false,
    });
    Ok(file)
}

/// Formats the types for the reader of their snapshot, without the paths that are in scope anyway.
pub fn print(file: &File) -> String {
    let paths = [
        "::std::option::",
        "::std::string::",
        "::std::vec::",
        "::std::default::",
    ];
    let short = paths
        .iter()
        .fold(prettyplease::unparse(file), |text, path| {
            text.replace(path, "")
        });
    syn::parse_file(&short).map_or(short, |file| prettyplease::unparse(&file))
}

fn set_derives(attributes: &mut Vec<Attribute>, derives: &TokenStream) {
    attributes.retain(|attribute| attribute.path().is_ident("serde"));
    attributes.insert(0, parse_quote!(#[derive(#derives)]));
}

fn can_be_empty(field: &Field) -> bool {
    let Type::Path(kind) = &field.ty else {
        return false;
    };
    kind.path
        .segments
        .last()
        .is_some_and(|segment| segment.ident == "Option" || segment.ident == "Vec")
}

/// The answer `null` in a stored row would otherwise be read as no answer.
fn tell_null_from_absent(field: &mut Field) {
    if field
        .ty
        .to_token_stream()
        .to_string()
        .ends_with("Option < :: serde_json :: Value >")
    {
        field
            .attrs
            .push(parse_quote!(#[serde(default, deserialize_with = "super::present")]));
    }
}

fn is_default(path: &syn::Path) -> bool {
    path.segments
        .last()
        .is_some_and(|segment| segment.ident == "Default")
}

/// Restores the schema's order, which typify sorts away, and flattens the marked fields.
fn arrange_fields(item: &mut ItemStruct, definitions: &Map<String, Value>) {
    let Fields::Named(fields) = &mut item.fields else {
        return;
    };
    let name = |field: &Field| field.ident.to_token_stream().to_string();
    let properties = definitions
        .get(&item.ident.to_string())
        .and_then(|schema| schema["properties"].as_object());
    let mut sorted: Vec<Field> = fields.named.iter().cloned().collect();
    sorted.sort_by_key(|field| {
        properties?
            .keys()
            .position(|key| key == name(field).trim_end_matches('_'))
    });
    for field in &mut sorted {
        if let Some(base) = name(field).strip_prefix(FLATTEN) {
            field.ident = Some(format_ident!("{base}"));
            field.attrs = vec![parse_quote!(#[serde(flatten)])];
        }
    }
    fields.named = sorted.into_iter().collect();
}
