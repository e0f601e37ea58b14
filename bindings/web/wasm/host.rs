//! The worker's files and network, for one mount.

use std::io;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use baler_loader::Bytes;
use baler_loader::update::hosted::{Host, Reply};
use baler_loader::update::{Monitor, Request};

use crate::boundary::{Lent, Message, call, later};

pub(crate) struct Worker {
    pub mount: usize,
}

/// A response whose body is still arriving.
pub(crate) struct Download {
    number: usize,
    status: u16,
    retry_after: String,
}

/// A monitor that tells the worker how far the running task is.
pub(crate) fn monitor() -> Monitor {
    Monitor::with_listener(|it| _ = call("progress", &[("done", &it.done), ("total", &it.total)]))
}

impl Worker {
    fn on_file(&self, operation: &str, path: &str) -> io::Result<Message> {
        call(operation, &[("mount", &self.mount), ("path", &path)])
    }
}

impl Host for Worker {
    type Reply = Download;

    fn size(&self, path: &str) -> Option<u64> {
        Some(self.on_file("size", path).ok()?.number("size") as u64)
    }

    fn read(&self, path: &str, Range { start, end }: Range<u64>) -> io::Result<Bytes> {
        let result = call("read", &[("mount", &self.mount), ("path", &path), ("start", &start), ("end", &end)])?;
        let bytes = result.bytes("bytes");
        if bytes.len() as u64 == end - start { Ok(bytes.into()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn append(&self, path: &str, bytes: &[u8]) {
        _ = call("append", &[("mount", &self.mount), ("path", &path), ("bytes", &Lent(bytes))]);
    }

    fn rename(&self, from: &str, to: &str) {
        _ = call("rename", &[("mount", &self.mount), ("path", &from), ("to", &to)]);
    }

    fn remove(&self, path: &str) {
        _ = self.on_file("remove", path);
    }

    fn list(&self, prefix: &str) -> Vec<String> {
        self.on_file("list", prefix).map(|result| result.texts("paths")).unwrap_or_default()
    }

    async fn ready_all(&self) {
        let ready = later("ready", &[("mount", &self.mount)]);
        _ = ready.await;
    }

    fn draw_number(&self) -> Option<u64> {
        Some(u64::from_le_bytes(*call("draw", &[("mount", &self.mount)]).ok()?.bytes("bytes").first_chunk()?))
    }

    async fn get(&self, request: &Request) -> io::Result<Download> {
        let head = later("fetch", &[("mount", &self.mount), ("url", &request.url), ("range", &request.range_header())]);
        let head = head.await?;
        let (number, status) = (head.number("download") as usize, head.number("status") as u16);
        Ok(Download { number, status, retry_after: head.text("retryAfter") })
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(call("now", &[]).map_or(0, |now| now.number("seconds") as u64))
    }

    async fn sleep(&self, time: Duration) {
        let slept = later("sleep", &[("milliseconds", &(time.as_millis() as u64))]);
        _ = slept.await;
    }
}

impl Reply for Download {
    fn status(&self) -> u16 {
        self.status
    }

    fn retry_after(&self) -> &str {
        &self.retry_after
    }

    async fn next(&mut self) -> io::Result<Bytes> {
        let piece = later("next", &[("download", &self.number)]);
        Ok(piece.await?.bytes("bytes").into())
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        _ = call("hangUp", &[("download", &self.number)]);
    }
}
