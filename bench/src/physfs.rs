//! PhysFS as a peer. Its reader is compiled when the benchmark runs, so building the workspace needs no PhysFS.

use std::fs;

use crate::Result;
use crate::tools::Scratch;

pub fn compile(scratch: &Scratch) -> Result {
    fs::write(scratch.path("physfs.c"), include_str!("physfs.c"))?;
    let compiled = scratch.line("cc -O2 physfs.c -lphysfs -o physfs");
    compiled.map(drop).map_err(|error| format!("install PhysFS first, such as Debian's libphysfs-dev: {error}").into())
}

/// Gives the seconds that the reader measured itself, so that starting a process does not count against it.
pub fn read_all(scratch: &Scratch, zip: &str, names: &[&str]) -> Result<f64> {
    fs::write(scratch.path("names"), names.join("\0"))?;
    scratch.shell(&format!("./physfs {zip} <names >seconds"))?;
    Ok(fs::read_to_string(scratch.path("seconds"))?.parse()?)
}
