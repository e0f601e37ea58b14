//! Downloads one file. Ranges of a file whose size is signed go on from what has arrived already.

use std::io::Write;
use std::ops::Range;

use baler_manifest::Cause;
use baler_manifest::format::Hasher;
use baler_manifest::site::{Blob, Kind};

use super::context::Context;
use super::hosts::{Host, Hosts, Opened};
use super::platform::{Body, Platform, Storage};
use crate::update::Result;
use crate::update::error::{Error, ErrorKind, Reason};
use crate::update::monitor::Monitor;

const BUFFER: usize = 64 << 10;

/// Checks what has arrived.
type Accept<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Some bytes of a file on the site. Nothing beyond them is ever kept.
#[derive(Debug, Clone)]
pub(crate) struct Transfer {
    pub file: String,
    /// The file's signed length.
    pub size: u64,
    /// In order, and apart. They are stored back to back.
    pub ranges: Vec<Range<u64>>,
}

/// Where a transfer's bytes gather.
trait Sink {
    fn len(&self) -> u64;
    fn append(&mut self, bytes: &[u8]) -> Result<()>;
    /// Its bytes, unless they are in a file.
    fn in_memory(&self) -> &[u8] {
        &[]
    }
    /// Ends a run of appends.
    fn close(&mut self) {}
    fn clear(&mut self) -> Result<()>;
}

struct PartialFile<'a, S: Storage> {
    storage: &'a S,
    path: &'a str,
    file: Option<S::File>,
}

impl Transfer {
    pub fn range(file: String, size: u64, range: Range<u64>) -> Self {
        Self { file, size, ranges: Vec::from([range]) }
    }

    pub fn blob(kind: Kind, blob: Blob) -> Self {
        Self::range(kind.file(blob.hash), blob.size, 0..blob.size)
    }

    pub fn len(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }

    /// Its file in `folder`, which a later run finds again. `purpose` parts transfers of the same bytes.
    pub fn path(&self, folder: &str, purpose: &str) -> String {
        let mut name = Hasher::default();
        name.field(purpose).field(&self.file);
        for range in &self.ranges {
            name.update(&range.start.to_le_bytes()).update(&range.end.to_le_bytes());
        }
        format!("{folder}/{}.part", name.finish())
    }

    /// How much is still to come, after what is at `path`.
    pub fn left(&self, storage: &impl Storage, path: &str) -> u64 {
        self.len().checked_sub(storage.len(path)).unwrap_or(self.len())
    }

    /// Downloads into memory until `accept` takes the bytes.
    pub(super) async fn to_memory<T>(
        &self,
        context: &Context<impl Platform>,
        monitor: &Monitor,
        accept: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let mut accepted = None;
        self.run(context, monitor, &mut Vec::new(), &mut |bytes| accept(bytes).map(|it| accepted = Some(it))).await?;
        Ok(accepted.expect("a transfer succeeds only once it is accepted"))
    }

    /// Downloads to `path` until `accept` takes the file.
    pub(super) async fn to_file(
        &self,
        context: &Context<impl Platform>,
        monitor: &Monitor,
        path: &str,
        accept: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let mut sink = PartialFile { storage: &context.platform, path, file: None };
        if self.len() == 0 {
            sink.clear()?;
        }
        self.run(context, monitor, &mut sink, &mut |_| accept()).await
    }

    /// Downloads into memory. If it stops early, it leaves what has arrived at `path`, for [`to_file`](Self::to_file).
    #[cfg(feature = "update")]
    pub(super) async fn to_memory_or_file(
        &self,
        context: &Context<impl Platform>,
        monitor: &Monitor,
        path: &str,
        accept: Accept<'_>,
    ) -> Result<()> {
        let mut bytes = Vec::with_capacity(self.len() as usize);
        let result = self.run(context, monitor, &mut bytes, accept).await;
        if result.is_err() && !bytes.is_empty() {
            _ = PartialFile { storage: &context.platform, path, file: None }.append(&bytes);
        }
        result
    }

    /// It takes `dyn`s, since a copy of it for each caller would lengthen a browser's download.
    async fn run(
        &self,
        Context { platform, hosts, .. }: &Context<impl Platform>,
        monitor: &Monitor,
        sink: &mut dyn Sink,
        accept: Accept<'_>,
    ) -> Result<()> {
        if sink.len() > self.len() {
            sink.clear()?;
        }
        let attempt = async |host: &Host, got_further: &mut bool| {
            let before = sink.len();
            let received = self.receive(platform, host, monitor, sink).await;
            sink.close();
            let accepted =
                received.inspect_err(|_| *got_further |= sink.len() > before).and_then(|()| accept(sink.in_memory()));
            if accepted.as_ref().is_err_and(|error| error.kind() == ErrorKind::Damaged) {
                sink.clear()?;
            }
            accepted
        };
        hosts.try_each(platform, &self.file, monitor, attempt).await
    }

    async fn receive<P: Platform>(
        &self,
        platform: &P,
        host: &Host,
        monitor: &Monitor,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let (mut arrived, mut buffer) = (sink.len(), vec![0; BUFFER]);
        // A server that ignores ranges sends the whole file, and that serves for all the ranges that are left.
        let mut whole: Option<Opened<P::Body>> = None;
        for range in &self.ranges {
            let skipped = arrived.min(range.end - range.start);
            arrived -= skipped;
            let range = range.start + skipped..range.end;
            let mut opened = match whole.take_if(|_| !range.is_empty()) {
                Some(opened) => opened,
                None if range.is_empty() => continue,
                None => {
                    host.open(platform, &self.file, Some(range.clone()).filter(|it| *it != (0..self.size)), monitor)
                        .await?
                }
            };
            while opened.position < range.end {
                monitor.check_cancelled()?;
                let is_wanted = opened.position >= range.start;
                let len = (if is_wanted { range.end } else { range.start } - opened.position).min(buffer.len() as u64);
                let len = opened.body.read(&mut buffer[..len as usize], monitor).await?;
                if len == 0 {
                    // The connection may have been cut. If the file itself is short, the next try brings nothing.
                    let short = Reason::Download(Cause::Damaged("it ends before its signed size"));
                    return Err(Error::new(
                        &self.file,
                        if opened.position > range.start { Reason::CutOff } else { short },
                    ));
                }
                opened.position += len as u64;
                if is_wanted {
                    sink.append(&buffer[..len])?;
                    monitor.advance(len as u64);
                }
            }
            if opened.is_whole && opened.position < self.size {
                whole = Some(opened);
            } else {
                // A connection is used again only once its body is seen to end.
                _ = opened.body.read(&mut [0], monitor).await;
            }
        }
        Ok(())
    }
}

/// A file whose size and hash nothing states. Each try starts anew, since the file may have changed.
pub(crate) struct WholeFile<'a, P> {
    pub platform: &'a P,
    pub hosts: &'a Hosts,
    pub file: &'a str,
    /// No more than one byte past this is read.
    pub limit: u64,
}

impl<P: Platform> WholeFile<'_, P> {
    /// Downloads into memory until `accept` takes the bytes.
    pub(super) async fn to_memory(&self, monitor: &Monitor, accept: Accept<'_>) -> Result<()> {
        self.run(monitor, &mut Vec::new(), accept).await
    }

    #[cfg(feature = "update-hosted")]
    pub async fn to_file(&self, monitor: &Monitor, path: &str) -> Result<()> {
        self.run(monitor, &mut PartialFile { storage: self.platform, path, file: None }, &mut |_| Ok(())).await?;
        Cause::within(self.platform.len(path), self.limit, "bytes").map_err(Error::in_download(self.file))
    }

    async fn run(&self, monitor: &Monitor, sink: &mut dyn Sink, accept: Accept<'_>) -> Result<()> {
        let attempt = async |host: &Host, _: &mut bool| {
            let mut body = host.open(self.platform, self.file, None, monitor).await?.body;
            let (mut room, mut buffer) = (self.limit + 1, vec![0; BUFFER]);
            sink.clear()?;
            while room > 0
                && let len @ 1.. = body.read(&mut buffer[..room.min(BUFFER as u64) as usize], monitor).await?
            {
                sink.append(&buffer[..len])?;
                monitor.advance(len as u64);
                room -= len as u64;
            }
            accept(sink.in_memory())
        };
        self.hosts.try_each(self.platform, self.file, monitor, attempt).await
    }
}

impl Sink for Vec<u8> {
    fn len(&self) -> u64 {
        self.len() as u64
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }

    fn in_memory(&self) -> &[u8] {
        self
    }

    fn clear(&mut self) -> Result<()> {
        self.clear();
        Ok(())
    }
}

impl<S: Storage> Sink for PartialFile<'_, S> {
    fn len(&self) -> u64 {
        self.storage.len(self.path)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let file = self.file.take().map_or_else(|| self.storage.append(self.path), Ok)?;
        self.file.insert(file).write_all(bytes).map_err(self.storage.blame(self.path))
    }

    fn close(&mut self) {
        self.file = None;
    }

    fn clear(&mut self) -> Result<()> {
        self.storage.create(self.path).map(drop)
    }
}
