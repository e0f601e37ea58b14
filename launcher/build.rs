//! Keeps the launcher small. Its font and its tables for unwinding would each be a tenth of it.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let folder = PathBuf::from(variable("OUT_DIR"));
    let font = miniz_oxide::deflate::compress_to_vec_zlib(epaint_default_fonts::UBUNTU_LIGHT, 10);
    fs::write(folder.join("font.zlib"), font)?;

    // The profile `launcher` aborts on a panic and has no symbols, so nothing reads the tables. Cargo tells a script
    // neither of those, so the profile is known by its level.
    if variable("OPT_LEVEL") == "z" && variable("CARGO_CFG_TARGET_OS") == "linux" {
        let script = folder.join("no-unwinding.ld");
        fs::write(&script, "SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;")?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}
