//! Lets a game in C add its credentials to the updater's requests.

use std::ffi::{c_char, c_void};
use std::io;

use baler_loader::update::{Credentials, Request};

use crate::boundary::optional_text;
use crate::status::c_string;

/// A flag for an updater: its options have `authorize` and `authorize_data`.
pub const BALER_AUTHORIZE: u32 = 64;

/// Gives the credentials for a request, as lines: `Name: value` adds a header, and a URL replaces the request's. Null
/// fails the request. `was_refused` says that the host has answered 401 or 403, so a token should be renewed.
/// It is called on several threads at once. The text is copied before that thread calls it again.
pub type BalerAuthorize =
    Option<unsafe extern "C" fn(data: *mut c_void, url: *const c_char, was_refused: bool) -> *const c_char>;

pub(crate) struct Callback(pub BalerAuthorize, pub *mut c_void);

// SAFETY: the header says that the function is called, with its data, on any thread.
unsafe impl Send for Callback {}
// SAFETY: the same, and on several at once.
unsafe impl Sync for Callback {}

impl Callback {
    pub fn authorize(&self, request: &mut Request, credentials: Credentials) -> io::Result<()> {
        let (Some(function), url) = (self.0, c_string(&request.url)) else { return Ok(()) };
        // SAFETY: the header's contract for the function, and for the string that it returns.
        let text = unsafe { optional_text(function(self.1, url.as_ptr(), credentials == Credentials::Refused), "") };
        let text = text.ok().flatten().ok_or_else(|| io::Error::other("the game gave no credentials"))?;
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.split_once(':') {
                Some((_, rest)) if rest.starts_with("//") => request.url = line.to_owned(),
                Some((name, value)) => request.headers.push((name.to_owned(), value.trim().to_owned())),
                None => return Err(io::Error::other("a line of the game's credentials is neither a header nor a URL")),
            }
        }
        Ok(())
    }
}
