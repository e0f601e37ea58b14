//! Reads a caller's arguments, writes its results, and stops panics.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::log::log;
use crate::status::{BalerStatus, Failure, Outcome};

/// Runs a function's body, so that no error or panic goes further than a status.
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> BalerStatus {
    caught(body).map_or_else(|failure| failure.report(log), |()| BalerStatus::BalerOk)
}

fn caught<T>(body: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new(
            BalerStatus::BalerInternal,
            format_args!("Baler panicked: {}", message.unwrap_or("no message")),
        ))
    })
}

/// Like [`call`], for a body with a result. `out` is checked first, so that no result is made only to be lost.
///
/// # Safety
/// `out` is null or valid for a write.
pub(crate) unsafe fn give<T: Default>(out: *mut T, body: impl FnOnce() -> Outcome<T>) -> BalerStatus {
    call(|| {
        if out.is_null() {
            return Err(Failure::argument("the pointer for the result is null"));
        }
        // SAFETY: the caller's promise. A write reads nothing, so the place may be uninitialised.
        let write = |value: T| unsafe { out.write(value) };
        write(T::default());
        body().map(write)
    })
}

/// # Safety
/// `pointer` is null, or leads to a string that ends in a zero byte and lasts for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Outcome<&'a str> {
    if pointer.is_null() {
        return Err(Failure::argument(format_args!("`{what}` is null")));
    }
    // SAFETY: the caller's promise.
    let string = unsafe { CStr::from_ptr(pointer) };
    string.to_str().map_err(|_| Failure::argument(format_args!("`{what}` is not UTF-8: {string:?}")))
}

/// # Safety
/// As for [`text`].
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, what: &str) -> Outcome<Option<&'a str>> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { text(pointer, what) }).transpose()
}

/// # Safety
/// `pointer` is null, or leads to `count` values that last for `'a`.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, what: &str) -> Outcome<&'a [T]> {
    check_extent(pointer, count, what)?;
    // SAFETY: the caller's promise, and the check above.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } })
}

/// # Safety
/// As for [`items`], with each item as for [`text`].
pub(crate) unsafe fn texts<'a>(pointer: *const *const c_char, count: usize, what: &str) -> Outcome<Vec<&'a str>> {
    // SAFETY: the caller's promise.
    unsafe { items(pointer, count, what)?.iter().map(|&item| text(item, what)).collect() }
}

/// Null is fine for nothing at all. A count past all memory is most likely a negative number.
pub(crate) fn check_extent<T>(pointer: *const T, count: usize, what: &str) -> Outcome {
    match count {
        0 => Ok(()),
        _ if pointer.is_null() => Err(Failure::argument(format_args!("`{what}` is null"))),
        _ if std::alloc::Layout::array::<T>(count).is_err() => {
            Err(Failure::argument(format_args!("`{what}` cannot hold {count} items")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn duration(seconds: f64, what: &str) -> Outcome<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| Failure::argument(format_args!("`{what}` cannot be {seconds}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    // No public function is known to panic, so none can show this.
    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(call(|| panic!("out of {}", "cheese".to_owned())), BalerStatus::BalerInternal);
        // SAFETY: the message is a string, which lasts until the next failure.
        assert_eq!(unsafe { CStr::from_ptr(crate::baler_last_error()) }, c"Baler panicked: out of cheese");
    }
}
