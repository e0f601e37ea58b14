//! What the host provides.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use baler_manifest::Bundle;
use baler_manifest::format::{POINTER_FILE, Pointer};

use crate::update::Request;
use crate::update::core::open_excerpt;
use crate::{Bytes, Source, SourceFile};

/// A file up to this size is read in one call, since each call to the host is slow.
const WHOLE_SIZE: u64 = 4 << 20;

/// Follows a bundle's file in the name of its excerpt.
pub(super) const EXCERPT: &str = ".excerpt";

/// One folder of files, which answers at once, and a network and a clock, which answer later.
pub trait Host: Send + Sync + 'static {
    /// A reply whose body is still arriving.
    type Reply: Reply;

    /// `None` if there is no such file.
    fn size(&self, path: &str) -> Option<u64>;
    /// Exactly that range of a file.
    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes>;
    /// Adds to a file, which is made if need be.
    fn append(&self, path: &str, bytes: &[u8]);
    /// Gives a finished file its name. The host stores such files in the order in which they get theirs.
    fn rename(&self, from: &str, to: &str);
    /// Deletes a file, if there is one.
    fn remove(&self, path: &str);
    /// The paths that start with `prefix`.
    fn list(&self, prefix: &str) -> Vec<String>;
    /// Makes every file ready for [`size`](Self::size) and [`read`](Self::read). Until then bundles need not be.
    fn ready_all(&self) -> impl Future<Output = ()>;
    /// A random number to keep among the files. `None` if they last only for this visit.
    fn draw_number(&self) -> Option<u64>;

    /// Makes a request. An error means that no answer came.
    fn get(&self, request: &Request) -> impl Future<Output = io::Result<Self::Reply>>;
    /// The time of day.
    fn now(&self) -> SystemTime;
    /// Waits.
    fn sleep(&self, time: Duration) -> impl Future<Output = ()>;
}

/// The answer to a request.
pub trait Reply {
    /// Its HTTP status.
    fn status(&self) -> u16;
    /// Its `Retry-After` header in seconds, or nothing.
    fn retry_after(&self) -> &str;
    /// More of its body, which is empty at the end.
    fn next(&mut self) -> impl Future<Output = io::Result<Bytes>>;
}

/// A host's files as an output folder.
pub(super) struct HostSource<H>(pub Arc<H>);

impl<H: Host> Source for HostSource<H> {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        let size = self.0.size(file).ok_or(io::ErrorKind::NotFound)?;
        if size <= WHOLE_SIZE {
            return self.0.read(file, 0..size).map(SourceFile::from_bytes);
        }
        let (host, file) = (self.0.clone(), file.to_owned());
        Ok(SourceFile::from_reader(size, move |range| host.read(&file, range)))
    }
}

/// One release in a host's files, which need not be the newest.
///
/// An excerpt stands in for a bundle that is not here. Updates must not take one for the bundle.
pub(super) struct ReleaseSource<H>(pub HostSource<H>, pub Pointer);

impl<H: Host> Source for ReleaseSource<H> {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        if file == POINTER_FILE { Ok(SourceFile::from_bytes(Bytes::from(self.1.to_text()))) } else { self.0.open(file) }
    }

    fn open_bundle(&self, bundle: Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        self.open(file).or_else(|_| open_excerpt(bundle, self.open(&[file, EXCERPT].concat())?))
    }
}
