//! The loader and the updater for a browser's worker. `src/worker/wasm.ts` is the other side of this boundary.
//!
//! The worker starts *tasks*, which may wait on *operations* that they ask of it. Both are lists of strings, joined by
//! zeros, which saves the module a JSON library.
#![cfg(target_family = "wasm")]

mod boundary;
mod commands;
mod failure;
mod host;
mod mount;
mod plan;
