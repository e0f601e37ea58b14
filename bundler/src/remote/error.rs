//! Why a folder or a bucket could not be used.

/// A failure, before it has its place.
pub(super) type Fault = (RemoteErrorKind, Box<dyn std::error::Error + Send + Sync>);

/// A file in a site or a shared cache, and what went wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("`{location}`: {cause}")]
pub struct RemoteError {
    location: String,
    kind: RemoteErrorKind,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

/// What sort of failure a [`RemoteError`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RemoteErrorKind {
    /// The location, or a variable that configures it, is wrong.
    Settings,
    /// No credentials are configured, or they do not allow this.
    Denied,
    /// The disk or the server failed, or did not answer in time.
    Unavailable,
    /// The file is larger than it may be.
    TooLarge,
    /// The store lacks something that publishing needs.
    Unsupported,
}

impl RemoteError {
    pub(super) fn new(location: String, (kind, cause): Fault) -> Self {
        Self { location, kind, cause }
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> RemoteErrorKind {
        self.kind
    }

    /// The file's path or URL.
    pub fn location(&self) -> &str {
        &self.location
    }
}

pub(super) fn io(error: std::io::Error) -> Fault {
    let is_denied = error.kind() == std::io::ErrorKind::PermissionDenied;
    (if is_denied { RemoteErrorKind::Denied } else { RemoteErrorKind::Unavailable }, error.into())
}

pub(super) fn settings(why: impl Into<String>) -> Fault {
    (RemoteErrorKind::Settings, why.into().into())
}

pub(super) fn read_only() -> Fault {
    settings("only a folder or `s3://BUCKET/PREFIX` can be written to or listed")
}

pub(super) fn within(size: u64, limit: u64) -> Result<(), Fault> {
    baler_manifest::Cause::within(size, limit, "bytes").map_err(|cause| (RemoteErrorKind::TooLarge, cause.into()))
}
