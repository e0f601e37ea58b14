//! Turns a build into plain files, or into what an engine loads by itself.

mod common;
mod extract;
mod files;
pub(crate) mod godot;
mod outcome;
pub(crate) mod unity;
#[cfg(feature = "cli")]
pub(crate) mod web;

pub(crate) use outcome::{ExportError, Exported};
use {
    common::{Reader, hashed_slug, late_reference_warning, project_prefix, slug, write_json, write_text},
    outcome::LeftOut,
};
pub(crate) use {extract::extract, files::copy};
