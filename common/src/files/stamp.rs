//! Tells from its metadata that a file has not changed.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const SECOND: u64 = 1_000_000_000;

/// A file's size, times and identity. Times are nanoseconds since 1970.
///
/// A program can set a file's date back, but not its change time, so an edit that keeps size and date is still seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    modified: u64,
    /// 0 where the file system keeps no change time.
    changed: u64,
    file_id: u64,
}

impl Stamp {
    /// The stamp of the file at `path`, whose `metadata` a listing has given. The file's content is not opened.
    pub fn of_path(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        Ok(Self::new(metadata, system::of_path(path, metadata)?))
    }

    /// The stamp of an open file.
    pub fn of_file(file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self::new(&metadata, system::of_file(file, &metadata)))
    }

    fn new(metadata: &Metadata, (changed, file_id): (u64, u64)) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().map_or(0, nanoseconds), changed, file_id }
    }

    /// The file's length.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Tells the file from another that takes its name, as far as the file system can.
    pub fn file_id(&self) -> u64 {
        self.file_id
    }

    /// Whether any edit after `taken` is sure to give another stamp. Within one tick of the clock, it might not.
    pub fn is_settled(&self, taken: SystemTime) -> bool {
        let tick = if self.changed.is_multiple_of(SECOND) { Duration::from_secs(2) } else { Duration::from_millis(20) };
        self.changed != 0 && self.changed < nanoseconds(taken - tick)
    }

    /// A form to store and to compare.
    pub fn to_numbers(self) -> [u64; 4] {
        [self.size, self.modified, self.changed, self.file_id]
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// Each function gives a file's change time and its id.
#[cfg(unix)]
mod system {
    use std::os::unix::fs::MetadataExt;

    use super::{File, Metadata, Path, SECOND, io};

    pub fn of_path(_: &Path, metadata: &Metadata) -> io::Result<(u64, u64)> {
        Ok(of(metadata))
    }

    pub fn of_file(_: &File, metadata: &Metadata) -> (u64, u64) {
        of(metadata)
    }

    fn of(metadata: &Metadata) -> (u64, u64) {
        let seconds = (metadata.ctime() as u64).wrapping_mul(SECOND);
        (seconds.wrapping_add(metadata.ctime_nsec() as u64), metadata.ino())
    }
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library does not give these two on Windows yet")]
mod system {
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem::{
        BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo,
        GetFileInformationByHandle, GetFileInformationByHandleEx,
    };

    use super::{File, Metadata, Path, io};

    /// 1970, in the 100 ns steps since 1601 that Windows counts.
    const UNIX_EPOCH: u64 = 116_444_736_000_000_000;

    pub fn of_path(path: &Path, metadata: &Metadata) -> io::Result<(u64, u64)> {
        // A handle for attributes alone does not set a virus scanner off. The flag admits folders.
        let file =
            File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path);
        Ok(of_file(&file?, metadata))
    }

    /// What a file system cannot tell stays 0.
    pub fn of_file(file: &File, _: &Metadata) -> (u64, u64) {
        let (mut times, mut identity) = (FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
        let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
        // SAFETY: the handle is open, and each pointer is to a live local of the type and size that its call fills.
        unsafe {
            GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size);
            GetFileInformationByHandle(handle, &raw mut identity);
        }
        let changed = (times.ChangeTime as u64).saturating_sub(UNIX_EPOCH).wrapping_mul(100);
        (changed, u64::from(identity.nFileIndexHigh) << 32 | u64::from(identity.nFileIndexLow))
    }
}

#[cfg(not(any(unix, windows)))]
mod system {
    use super::{File, Metadata, Path, io};

    pub fn of_path(_: &Path, _: &Metadata) -> io::Result<(u64, u64)> {
        Ok((0, 0))
    }

    pub fn of_file(_: &File, _: &Metadata) -> (u64, u64) {
        (0, 0)
    }
}
