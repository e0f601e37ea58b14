//! The file system that holds a folder.
#![allow(unsafe_code, reason = "the standard library has no call for these")]

use std::io;
use std::path::Path;

/// How many more bytes this user may write in `folder`, if the system says.
#[cfg(unix)]
pub fn free_space(folder: &Path) -> Option<u64> {
    let path = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()).ok()?;
    let mut facts = std::mem::MaybeUninit::<libc::statvfs>::uninit();
    // SAFETY: the path ends in zero, and a call that succeeds has filled in the result.
    let facts = unsafe { (libc::statvfs(path.as_ptr(), facts.as_mut_ptr()) == 0).then(|| facts.assume_init()) }?;
    // Some network file systems have no size.
    (facts.f_blocks > 0).then(|| u64::try_from(u128::from(facts.f_bavail) * u128::from(facts.f_frsize)).ok())?
}

/// How many more bytes this user may write in `folder`, if the system says.
#[cfg(windows)]
pub fn free_space(folder: &Path) -> Option<u64> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null_mut;
    let (path, mut free) = (Vec::from_iter(folder.as_os_str().encode_wide().chain([0])), 0);
    // SAFETY: the path ends in zero, and the other two results may be null.
    let code = unsafe {
        windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW(
            path.as_ptr(),
            &raw mut free,
            null_mut(),
            null_mut(),
        )
    };
    (code != 0).then_some(free)
}

/// How many more bytes this user may write in `folder`, if the system says.
#[cfg(not(any(unix, windows)))]
pub fn free_space(_: &Path) -> Option<u64> {
    None
}

/// Makes all that has been written on the file system of `folder` last. False if this system has no such call.
#[cfg(target_os = "linux")]
pub fn sync_file_system(folder: &Path) -> io::Result<bool> {
    use std::os::fd::AsRawFd;
    let folder = std::fs::File::open(folder)?;
    // SAFETY: the descriptor is open.
    if unsafe { libc::syncfs(folder.as_raw_fd()) } == 0 { Ok(true) } else { Err(io::Error::last_os_error()) }
}

/// Makes all that has been written on the file system of `folder` last. False if this system has no such call.
#[cfg(not(target_os = "linux"))]
pub fn sync_file_system(_: &Path) -> io::Result<bool> {
    Ok(false)
}
