//! The network, the clock and the threads of an ordinary operating system.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::{Duration, SystemTime};

use baler_common::internal::files::{self, LockMode};
use baler_manifest::format::{Disk, Folder};

use super::background::{self, BackgroundBody};
use super::layout::Layout;
use super::plain_files::PlainFiles;
use super::rate_limit::RateLimit;
use super::transport::{Transport, get_file};
use crate::internal::{ShippedBuild, in_parallel};
use crate::update::Result;
use crate::update::core::{Body, Network, Scheduler};
use crate::update::error::{Error, Reason};
use crate::update::http::{Request, Response};
use crate::update::monitor::Monitor;

/// Each of its calls blocks until it has its answer. `folder.rs` makes it a storage too.
pub(crate) struct Native {
    pub(super) transport: Arc<dyn Transport>,
    pub(super) connections: usize,
    pub(super) rate_limit: Arc<RateLimit>,
    pub(super) folder: Folder,
    pub(super) disk: Disk,
    /// The most bytes of bundles that no selection needs.
    pub(super) quota: Option<u64>,
    pub(super) layout: Box<dyn Layout>,
    pub(super) plain_files: PlainFiles,
    pub(super) shipped: Option<ShippedBuild>,
}

pub(crate) struct NativeBody {
    reader: Reader,
    rate_limit: Arc<RateLimit>,
}

enum Reader {
    File(Box<dyn Read>),
    Background(BackgroundBody),
}

/// Held by a game from its start on trial until it confirms, so that a second copy does not take that start for a failure.
pub(super) struct TrialLock(Option<File>);

impl Drop for TrialLock {
    /// Closing the file is not enough while a child process that is being started shares it.
    fn drop(&mut self) {
        self.0.iter().for_each(|file| _ = file.unlock());
    }
}

impl Native {
    /// `None` while another copy of the game is on trial.
    pub(super) fn try_lock_trial(&self) -> Option<TrialLock> {
        let file = files::open_lock_file(&self.path(".baler/trial.lock")).ok();
        let is_ours = file.as_ref().is_none_or(|file| files::try_lock(file, LockMode::Exclusive).unwrap_or(true));
        is_ours.then(|| TrialLock(file))
    }

    /// Where a file of the install lies.
    pub(super) fn path(&self, file: &str) -> PathBuf {
        file.split('/')
            .filter(|part| !part.is_empty())
            .fold(self.folder.path().to_owned(), |path, part| path.join(part))
    }
}

/// Runs a function of the core. With this platform it never has to wait for a wake-up.
pub(super) fn block_on<T>(future: impl Future<Output = T>) -> T {
    match std::pin::pin!(future).poll(&mut std::task::Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("every call of the native platform blocks"),
    }
}

impl Network for Native {
    type Body = NativeBody;

    async fn get(&self, request: Request, monitor: &Monitor) -> Result<Response<NativeBody>> {
        monitor.wait_while_paused()?;
        let (head, reader) = if request.url.contains("://") {
            let (head, body) = background::get(self.transport.clone(), request, monitor)?.swap_body(());
            (head, Reader::Background(body))
        } else {
            let (head, body) = get_file(&request).map_err(|error| Error::new("", Reason::Absent(error)))?.swap_body(());
            (head, Reader::File(body))
        };
        Ok(head.swap_body(NativeBody { reader, rate_limit: self.rate_limit.clone() }).0)
    }
}

impl Body for NativeBody {
    async fn read(&mut self, buffer: &mut [u8], monitor: &Monitor) -> Result<usize> {
        monitor.hold_connection()?;
        let most = buffer.len().min(self.rate_limit.longest_read());
        let buffer = &mut buffer[..most];
        let len = match &mut self.reader {
            Reader::File(file) => file.read(buffer).map_err(|error| Error::new("", Reason::Network(error))),
            Reader::Background(body) => body.read(buffer, monitor),
        }?;
        self.rate_limit.wait_for(len, monitor).map(|()| len)
    }
}

impl Scheduler for Native {
    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    async fn sleep(&self, time: Duration, monitor: &Monitor) -> Result<()> {
        monitor.sleep(time)
    }

    async fn map<I: Sync, T: Send>(&self, items: &[I], work: impl AsyncFn(&I) -> Result<T> + Sync) -> Result<Vec<T>> {
        in_parallel(items, self.connections, |item| block_on(work(item)))
    }
}
