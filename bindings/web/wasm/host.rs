//! The worker's files and network, for one mount.

use std::io;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use baler_loader::Bytes;
use baler_loader::update::hosted::{Host, Reply};
use baler_loader::update::{Monitor, Request};

use crate::boundary::{call, later, running_task};

/// It has the mount's number.
pub(crate) struct Worker(pub String);

/// The number of the request, its status, and its `Retry-After`.
pub(crate) struct Answer(Vec<String>);

impl Worker {
    fn text(&self, operation: &str, path: &str) -> Option<String> {
        String::from_utf8(call(&[operation, &self.0, path], &[]).ok()?).ok()
    }

    /// Starts a `GET` of `url`, or of a range such as `bytes=0-9`.
    pub async fn fetch(&self, url: &str, range: &str) -> io::Result<Answer> {
        let head = later(&["fetch", &self.0, url, range]).await.map_err(io::Error::other)?;
        Ok(Answer(String::from_utf8_lossy(&head).split('\0').map(str::to_owned).collect()))
    }
}

/// A monitor that tells the worker how far the running task is.
pub(crate) fn monitor() -> Monitor {
    let task = running_task().to_string();
    Monitor::with_listener(move |it| _ = call(&["progress", &task, &it.done.to_string(), &it.total.to_string()], &[]))
}

impl Host for Worker {
    type Reply = Answer;

    fn size(&self, path: &str) -> Option<u64> {
        self.text("size", path)?.parse().ok()
    }

    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes> {
        let bytes = call(&["read", &self.0, path, &range.start.to_string(), &range.end.to_string()], &[]);
        let bytes = bytes.map_err(io::Error::other)?;
        if bytes.len() as u64 == range.end - range.start {
            Ok(bytes.into())
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }

    fn append(&self, path: &str, bytes: &[u8]) {
        _ = call(&["append", &self.0, path], bytes);
    }

    fn rename(&self, from: &str, to: &str) {
        _ = call(&["rename", &self.0, from, to], &[]);
    }

    fn remove(&self, path: &str) {
        self.text("remove", path);
    }

    fn list(&self, prefix: &str) -> Vec<String> {
        self.text("list", prefix).unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    async fn ready_all(&self) {
        _ = later(&["ready", &self.0]).await;
    }

    async fn get(&self, request: &Request) -> io::Result<Answer> {
        self.fetch(&request.url, &request.range_header().unwrap_or_default()).await
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.text("now", "").and_then(|it| it.parse().ok()).unwrap_or(0))
    }

    async fn sleep(&self, time: Duration) {
        _ = later(&["sleep", &(time.as_millis() as u64).to_string()]).await;
    }
}

impl Reply for Answer {
    fn status(&self) -> u16 {
        self.0[1].parse().unwrap_or(0)
    }

    fn retry_after(&self) -> &str {
        &self.0[2]
    }

    async fn next(&mut self) -> io::Result<Bytes> {
        later(&["next", &self.0[0]]).await.map(Bytes::from).map_err(io::Error::other)
    }
}

impl Drop for Answer {
    fn drop(&mut self) {
        _ = call(&["hang-up", &self.0[0]], &[]);
    }
}
