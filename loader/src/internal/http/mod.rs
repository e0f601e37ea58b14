//! The HTTP client of the updater and the S3 store.

mod client;
mod proxy;
mod redirects;

pub use client::Client;
pub use proxy::ProxyError;
