//! Keys: how any of them is written down, and the content key that encrypts a build.

mod content;
mod text;

pub use content::{ContentKey, KeyId};
pub(crate) use content::{Purpose, TAG_LEN};
pub use text::KeyError;
#[cfg(feature = "site")]
pub(crate) use text::{PUBLIC, SECRET, from_hex, read, spell, to_hex};
