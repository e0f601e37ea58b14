//! Follows redirects one by one, since each address may need another proxy.

use std::io;

use ureq::Body;
use ureq::http::{Request, Response, Uri};

use super::Client;

const MOST_REDIRECTS: usize = 10;

impl Client {
    /// A `GET`, perhaps with a `Range` header. The other `headers` are sent to the first host alone.
    pub fn fetch(&self, url: &str, range: Option<String>, headers: &[(String, String)]) -> io::Result<Response<Body>> {
        let (mut url, mut first) = (url.to_owned(), None::<Uri>);
        for _ in 0..=MOST_REDIRECTS {
            let uri: Uri = url.replace(' ', "%20").parse().map_err(io::Error::other)?;
            let call = range.iter().fold(Request::get(&uri), |it, range| it.header("range", range));
            let first = first.get_or_insert_with(|| uri.clone());
            let is_same_host = (first.scheme(), first.authority()) == (uri.scheme(), uri.authority());
            let call = headers.iter().filter(|_| is_same_host).fold(call, |it, (name, value)| it.header(name, value));
            let response = self.send(call.body(()).map_err(io::Error::other)?).map_err(ureq::Error::into_io)?;
            let location = response.headers().get("location").and_then(|location| location.to_str().ok());
            match location.filter(|_| response.status().is_redirection()) {
                Some(location) => url = resolve(&uri, location),
                None => return Ok(response),
            }
        }
        Err(io::Error::other("it redirects in a loop"))
    }
}

/// Where `location` leads from `base`.
fn resolve(base: &Uri, location: &str) -> String {
    let (scheme, authority) = (base.scheme_str().unwrap_or_default(), base.authority().map_or("", |it| it.as_str()));
    let location = location.split('#').next().unwrap_or_default();
    match location.as_bytes() {
        _ if location.split(['/', '?']).next().is_some_and(|start| start.ends_with(':')) => location.to_owned(),
        [b'/', b'/', ..] => format!("{scheme}:{location}"),
        [b'/', ..] => format!("{scheme}://{authority}{location}"),
        [b'?', ..] => format!("{scheme}://{authority}{}{location}", base.path()),
        _ => {
            let mut folders: Vec<&str> = base.path().split('/').collect();
            let mut rest = location.trim_start_matches("./");
            folders.pop();
            while let Some(after) = rest.strip_prefix("../") {
                folders.truncate(folders.len().saturating_sub(1).max(1));
                rest = after;
            }
            format!("{scheme}://{authority}{}/{rest}", folders.join("/"))
        }
    }
}
