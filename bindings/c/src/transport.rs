//! Lets a game in C carry the updater's requests itself.

use std::ffi::{c_char, c_void};
use std::io::{self, Read};
use std::sync::Arc;

use baler_loader::update::{Request, Response, Transport};

use crate::boundary::optional_text;
use crate::game_data::GameData;
use crate::options::{Options, end_of, read_options};
use crate::status::{Failure, Outcome, c_string};

/// A flag for an updater: its options have `transport`.
pub const BALER_TRANSPORT: u32 = 512;

/// A GET of a file, or of a part of it. It lasts until the transport's `get` returns.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct BalerGet {
    /// The site's URL, with the file's path added.
    pub url: *const c_char,
    /// Where the part starts.
    pub offset: u64,
    /// The length of the part, or zero for the whole file. Answering with the whole file is always allowed.
    pub size: u64,
    /// Further headers, each as "Name: value". They must not follow a redirect to another host.
    pub headers: *const *const c_char,
    /// How many headers there are.
    pub header_count: usize,
}

/// The answer to a BalerGet, after any redirects. It starts as zeros. Its strings are copied before the first `read`.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerResponse {
    /// An HTTP status, such as 200 for the whole file, 206 for a part, or 404.
    pub status: u16,
    /// The Content-Range header. Null says that a part starts where it was asked to.
    pub content_range: *const c_char,
    /// The Retry-After header, or null.
    pub retry_after: *const c_char,
    /// What `read` and `close` are given.
    pub body: *mut c_void,
}

/// Carries an updater's requests in place of its HTTP client. The updater retries, and checks all that arrives. The
/// functions are called on several threads at once, and may block.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerTransport {
    /// Zero.
    pub flags: u32,
    /// What each function is given.
    pub data: *mut c_void,
    /// Makes a request and fills in the response. It returns false if no answer came.
    pub get:
        Option<unsafe extern "C" fn(data: *mut c_void, request: *const BalerGet, response: *mut BalerResponse) -> bool>,
    /// Reads up to `size` bytes of a body, and returns how many: 0 at the end, and -1 after a failure.
    pub read:
        Option<unsafe extern "C" fn(data: *mut c_void, body: *mut c_void, buffer: *mut c_void, size: usize) -> i64>,
    /// Ends a response. It is called once for each `get` that returned true. It may be null.
    pub close: Option<unsafe extern "C" fn(data: *mut c_void, body: *mut c_void)>,
    /// Frees `data`. It is called once, after all other calls, even if the updater could not be made. It may be null.
    pub release: Option<unsafe extern "C" fn(data: *mut c_void)>,
}

// SAFETY: it starts with its flags, and holds only numbers and pointers.
unsafe impl Options for BalerTransport {
    const FIRST_SIZE: usize = end_of!(Self, release: *const c_void);
}

pub(crate) struct GameTransport(Arc<GameData<BalerTransport>>);

struct Body {
    transport: Arc<GameData<BalerTransport>>,
    body: *mut c_void,
}

impl GameTransport {
    /// # Safety
    /// `transport` is as the header's contract says.
    pub unsafe fn take(transport: *const BalerTransport) -> Self {
        // SAFETY: the caller's promise.
        let transport = unsafe { read_options(transport) };
        Self(Arc::new(GameData { functions: transport, data: transport.data, release: transport.release }))
    }

    pub fn checked(self) -> Outcome<Self> {
        let BalerTransport { flags, get, read, .. } = self.0.functions;
        Failure::unless_known(flags, 0)?;
        get.and(read).map(|_| self).ok_or_else(|| Failure::argument("a transport needs `get` and `read`"))
    }
}

impl Transport for GameTransport {
    fn get(&self, request: &Request) -> io::Result<Response> {
        let get = self.0.functions.get.ok_or(io::ErrorKind::Unsupported)?;
        let lines: Vec<_> = request.headers.iter().map(|(name, value)| c_string(&format!("{name}: {value}"))).collect();
        let headers: Vec<_> = lines.iter().map(|line| line.as_ptr()).collect();
        let (url, range) = (c_string(&request.url), request.range.clone().unwrap_or_default());
        let asked = BalerGet {
            url: url.as_ptr(),
            offset: range.start,
            size: range.end - range.start,
            headers: headers.as_ptr(),
            header_count: headers.len(),
        };
        let mut answer = BalerResponse::default();
        // SAFETY: the header's contract for the function.
        if !unsafe { get(self.0.data, &asked, &mut answer) } {
            return Err(io::Error::other("the game's transport got no answer"));
        }
        // SAFETY: the header's contract for the strings.
        let header = |value| unsafe { optional_text(value, "header") }.ok().flatten();
        let part = header(answer.content_range).map_or_else(|| format!("bytes {}-", range.start), str::to_owned);
        let body = Body { transport: self.0.clone(), body: answer.body };
        let response = Response::new(answer.status, body).header("content-range", part);
        Ok(header(answer.retry_after).into_iter().fold(response, |response, wait| response.header("retry-after", wait)))
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.transport.functions.read.ok_or(io::ErrorKind::Unsupported)?;
        // SAFETY: the header's contract for the function, which is told the buffer's length.
        let count = unsafe { read(self.transport.data, self.body, buffer.as_mut_ptr().cast(), buffer.len()) };
        let count = usize::try_from(count).ok().filter(|&count| count <= buffer.len());
        count.ok_or_else(|| io::Error::other("the game's transport could not read the answer"))
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Some(close) = self.transport.functions.close {
            // SAFETY: the header's contract for the function.
            unsafe { close(self.transport.data, self.body) };
        }
    }
}
