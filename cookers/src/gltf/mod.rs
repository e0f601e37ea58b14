//! glTF's containers and its images: all that a build needs of a model besides its geometry.
//!
//! **Internal:** the builder uses this module. It may change in any release.

mod document;
mod images;

#[cfg(feature = "encoders")]
pub(crate) use document::{Document, index, items, items_mut, path_of};
#[cfg(feature = "encoders")]
pub(crate) use images::{Converted, convert_images};
pub use images::{KtxHeader, Relink, Survey};
