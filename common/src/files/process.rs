//! Tells whether the process that left a file behind is gone.

/// In doubt, it is running.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library can ask only after its own children")]
pub fn is_running(process: u32) -> bool {
    // SAFETY: signal 0 is never delivered, and the call touches no memory.
    let is_found = |id: i32| id > 0 && unsafe { libc::kill(id, 0) } == 0;
    i32::try_from(process).is_ok_and(is_found) || std::io::Error::last_os_error().raw_os_error() == Some(libc::EPERM)
}

/// In doubt, it is running.
#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library can ask only after its own children")]
pub fn is_running(process: u32) -> bool {
    use windows_sys::Win32::Foundation::{CloseHandle, ERROR_INVALID_PARAMETER, GetLastError};
    use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION};

    // SAFETY: the calls touch no memory, and the handle is closed only if it was opened.
    unsafe {
        let handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process);
        if handle.is_null() { GetLastError() != ERROR_INVALID_PARAMETER } else { CloseHandle(handle) != 0 }
    }
}

/// In doubt, it is running.
#[cfg(not(any(unix, windows)))]
pub fn is_running(_: u32) -> bool {
    true
}
