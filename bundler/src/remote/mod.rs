//! Named files in a folder, in an S3 bucket or on a web server, behind one blocking interface.

mod error;
mod folder;
mod location;
#[cfg(feature = "s3")]
mod s3;
mod store;
#[cfg(feature = "publish")]
mod web;

pub use error::{RemoteError, RemoteErrorKind};
pub(crate) use location::Remote;
pub(crate) use store::Purpose;
#[cfg(feature = "publish")]
pub(crate) use store::Version;

#[cfg(all(test, feature = "publish"))]
mod tests;
