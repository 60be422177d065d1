//! Where each rewritten file goes.

use std::collections::HashSet;

use crate::{
    contract::error::{Error, Result},
    delegate::{input::survey::Input, task::Task},
    editors::Kind,
    workspace::{Entry, OutputFile},
};

/// By input. One that cannot be written fails only its own row.
pub type Targets = Vec<Result<OutputFile>>;

/// For `output_dir`.
pub fn in_folder(
    task: &Task,
    folder: &Entry,
    inputs: &[Input],
    keeps_format: bool,
) -> Result<Targets> {
    let mut targets = Vec::new();
    for input in inputs {
        let suffix = if input.document.is_converted() && !keeps_format {
            ".md"
        } else {
            ""
        };
        let path = folder.path_below(&format!("{}{suffix}", input.short.display()));
        targets.push(task.output("output_dir", &path));
    }
    let sources: HashSet<_> = inputs.iter().map(|input| input.entry.path()).collect();
    let mut taken = HashSet::new();
    for target in targets.iter().flatten() {
        let name = target.name();
        if sources.contains(&target.entry.path()) {
            return Err(Error::invalid_arguments(format!(
                "output_dir: it would replace the input {name:?}; choose another folder"
            )));
        }
        if !taken.insert(target.entry.path()) {
            return Err(Error::invalid_arguments(format!(
                "output_dir: two inputs would both be written to {name:?}"
            )));
        }
    }
    Ok(targets)
}

/// For `output_file`, whose name must not promise another format than it will have.
pub fn of_file(file: &OutputFile, inputs: &[Input], keeps_format: bool) -> Result<Targets> {
    let kind = inputs.first().and_then(|input| input.document.kind());
    let is_text =
        |kind: Option<Kind>| kind.is_none_or(|kind| kind.is_page() || kind == Kind::Plain);
    let promised = Kind::of(&file.entry.path());
    if keeps_format && kind != promised && !(is_text(kind) && is_text(promised)) {
        return Err(Error::invalid_arguments(
            "output_file: with keep_format it needs the extension of its input",
        ));
    }
    if !keeps_format || !kind.is_some_and(Kind::is_package) {
        file.check_text_name("output_file")?;
    }
    Ok(vec![Ok(file.clone())])
}
