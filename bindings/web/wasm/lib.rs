//! The loader and the updater for a browser's worker. `src/worker/wasm.ts` is the other side of this boundary.
//!
//! The worker gives the module *commands*, each of which runs as a task. A task may ask the worker for *operations*, and
//! wait for them. `src/worker/messages.ts` has the name, the fields and the result of each.
#![cfg(target_family = "wasm")]

mod boundary;
mod commands;
mod failure;
mod host;
mod load;
mod mount;
mod replies;
mod tasks;

/// The default allocator is a longer download.
#[global_allocator]
static ALLOCATOR: rlsf::GlobalTlsf = rlsf::GlobalTlsf::new();
