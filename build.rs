//! Turns `schemas/` into Rust types, their validators and the published tool definitions.

#[path = "build/definitions.rs"]
mod definitions;
#[path = "build/folder.rs"]
mod folder;
#[path = "build/groups.rs"]
mod groups;
#[path = "build/impls.rs"]
mod impls;
#[path = "build/linking.rs"]
mod linking;
#[path = "build/request_hash.rs"]
mod request_hash;
#[path = "build/simplify.rs"]
mod simplify;
#[path = "build/types.rs"]
mod types;

use std::{env, fs, path::PathBuf};

use folder::Folder;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=schemas");
    linking::pack_relocations();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for name in ["tools", "pico", "results"] {
        let folder = Folder::read(name)?;
        let types = types::generate(&folder)?;
        let mut impls = impls::validators(&folder);
        match name {
            "tools" => {
                impls.extend(definitions::generate(&folder));
                impls.extend(request_hash::generate(&folder)?);
                fs::write(
                    out.join("tools.json"),
                    definitions::standing_alone(&folder).to_string(),
                )?;
            }
            "results" => impls.extend(impls::screening(&types)),
            _ => {}
        }
        fs::write(out.join(format!("{name}_types.rs")), types::print(&types))?;
        fs::write(out.join(format!("{name}_impls.rs")), impls.to_string())?;
    }
    Ok(())
}
