//! What carries requests to a site.

use std::fs::File;
use std::io::{self, Seek};
use std::path::MAIN_SEPARATOR_STR;

use ureq::http::{self, Uri};

use crate::internal::http::Client;
use crate::update::http::{Request, Response};

const MOST_REDIRECTS: usize = 10;

/// Carries the updater's requests, in place of its own HTTP client: a console's network library, say, or a store's SDK.
///
/// It need not retry, check or time anything but its own connection. Calls come from several threads at once.
///
/// ```
/// use baler_loader::update::{Request, Response, Transport};
///
/// /// Serves `disc://site/FILE` from a folder.
/// struct Disc;
///
/// impl Transport for Disc {
///     fn get(&self, request: &Request) -> std::io::Result<Response> {
///         Ok(match std::fs::File::open(request.url.replace("disc://", "/media/game/")) {
///             Ok(file) => Response::new(200, file),
///             Err(_) => Response::new(404, std::io::empty()),
///         })
///     }
/// }
/// ```
pub trait Transport: Send + Sync + 'static {
    /// Makes the request. An error means that no answer came, and it is tried again later.
    fn get(&self, request: &Request) -> io::Result<Response>;
}

impl Transport for Client {
    fn get(&self, request: &Request) -> io::Result<Response> {
        // Redirects are followed here, since each address may need another proxy.
        let mut url = request.url.clone();
        let mut first: Option<Uri> = None;
        for _ in 0..=MOST_REDIRECTS {
            let uri: Uri = url.replace(' ', "%20").parse().map_err(io::Error::other)?;
            let call = request
                .range_header()
                .into_iter()
                .fold(http::Request::get(&uri), |it, range| it.header("range", range));
            let first = first.get_or_insert_with(|| uri.clone());
            let is_same_host = (first.scheme(), first.authority()) == (uri.scheme(), uri.authority());
            let own = request.headers.iter().filter(|_| is_same_host);
            let call = own.fold(call, |it, (name, value)| it.header(name, value));
            let (head, body) =
                self.send(call.body(()).map_err(io::Error::other)?).map_err(ureq::Error::into_io)?.into_parts();
            let headers =
                || head.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
            match headers().find(|header| header.0 == "location").filter(|_| head.status.is_redirection()) {
                Some((_, location)) => url = resolve(&uri, location),
                None => {
                    let response = Response::new(head.status.as_u16(), body.into_reader());
                    return Ok(headers().fold(response, |response, (name, value)| response.header(name, value)));
                }
            }
        }
        Err(io::Error::other("it redirects in a loop"))
    }
}

/// Answers from a site in a folder, whose requests have a path in place of a URL.
pub(super) fn get_file(Request { url, range, .. }: &Request) -> io::Result<Response> {
    let (mut file, start) =
        (File::open(url.replace('/', MAIN_SEPARATOR_STR))?, range.as_ref().map_or(0, |it| it.start));
    file.seek(io::SeekFrom::Start(start))?;
    Ok(Response::new(206, file).header("content-range", format!("bytes {start}-")))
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
