//! Reading one asset in parts.

use std::ffi::{c_char, c_void};
use std::io::{BufRead, Seek, SeekFrom};
use std::sync::Mutex;

use baler_loader::Stream;

use crate::BalerLoader;
use crate::boundary::{call, check_extent, give, text};
use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::{Id, lock, names_a};

/// One asset of any size, with at most 512 KiB of it in memory. Release it with baler_stream_close.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerStream {
    /// Opaque. Zero is null.
    pub id: u64,
}
names_a!(BalerStream, Mutex<Stream>, "stream");

/// Seek from the start. The three have the values of SEEK_SET, SEEK_CUR and SEEK_END.
pub const BALER_SEEK_SET: i32 = 0;
/// Seek from the current position.
pub const BALER_SEEK_CUR: i32 = 1;
/// Seek from the end.
pub const BALER_SEEK_END: i32 = 2;

/// Copies through a pointer, since C's buffer may be uninitialised. A failure leaves the position where it was.
///
/// # Safety
/// `buffer` is valid for writes of `size` bytes.
unsafe fn read(stream: &mut Stream, buffer: *mut u8, size: usize) -> Outcome<usize> {
    let (start, mut count) = (stream.stream_position()?, 0);
    while count < size {
        let piece = match stream.fill_buf() {
            Ok([]) => break,
            Ok(piece) => &piece[..piece.len().min(size - count)],
            Err(error) => {
                stream.seek(SeekFrom::Start(start))?;
                return Err(error.into());
            }
        };
        let length = piece.len();
        // SAFETY: the caller's promise, and `count + length <= size`.
        unsafe { buffer.add(count).copy_from_nonoverlapping(piece.as_ptr(), length) };
        stream.consume(length);
        count += length;
    }
    Ok(count)
}

/// Opens an asset for reading in parts, without its dependencies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_stream_open(
    loader: BalerLoader,
    name: *const c_char,
    out: *mut BalerStream,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(BalerStream::new(Mutex::new(loader.get()?.loader.stream(text(name, "name")?)?)))) }
}

/// Reads `size` bytes, or fewer at the end, and gives how many. A failure leaves the position where it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_stream_read(
    stream: BalerStream,
    buffer: *mut c_void,
    size: usize,
    out: *mut usize,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || {
            check_extent(buffer.cast_const().cast::<u8>(), size, "buffer")?;
            read(&mut lock(&*stream.get()?), buffer.cast(), size)
        })
    }
}

/// Moves to `position` bytes from the start. A read past the end gives no bytes.
#[unsafe(no_mangle)]
pub extern "C" fn baler_stream_seek(stream: BalerStream, position: u64) -> BalerStatus {
    call(|| Ok(lock(&*stream.get()?).seek(SeekFrom::Start(position)).map(drop)?))
}

/// Moves by `offset` bytes from the place that `whence` names, and gives the new position. A position before the start
/// gives BALER_BAD_ARGUMENT, and the stream stays where it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_stream_seek_from(
    stream: BalerStream,
    offset: i64,
    whence: i32,
    out: *mut u64,
) -> BalerStatus {
    let seek = || {
        let stream = stream.get()?;
        let mut stream = lock(&stream);
        let from = match whence {
            BALER_SEEK_SET => 0,
            BALER_SEEK_CUR => stream.stream_position()?,
            BALER_SEEK_END => stream.size(),
            _ => return Err(Failure::argument(format_args!("`whence` cannot be {whence}"))),
        };
        // File interfaces give positions as signed numbers.
        let position = from.checked_add_signed(offset).filter(|&position| i64::try_from(position).is_ok());
        let position =
            position.ok_or_else(|| Failure::argument(format_args!("cannot seek by {offset} from {from}")))?;
        Ok(stream.seek(SeekFrom::Start(position))?)
    };
    // SAFETY: the header's contract.
    unsafe { give(out, seek) }
}

/// Its position, in bytes from the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_stream_tell(stream: BalerStream, out: *mut u64) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(lock(&*stream.get()?).stream_position()?)) }
}

/// The asset's length in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_stream_size(stream: BalerStream, out: *mut u64) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(lock(&*stream.get()?).size())) }
}

/// Closes it.
#[unsafe(no_mangle)]
pub extern "C" fn baler_stream_close(stream: BalerStream) -> BalerStatus {
    call(|| stream.remove().map(drop))
}
