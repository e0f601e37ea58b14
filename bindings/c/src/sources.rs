//! Lets a game in C supply a build's files from storage of its own.

use std::ffi::{c_char, c_void};
use std::io;
use std::ops::Range;
use std::sync::Arc;

use baler_loader::{Build, Bytes, ContentKey, SingleFileSource, Source, SourceFile};

use crate::boundary::{give, optional_text};
use crate::game_data::{GameData, GamePointer};
use crate::loaders::open;
use crate::mounts::mount;
use crate::options::{Options, end_of, read_options};
use crate::status::{BalerStatus, Failure, Outcome, c_string};
use crate::{BalerLoader, BalerMount, BalerOptions};

/// Gives the files of a build. Its functions are called on several threads at once, also for one file, and may block.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerSource {
    /// Zero.
    pub flags: u32,
    /// What each function is given.
    pub data: *mut c_void,
    /// Opens a file by its path in the output folder, such as "current.baler", and sets `file` and `size`. It returns
    /// BALER_OK, BALER_NOT_FOUND or BALER_IO. The file's bytes must not change while it is open.
    pub open: Option<
        unsafe extern "C" fn(data: *mut c_void, path: *const c_char, file: *mut *mut c_void, size: *mut u64) -> i32,
    >,
    /// Reads exactly `size` bytes from `offset`, and returns whether it could.
    pub read: Option<
        unsafe extern "C" fn(
            data: *mut c_void,
            file: *mut c_void,
            offset: u64,
            buffer: *mut c_void,
            size: usize,
        ) -> bool,
    >,
    /// Closes a file. It may be null.
    pub close: Option<unsafe extern "C" fn(data: *mut c_void, file: *mut c_void)>,
    /// Frees `data`. It is called once, after all other calls, even if the build could not be opened. It may be null.
    pub release: Option<unsafe extern "C" fn(data: *mut c_void)>,
}

// SAFETY: it starts with its flags, and holds only numbers and pointers.
unsafe impl Options for BalerSource {
    const FIRST_SIZE: usize = end_of!(Self, release: *const c_void);
}

#[derive(Clone)]
struct GameSource(Arc<GameData<BalerSource>>);

struct OpenFile {
    source: GameSource,
    file: GamePointer,
}

impl GameSource {
    /// # Safety
    /// `source` is as the header's contract says.
    unsafe fn take(source: *const BalerSource) -> Self {
        // SAFETY: the caller's promise.
        let source = unsafe { read_options(source) };
        Self(Arc::new(GameData { functions: source, data: source.data, release: source.release }))
    }

    fn build(self, single_file: Option<&str>, keys: &[ContentKey]) -> Outcome<Build> {
        let BalerSource { flags, open, read, .. } = self.0.functions;
        Failure::unless_known(flags, 0)?;
        if open.is_none() || read.is_none() {
            return Err(Failure::argument("a source needs `open` and `read`"));
        }
        let Some(name) = single_file else { return Ok(Build::from_source_with_keys(self, keys)?) };
        let file = self.open(name).map_err(|error| io::Error::other(format!("`{name}`: {error}")))?;
        Ok(Build::from_source_with_keys(SingleFileSource::new(name, file)?, keys)?)
    }
}

impl Source for GameSource {
    fn open(&self, path: &str) -> io::Result<SourceFile> {
        let open = self.0.functions.open.ok_or(io::ErrorKind::Unsupported)?;
        let (mut file, mut size) = (std::ptr::null_mut(), 0);
        // SAFETY: the header's contract for the function.
        let status = unsafe { open(self.0.data, c_string(path).as_ptr(), &mut file, &mut size) };
        if status == BalerStatus::BalerNotFound as i32 {
            return Err(io::ErrorKind::NotFound.into());
        } else if status != BalerStatus::BalerOk as i32 {
            return Err(io::Error::other("the game's source could not open it"));
        }
        let file = OpenFile { source: self.clone(), file: GamePointer(file) };
        Ok(SourceFile::from_reader(size, move |range| file.read(range)))
    }
}

impl OpenFile {
    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let source = &self.source.0;
        let read = source.functions.read.ok_or(io::ErrorKind::Unsupported)?;
        let size = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
        let mut bytes = Vec::<u8>::new();
        bytes.try_reserve_exact(size)?;
        bytes.resize(size, 0);
        // SAFETY: the header's contract for the function, and the buffer has `size` bytes.
        let is_read = unsafe { read(source.data, self.file.0, range.start, bytes.as_mut_ptr().cast(), size) };
        is_read.then(|| bytes.into()).ok_or_else(|| io::Error::other("the game's source could not read it"))
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        if let Some(close) = self.source.0.functions.close {
            // SAFETY: the header's contract for the function.
            unsafe { close(self.source.0.data, self.file.0) };
        }
    }
}

/// Opens the build that `source` gives. `single_file` is the path to ask it for if that is a single-file build, and null
/// for an output folder. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_open_source(
    source: *const BalerSource,
    single_file: *const c_char,
    options: *const BalerOptions,
    out: *mut BalerLoader,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        let source = GameSource::take(source);
        give(out, || open(options, |keys| source.build(optional_text(single_file, "single_file")?, keys)))
    }
}

/// As baler_mount, for the build that `source` gives. `single_file` is as for baler_open_source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_mount_source(
    loader: BalerLoader,
    source: *const BalerSource,
    single_file: *const c_char,
    priority: i32,
    out: *mut BalerMount,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        let source = GameSource::take(source);
        give(out, || mount(loader, priority, |keys| source.build(optional_text(single_file, "single_file")?, keys)))
    }
}
