//! The places that serve a site, and how often and in which order they are tried.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use baler_manifest::Cause;

use super::platform::{Network, Scheduler};
use crate::internal::retry::{LONGEST_RETRY_AFTER, backoff, retry_after};
use crate::internal::without_secrets;
use crate::update::Result;
use crate::update::error::{Error, ErrorKind, Reason};
use crate::update::http::{Request, Response};
use crate::update::monitor::{Monitor, is_pause};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(crate) struct Hosts {
    hosts: Vec<Host>,
    retries: u32,
    first_pause: Duration,
    /// The one that answered last.
    preferred: AtomicUsize,
}

pub(super) struct Host {
    /// A URL or a folder, with no slash at its end.
    base: String,
    /// Empty, or with its `?`.
    query: String,
}

/// Bytes of a file.
pub(super) struct Opened<Body> {
    pub body: Body,
    /// Where in the file the body is.
    pub position: u64,
    /// Whether it runs to the end of the file, whatever range was asked for.
    pub is_whole: bool,
}

impl Host {
    fn new(location: &str) -> Self {
        let is_url = location.contains("://");
        let (base, query) = location.split_at(location.find('?').filter(|_| is_url).unwrap_or(location.len()));
        Self { base: base.trim_end_matches('/').to_owned(), query: query.to_owned() }
    }

    /// Opens a file at or before the start of `range`.
    pub async fn open<P: Network + Scheduler>(
        &self,
        platform: &P,
        file: &str,
        range: Option<Range<u64>>,
        monitor: &Monitor,
    ) -> Result<Opened<P::Body>> {
        let start = range.as_ref().map_or(0, |range| range.start);
        let request = Request { url: format!("{}/{file}{}", self.base, self.query), range, headers: Vec::new() };
        let Response { status, content_range, retry_after: wait, body } = platform.get(request, monitor).await?;
        match status {
            200 => Ok(Opened { body, position: 0, is_whole: true }),
            206 if content_range.is_some_and(|given| given.starts_with(&format!("bytes {start}-"))) => {
                Ok(Opened { body, position: start, is_whole: false })
            }
            206 | 416 => {
                Err(Error::in_download(file)(Cause::Damaged("the server did not give the range that was asked for")))
            }
            _ => {
                let retry_after = wait.and_then(|header| retry_after(&header, platform.now()));
                Err(Error::new(file, Reason::Status { status, retry_after }))
            }
        }
    }
}

impl Hosts {
    pub fn new(locations: &[String], retries: u32, first_pause: Duration) -> Self {
        Self { hosts: locations.iter().map(|it| Host::new(it)).collect(), retries, first_pause, preferred: 0.into() }
    }

    /// Has the first host asked first again.
    pub(super) fn forget_preference(&self) {
        self.preferred.store(0, Ordering::Relaxed);
    }

    /// Tries each host in turn, and after a growing pause again those that may do better.
    ///
    /// An `attempt` that fails after getting further than any before sets its flag, and is not counted.
    pub(super) async fn try_each<T>(
        &self,
        scheduler: &impl Scheduler,
        file: &str,
        monitor: &Monitor,
        mut attempt: impl AsyncFnMut(&Host, &mut bool) -> Result<T>,
    ) -> Result<T> {
        let mut order: Vec<usize> = (0..self.hosts.len()).collect();
        order.rotate_left(self.preferred.load(Ordering::Relaxed));
        // Wrong bytes may have come from an earlier try, so a host that ends in them has a second chance.
        let mut chances = vec![2_u8; order.len()];
        let (mut round, mut reported): (u32, Option<Error>) = (0, None);
        loop {
            let (mut got_further, mut asked_wait) = (false, Duration::ZERO);
            for &index in &order {
                monitor.check_cancelled()?;
                let host = &self.hosts[index];
                let error = match attempt(host, &mut got_further).await {
                    Ok(result) => {
                        self.preferred.store(index, Ordering::Relaxed);
                        return Ok(result);
                    }
                    Err(error) if is_pause(&error) => {
                        got_further = true;
                        break;
                    }
                    Err(error) => error,
                };
                let wait = if let Reason::Status { retry_after: Some(wait), .. } = *error.reason() {
                    wait
                } else {
                    Duration::ZERO
                };
                match error.kind() {
                    ErrorKind::Io | ErrorKind::DiskFull | ErrorKind::Cancelled => return Err(error),
                    ErrorKind::Unreachable if wait <= LONGEST_RETRY_AFTER => asked_wait = asked_wait.max(wait),
                    ErrorKind::Damaged => {
                        got_further |= chances[index] == 2;
                        chances[index] -= 1;
                    }
                    _ => chances[index] = 0,
                }
                // What a host did wrong says more than that another was down.
                if reported.as_ref().is_none_or(|it| matches!(it.kind(), ErrorKind::Unreachable | ErrorKind::NotFound))
                {
                    reported = Some(error.at(without_secrets(&format!("{}/{file}", host.base))));
                }
            }
            order.retain(|&index| chances[index] > 0);
            round = if got_further { 0 } else { round + 1 };
            if let Some(error) = reported.take_if(|_| order.is_empty() || round > self.retries) {
                return Err(error);
            }
            let mut pause = Duration::ZERO;
            if round > 0 {
                monitor.set_retrying();
                pause = backoff(self.first_pause, LONGEST_PAUSE, round);
            }
            scheduler.sleep(pause.max(asked_wait), monitor).await?;
        }
    }
}
