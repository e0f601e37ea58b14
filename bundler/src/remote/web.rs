//! A site on a web server, which can only be read.

use std::io::{self, Read, Write};
use std::time::Duration;

use baler_loader::internal::http::Client;
use baler_loader::internal::retry::backoff;

use super::error::{self, Fault, RemoteErrorKind};
use super::store::{Fill, Listed, Store, Version};

const TIMEOUT: Duration = Duration::from_secs(20);
const TRIES: u32 = 4;

struct Web {
    client: Client,
    /// With no slash at its end.
    base: String,
    /// Empty, or with its `?`.
    query: String,
}

pub(super) fn is_scheme(scheme: &str) -> bool {
    ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
}

/// `location` is what follows `://`.
pub(super) fn open(scheme: &str, location: &str) -> Result<Box<dyn Store>, Fault> {
    let (path, query) = location.split_at(location.find('?').unwrap_or(location.len()));
    let base = format!("{}://{}", scheme.to_ascii_lowercase(), path.trim_end_matches('/'));
    Ok(Box::new(Web { client: Client::new(TIMEOUT, None).map_err(error::io)?, base, query: query.to_owned() }))
}

impl Web {
    /// The file's body, if it exists. A server that fails or does not answer is asked again.
    fn get(&self, key: &str) -> Result<Option<impl Read>, Fault> {
        let mut tries = 0;
        loop {
            let answer = self.client.fetch(&format!("{}/{key}{}", self.base, self.query), None, &[]);
            let fault = match answer.map(|response| (response.status().as_u16(), response)) {
                Ok((200, response)) => return Ok(Some(response.into_body().into_reader())),
                Ok((404 | 410, _)) => return Ok(None),
                Ok((status @ (408 | 429 | 500..), _)) => (RemoteErrorKind::Unavailable, answered(status)),
                Ok((status, _)) => return Err((RemoteErrorKind::Denied, answered(status))),
                Err(error) => error::io(error),
            };
            tries += 1;
            if tries == TRIES {
                return Err(fault);
            }
            std::thread::sleep(backoff(Duration::from_millis(250), TIMEOUT, tries));
        }
    }
}

fn answered(status: u16) -> Box<dyn std::error::Error + Send + Sync> {
    format!("the server answered {status}").into()
}

impl Store for Web {
    fn read(&self, key: &str, limit: u64, out: &mut dyn Write) -> Result<Option<Version>, Fault> {
        let Some(body) = self.get(key)? else { return Ok(None) };
        error::within(io::copy(&mut body.take(limit.saturating_add(1)), out).map_err(error::io)?, limit)?;
        Ok(Some(Version(String::new())))
    }

    fn exists(&self, key: &str) -> Result<bool, Fault> {
        Ok(self.get(key)?.is_some())
    }

    fn write(&self, _: &str, _: u64, _: Fill<'_>) -> Result<(), Fault> {
        Err(error::read_only())
    }

    fn swap(&self, _: &str, _: Option<&Version>, _: &[u8]) -> Result<bool, Fault> {
        Err(error::read_only())
    }

    fn list(&self, _: &str) -> Result<Vec<Listed>, Fault> {
        Err(error::read_only())
    }

    fn holds_any(&self, _: &str) -> Result<bool, Fault> {
        Err(error::read_only())
    }

    fn delete(&self, _: &str) -> Result<(), Fault> {
        Err(error::read_only())
    }

    fn clear_litter(&self, _: &str) {}
}
