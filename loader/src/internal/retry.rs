//! How long to wait before asking a server again.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

/// A server that asks for a longer wait than this counts as down.
pub const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);

/// The pause before retry number `round`, from 1. It doubles each round, up to `longest`, and half of it is left to
/// chance, so that clients do not all come back at once.
pub fn backoff(first: Duration, longest: Duration, round: u32) -> Duration {
    let pause = first.saturating_mul(1 << round.saturating_sub(1).min(16)).min(longest);
    pause / 1024 * (512 + (RandomState::new().hash_one(round) % 512) as u32)
}

/// Reads a `Retry-After` header, which has a number of seconds or a date.
pub fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    match header.trim().parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        // A browser's worker has turned a date into seconds.
        Err(_) if cfg!(target_family = "wasm") => None,
        Err(_) => Some(httpdate::parse_http_date(header.trim()).ok()?.duration_since(now).unwrap_or_default()),
    }
}
