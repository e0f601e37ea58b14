//! The bundle file: a header, independent frames, an index of them, and a footer.
//!
//! An *entry* is one distinct content, in one frame or several. A bundle holds no names and mentions no other bundle:
//! the manifest gives each asset's entry.

mod check;
mod chunk;
mod codec;
mod compression;
mod frame;
mod identity;
mod index;
mod layout;
mod writer;

pub use check::{BundleCheck, CopyError, read_range};
pub use chunk::{MAX_FRAME, chunks, each_chunk};
pub use codec::{Codec, Decoded};
pub use compression::Compression;
pub use frame::{Encoded, Frame};
pub use identity::file_name;
pub use index::{BundleIndex, Entry};
#[cfg(feature = "site")]
pub(crate) use layout::header;
pub use writer::BundleWriter;
