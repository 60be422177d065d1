//! The modules of the source import only downwards.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

use crate::support::repository;

/// Each module with the modules beside it that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The whole paths in the tree of a `use`, such as `a::{b, c::{d, e}}`.
fn paths_in(tree: &str) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    let mut path = Vec::new();
    let mut depths = Vec::new();
    for token in Regex::new(r"\w+|[{},]").unwrap().find_iter(tree) {
        match token.as_str() {
            "{" => depths.push(path.len()),
            "," | "}" => {
                paths.push(path.clone());
                path.truncate(depths.last().copied().unwrap_or(0));
                if token.as_str() == "}" {
                    depths.pop();
                }
            }
            name => path.push(name.to_owned()),
        }
    }
    paths.push(path);
    paths
}

/// Adds what the file or folder at `path` imports of the modules in `parent`.
fn gather(path: &Path, parent: &[&str], imports: &mut BTreeSet<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            gather(&entry.unwrap().path(), parent, imports);
        }
        return;
    }
    let relative = path
        .strip_prefix(repository("src"))
        .unwrap()
        .with_extension("");
    let own: Vec<String> = relative
        .iter()
        .map(|name| name.to_str().unwrap().to_owned())
        .filter(|name| name != "mod")
        .collect();
    let source = fs::read_to_string(path).unwrap();
    let source = source.split("#[cfg(test)]\nmod tests").next().unwrap();
    for found in Regex::new(r"use ((?:crate|super)::[^;]*);|\b((?:crate|super)(?:::\w+)+)")
        .unwrap()
        .captures_iter(source)
    {
        for named in paths_in(found.get(1).or(found.get(2)).unwrap().as_str()) {
            let ups = named.iter().take_while(|name| *name == "super").count();
            let start = if ups == 0 {
                &[]
            } else {
                &own[..own.len() - ups]
            };
            let whole = [start, &named[ups.max(1)..]].concat();
            if whole.len() > parent.len() && whole[..parent.len()] == *parent {
                imports.insert(whole[parent.len()].clone());
            }
        }
    }
}

/// The modules that are left when those that import no other are taken away, again and again.
fn in_cycles(mut imports: Imports) -> Imports {
    while let Some(lowest) = imports
        .keys()
        .find(|name| {
            imports[*name]
                .iter()
                .all(|other| other == *name || !imports.contains_key(other))
        })
        .cloned()
    {
        imports.remove(&lowest);
    }
    imports
}

fn imports_within(parent: &[&str]) -> Imports {
    let mut imports = Imports::new();
    for entry in fs::read_dir(repository("src").join(parent.join("/"))).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        gather(&path, parent, imports.entry(name).or_default());
    }
    imports
}

#[test]
fn no_modules_import_each_other_in_a_cycle() {
    for parent in [&[][..], &["delegate"], &["delegate", "map"]] {
        assert_eq!(
            in_cycles(imports_within(parent)),
            Imports::new(),
            "in {parent:?}"
        );
    }
}

#[test]
fn one_import_upwards_is_a_cycle() {
    let mut imports = imports_within(&[]);
    imports
        .get_mut("text")
        .unwrap()
        .insert("documents".to_owned());
    assert!(in_cycles(imports).contains_key("readers"));
}
