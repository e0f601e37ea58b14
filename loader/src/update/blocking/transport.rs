//! What carries requests to a site.

use std::fs::File;
use std::io::{self, Seek};
use std::path::MAIN_SEPARATOR_STR;

use crate::internal::http::Client;
use crate::update::http::{Request, Response};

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
        let (head, body) = self.fetch(&request.url, request.range_header(), &request.headers)?.into_parts();
        let headers = head.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let response = Response::new(head.status.as_u16(), body.into_reader());
        Ok(headers.fold(response, |response, (name, value)| response.header(name, value)))
    }
}

/// Answers from a site in a folder, whose requests have a path in place of a URL.
pub(super) fn get_file(Request { url, range, .. }: &Request) -> io::Result<Response> {
    let (mut file, start) =
        (File::open(url.replace('/', MAIN_SEPARATOR_STR))?, range.as_ref().map_or(0, |it| it.start));
    file.seek(io::SeekFrom::Start(start))?;
    Ok(Response::new(206, file).header("content-range", format!("bytes {start}-")))
}
