//! Tells the linker what the machine that will run the binary can load.

use std::{env, process::Command};

/// The first glibc that loads packed relocations. An older one refuses such a binary.
const GLIBC_WITH_PACKING: (u32, u32) = (2, 36);

/// Linux reads a table of 2 MB at each start, to place the binary at a random address. Packed, the
/// table takes a few pages.
pub fn pack_relocations() {
    let is_for_this_machine = env::var("TARGET") == env::var("HOST");
    if is_for_this_machine && glibc_version() >= Some(GLIBC_WITH_PACKING) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

/// None on a machine without glibc.
fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf")
        .arg("GNU_LIBC_VERSION")
        .output()
        .ok()?;
    let printed = String::from_utf8(output.stdout).ok()?;
    let mut numbers = printed.trim().strip_prefix("glibc ")?.split('.');
    let major = numbers.next()?.parse().ok()?;
    let minor = numbers.next()?.parse().ok()?;
    Some((major, minor))
}
