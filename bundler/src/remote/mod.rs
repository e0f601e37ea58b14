//! Named files in a folder or an S3 bucket, behind one blocking interface.

mod error;
mod folder;
mod location;
#[cfg(feature = "s3")]
mod s3;
mod store;

pub use error::{RemoteError, RemoteErrorKind};
pub(crate) use location::Remote;
pub(crate) use store::Purpose;
#[cfg(feature = "publish")]
pub(crate) use store::Version;

#[cfg(all(test, feature = "publish"))]
mod tests;
