//! A request for a file of a site, and its answer, whatever carries them.

use std::fmt;
use std::io::Read;
use std::ops::Range;

/// A `GET` of a file, or of a part of it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The site's URL, with the file's path added.
    pub url: String,
    /// The bytes that are wanted, unless that is all of them. Answering with the whole file is allowed.
    pub range: Option<Range<u64>>,
    /// Further headers, as names and values. They are for this URL's host alone, and must not follow a redirect away.
    pub headers: Vec<(String, String)>,
}

/// An answer to a [`Request`], after any redirects. Its body must not be decompressed on the way.
pub struct Response<Body = Box<dyn Read>> {
    pub(super) status: u16,
    pub(super) content_range: Option<String>,
    pub(super) retry_after: Option<String>,
    pub(super) body: Body,
}

impl Request {
    /// The value of its `Range` header, if it has one.
    pub fn range_header(&self) -> Option<String> {
        self.range.as_ref().map(|range| format!("bytes={}-{}", range.start, range.end - 1))
    }
}

impl Response {
    /// An answer with an HTTP status, such as 200 for a whole file or 206 for a range.
    pub fn new(status: u16, body: impl Read + 'static) -> Self {
        Self { status, content_range: None, retry_after: None, body: Box::new(body) }
    }
}

impl<Body> Response<Body> {
    /// Adds a header. Only `Content-Range`, which a 206 needs, and `Retry-After` are looked at.
    #[must_use]
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        if name.eq_ignore_ascii_case("content-range") {
            self.content_range = Some(value.into());
        } else if name.eq_ignore_ascii_case("retry-after") {
            self.retry_after = Some(value.into());
        }
        self
    }

    /// Puts another body in the place of its own, and returns that too.
    pub(super) fn swap_body<Other>(self, body: Other) -> (Response<Other>, Body) {
        (
            Response { status: self.status, content_range: self.content_range, retry_after: self.retry_after, body },
            self.body,
        )
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = crate::internal::without_secrets(&self.url);
        f.debug_struct("Request").field("url", &url).field("range", &self.range).finish()
    }
}

impl<Body> fmt::Debug for Response<Body> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").field("status", &self.status).finish_non_exhaustive()
    }
}
