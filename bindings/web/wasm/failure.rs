//! An error as the page gets it.

use baler_loader::manifest::Cause;
use baler_loader::update::{self, Reason};

pub(crate) struct Failure {
    /// One of `ErrorKind` in `error.ts`.
    pub kind: String,
    pub message: String,
}

impl Failure {
    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self { kind: kind.to_owned(), message: message.to_string() }
    }

    /// For a command about a mount or a load that is no longer there.
    pub fn gone() -> Self {
        Self::new("Cancelled", "it has been closed")
    }
}

impl From<baler_loader::Error> for Failure {
    fn from(error: baler_loader::Error) -> Self {
        Self::new(&format!("{:?}", error.kind()), error)
    }
}

impl From<update::Error> for Failure {
    fn from(error: update::Error) -> Self {
        match error.reason() {
            Reason::Download(Cause::TooLarge { .. }) => Self::new("TooLarge", error),
            _ => Self::new(&format!("{:?}", error.kind()), error),
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        error.downcast::<baler_loader::Error>().map_or_else(|error| Self::new("Io", error), Self::from)
    }
}
