//! Chooses the parts of patches that pay, and applies them.
//!
//! There are two forms of `Patching`, with the same methods. Chains and version 2 would add 6 kB to every first visit of a
//! web game, so a browser has the form that takes one patch of version 1.

#[cfg(feature = "update")]
mod chain;
#[cfg(feature = "update")]
mod hop;
#[cfg(feature = "update")]
mod scratch;
#[cfg(feature = "update")]
mod search;
#[cfg(not(feature = "update"))]
mod single;
mod windows;

use baler_manifest::{Cause, Hash, Manifest};
#[cfg(feature = "update")]
pub(super) use chain::Patching;
#[cfg(not(feature = "update"))]
pub(super) use single::Patching;

use crate::update::Result;
use crate::update::error::Error;

/// A patch only saves bytes, so one that cannot be had or used is done without.
pub(super) fn unless_unusable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.has_other_routes() => Ok(None),
        result => result.map(Some),
    }
}

fn damaged(cause: Cause) -> Error {
    Error::in_download("a patch")(cause)
}

/// The manifest that a patch has made, if it is the `signed` one.
fn checked(made: Result<Manifest, Cause>, signed: Hash) -> Result<Manifest> {
    let check =
        |made: Manifest| Cause::unless(made.hash() == signed, "it does not give the signed manifest").map(|()| made);
    made.and_then(check).map_err(damaged)
}
