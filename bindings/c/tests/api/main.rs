//! Calls the library as C does.
#![allow(unsafe_code, reason = "the C boundary is what is tested")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each call passes null, a literal or a live local")]

mod files;
mod header;
mod levels;
mod loading;
mod misuse;
mod pools;
mod updating;

use std::ffi::{CStr, CString, c_char};
use std::path::Path;

use baler_c::BalerStatus::BalerOk;
use baler_c::*;
use baler_loader::testing::TestBuild;
use tempfile::TempDir;

/// Calls a function that must succeed, and gives its result.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut out = Default::default();
        #[allow(unused_unsafe)]
        let status = unsafe { $function($($argument,)* &raw mut out) };
        assert_eq!(status, baler_c::BalerStatus::BalerOk, "{}", $crate::last_error());
        out
    }};
}
pub(crate) use get;

/// Calls a function, and gives its status.
macro_rules! status {
    ($function:ident($($argument:expr),*)) => {{
        let mut out = Default::default();
        unsafe { $function($($argument,)* &raw mut out) }
    }};
}
pub(crate) use status;

fn string(pointer: *const c_char) -> String {
    unsafe { CStr::from_ptr(pointer) }.to_str().unwrap().to_owned()
}

fn last_error() -> String {
    string(baler_last_error())
}

fn c_path(path: &Path) -> CString {
    CString::new(path.to_str().unwrap()).unwrap()
}

fn written(build: &TestBuild) -> (TempDir, CString) {
    let folder = tempfile::Builder::new().prefix("地図 ").tempdir().unwrap();
    build.write(folder.path());
    let path = c_path(folder.path());
    (folder, path)
}

fn open(build: &TestBuild, options: BalerOptions) -> (TempDir, BalerLoader) {
    let (folder, path) = written(build);
    (folder, get!(baler_open(path.as_ptr(), &options)))
}

fn game() -> TestBuild {
    let wall = TestBuild::new().asset("art/wall.png", "stone").in_bundle("art");
    let one = wall.asset("one.map", "one").in_bundle("one").needs("art/wall.png").mentions("two.map").address("first");
    one.label("levels").asset("two.map", "two").in_bundle("two").label("levels")
}

fn bytes(asset: BalerAsset) -> Vec<u8> {
    let BalerBytes { data, size } = get!(baler_asset_bytes(asset));
    unsafe { std::slice::from_raw_parts(data, size) }.to_vec()
}

/// Loads, copies and releases.
fn read(loader: BalerLoader, name: &CStr) -> String {
    let asset = get!(baler_load(loader, name.as_ptr()));
    let bytes = bytes(asset);
    assert_eq!(baler_asset_release(asset), BalerOk);
    String::from_utf8(bytes).unwrap()
}

/// Copies and releases.
fn names(list: BalerNames) -> Vec<String> {
    let names = (0..get!(baler_names_count(list))).map(|index| string(get!(baler_names_get(list, index)))).collect();
    assert_eq!(baler_names_release(list), BalerOk);
    names
}
