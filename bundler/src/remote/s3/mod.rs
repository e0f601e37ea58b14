//! A store in an S3 bucket, configured by the `AWS_*` variables.
//!
//! It speaks the few calls that Baler needs itself. A general client would double the time that Baler takes to compile.

mod bucket;
mod client;
mod config;
mod credentials;
mod signature;
mod upload;
mod xml;

pub(super) use bucket::open;
