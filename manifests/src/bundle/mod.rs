//! The bundle file: a header, independent frames, an index of them, and a footer.
//!
//! An *entry* is one distinct content, in one frame or several. A bundle holds no names and mentions no other bundle:
//! the manifest gives each asset's entry.

mod check;
mod identity;
mod index;
mod layout;
mod writer;

pub use check::{BundleCheck, CopyError, read_range};
pub use identity::file_name;
pub use index::BundleIndex;
pub(crate) use layout::header;
pub use writer::BundleWriter;
