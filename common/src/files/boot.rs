//! Tells one run of the machine from the next. Writes that were never synced may be lost in between.

use std::time::{Duration, SystemTime};

/// When the machine last started, where the system tells. It moves a little as the clock is corrected.
pub fn boot_time() -> Option<SystemTime> {
    let uptime = uptime()?;
    SystemTime::now().checked_sub(uptime)
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library has no clock that starts at boot")]
fn uptime() -> Option<Duration> {
    // Both count the time that the machine sleeps.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    const CLOCK: libc::clockid_t = libc::CLOCK_BOOTTIME;
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    const CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;

    let mut time = libc::timespec::default();
    // SAFETY: the pointer is to a live local of the type that the call fills.
    let status = unsafe { libc::clock_gettime(CLOCK, &raw mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library has no clock that starts at boot")]
fn uptime() -> Option<Duration> {
    // SAFETY: the call takes nothing and cannot fail.
    Some(Duration::from_millis(unsafe { windows_sys::Win32::System::SystemInformation::GetTickCount64() }))
}

#[cfg(not(any(unix, windows)))]
fn uptime() -> Option<Duration> {
    None
}
