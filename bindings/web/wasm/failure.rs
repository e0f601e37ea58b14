//! An error as the page gets it: a kind, and a message.

use baler_loader::update;

pub(crate) struct Failure(pub String, pub String);

impl Failure {
    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self(kind.to_owned(), message.to_string())
    }
}

impl From<baler_loader::Error> for Failure {
    fn from(error: baler_loader::Error) -> Self {
        Self(format!("{:?}", error.kind()), error.to_string())
    }
}

impl From<update::Error> for Failure {
    fn from(error: update::Error) -> Self {
        Self(format!("{:?}", error.kind()), error.to_string())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        error.downcast::<baler_loader::Error>().map_or_else(|error| Self::new("Io", error), Self::from)
    }
}
