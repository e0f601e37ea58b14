//! Letter case from the host of a WebAssembly module. A browser has Unicode's table already, and ours is 8 kB gzipped.
#![allow(unsafe_code, reason = "this is a boundary to JavaScript")]

#[link(wasm_import_module = "unicode")]
unsafe extern "C" {
    /// The first code point of a code point's lower case.
    safe fn lowercase(code_point: u32) -> u32;
}

/// As [`char::to_lowercase`].
pub(crate) fn to_lowercase(letter: char) -> impl Iterator<Item = char> {
    let first = if letter.is_ascii() { None } else { char::from_u32(lowercase(letter.into())) };
    // No other letter becomes two.
    [first.unwrap_or(letter.to_ascii_lowercase())].into_iter().chain((letter == 'İ').then_some('\u{307}'))
}
