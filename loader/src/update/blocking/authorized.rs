//! Lets a game add its credentials to each request to its site.

use std::io;
use std::sync::Arc;

use super::transport::Transport;
use crate::update::{Request, Response};

/// Why a game is asked for credentials.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Credentials {
    /// A request is about to be made. Those that the game has will do.
    Current,
    /// The host has answered 401 or 403 to them, so the game should get new ones.
    Refused,
}

pub(super) type Authorize = dyn Fn(&mut Request, Credentials) -> io::Result<()> + Send + Sync;

pub(super) struct Authorized {
    pub inner: Arc<dyn Transport>,
    /// The first site's URL, up to and with a slash. A fallback may be someone else's.
    pub site: String,
    pub authorize: Arc<Authorize>,
}

impl Transport for Authorized {
    fn get(&self, request: &Request) -> io::Result<Response> {
        if !request.url.starts_with(&self.site) {
            return self.inner.get(request);
        }
        let send = |credentials| {
            let mut request = request.clone();
            (self.authorize)(&mut request, credentials)?;
            self.inner.get(&request)
        };
        let response = send(Credentials::Current)?;
        if matches!(response.status, 401 | 403) { send(Credentials::Refused) } else { Ok(response) }
    }
}
