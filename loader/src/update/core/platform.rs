//! What the updater's core needs of the machine that it runs on.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use baler_manifest::format::Pointer;
use baler_manifest::{Bundle, Cause, ContentKey, Manifest};

use super::scope::Scope;
use super::unpacker::Unpacker;
use crate::internal::ShippedBuild;
use crate::update::Result;
use crate::update::error::{Error, Reason};
use crate::update::http::{Request, Response};
use crate::update::monitor::Monitor;
use crate::{Build, SourceFile};

pub(crate) trait Platform: Network + Scheduler + Storage + Send + Sync {}

impl<P: Network + Scheduler + Storage + Send + Sync> Platform for P {}

/// Every wait ends as soon as `monitor` is cancelled.
pub(crate) trait Network {
    type Body: Body;

    async fn get(&self, request: Request, monitor: &Monitor) -> Result<Response<Self::Body>>;
}

pub(crate) trait Body {
    /// Gives 0 at the end.
    async fn read(&mut self, buffer: &mut [u8], monitor: &Monitor) -> Result<usize>;
}

/// Time, and work that overlaps.
pub(crate) trait Scheduler {
    fn now(&self) -> SystemTime;

    async fn sleep(&self, time: Duration, monitor: &Monitor) -> Result<()>;

    /// Maps `items`, as many at once as there may be connections. After a failure no more are started.
    async fn map<I: Sync, T: Send>(&self, items: &[I], work: impl AsyncFn(&I) -> Result<T> + Sync) -> Result<Vec<T>>;
}

/// The files of an install. Paths are those of [`paths`](super::paths), from the install's folder.
pub(crate) trait Storage {
    type Scope: Scope;
    type File: Write;
    type Transaction<'a>: Transaction
    where
        Self: 'a;

    /// What messages call a file.
    fn describe(&self, path: &str) -> String;
    /// A small file, if it can be read.
    fn read(&self, path: &str) -> Option<Vec<u8>>;
    /// 0 for a file that is absent.
    fn len(&self, path: &str) -> u64;
    /// The paths of the files in a folder.
    fn list(&self, folder: &str) -> Vec<String>;
    fn open(&self, path: &str) -> Result<SourceFile>;
    /// The release that the folder holds, if it can be opened.
    fn open_build(&self, keys: &[ContentKey]) -> Option<Build>;
    /// The build that came with the game, whose bundles the install does not repeat.
    fn shipped(&self) -> Option<&ShippedBuild> {
        None
    }

    /// What keeps a release as plain files, if this storage does so for it.
    fn unpacker(&self, _: &Manifest) -> Option<Arc<dyn Unpacker>> {
        None
    }

    fn create(&self, path: &str) -> Result<Self::File>;
    fn append(&self, path: &str) -> Result<Self::File>;
    /// Gives a finished file its name. Its bytes are safe from a power cut before it has that.
    fn place(&self, from: &str, to: &str) -> Result<()>;
    /// As [`place`](Self::place), for a bundle's file, which a storage may keep in a form of its own.
    fn place_bundle(&self, _bundle: Bundle<'_>, from: &str, to: &str) -> Result<()> {
        self.place(from, to)
    }
    /// Deletes a file, if it can.
    fn remove(&self, path: &str);
    /// Takes the right to change which release is installed. `None` while someone else has it.
    fn try_begin(&self) -> Result<Option<Self::Transaction<'_>>>;
    /// Keeps others from changing the record of starts, for as long as the result lives.
    fn lock_starts(&self) -> impl Sized {}

    /// A random number for the install to keep. `None` if its files will not outlast this run.
    fn draw_number(&self) -> Option<u64>;

    /// For `map_err`, about a write to one of its files.
    fn blame(&self, path: &str) -> impl Fn(io::Error) -> Error {
        move |error| Error::new(self.describe(path), Reason::Disk(Cause::Io(error)))
    }
}

/// One update's hold on the install.
pub(crate) trait Transaction {
    /// Replaces a small file in one step.
    fn replace(&self, path: &str, bytes: &[u8]) -> Result<()>;
    /// Notes a release's files before any is placed, so that they can be found and cleared later.
    fn write_receipt(&self, pointer: &Pointer, manifest: &Manifest) -> Result<()>;
    /// Makes it the current release, in one step. `text` is its pointer as it is stored.
    fn switch(&self, pointer: &Pointer, manifest: &Manifest, text: &str) -> Result<()>;
    /// Deletes what no release needs any more, as far as it can.
    fn sweep(&self, keys: &[ContentKey]);
}
