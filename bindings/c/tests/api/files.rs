//! The calls that file code expects.

use std::ffi::{CStr, c_char, c_void};
use std::fs;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use baler_c::BalerStatus::*;
use baler_c::*;
use baler_loader::testing::TestBuild;

use crate::{c_path, game, get, last_error, names, open, read, status, string, written};

#[test]
fn a_stream_seeks_from_each_place() {
    let (_folder, loader) = open(&game(), BalerOptions::default());
    let stream = get!(baler_stream_open(loader, c"art/wall.png".as_ptr()));
    assert_eq!(get!(baler_stream_seek_from(stream, -1, BALER_SEEK_END)), 4);
    assert_eq!(get!(baler_stream_seek_from(stream, -3, BALER_SEEK_CUR)), 1);
    for (offset, whence) in [(-2, BALER_SEEK_CUR), (-1, BALER_SEEK_SET), (i64::MAX, BALER_SEEK_END), (0, 3)] {
        assert_eq!(status!(baler_stream_seek_from(stream, offset, whence)), BalerBadArgument);
    }
    assert_eq!(get!(baler_stream_tell(stream)), 1);
    assert_eq!(get!(baler_stream_seek_from(stream, 9, BALER_SEEK_SET)), 9);
}

#[test]
fn loose_files_are_opened_mounted_listed_and_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let (path, floor) = (c_path(folder.path()), folder.path().join("art/floor.png"));
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(&floor, "sand").unwrap();
    assert_eq!(read(get!(baler_open_loose(path.as_ptr(), null())), c"art/floor.png"), "sand");

    let (_build, loader) = open(&game(), BalerOptions::default());
    get!(baler_mount_loose(loader, path.as_ptr(), 1));
    assert_eq!(names(get!(baler_children(loader, c"".as_ptr()))), ["art", "one.map", "two.map"]);
    assert_eq!(names(get!(baler_children(loader, c"ART/".as_ptr()))), ["floor.png", "wall.png"]);
    let is_folder = [c"", c"art", c"ar", c"one.map"].map(|name| get!(baler_is_folder(loader, name.as_ptr())));
    assert_eq!(is_folder, [true, true, false, false]);
    fs::write(&floor, "gravel").unwrap();
    assert_eq!(names(get!(baler_reload(loader))), ["art/floor.png"]);
    assert_eq!(read(loader, c"art/../art//floor.png"), "gravel");
}

#[test]
fn the_log_hears_of_failures_but_not_of_its_own() {
    static HEARD: Mutex<Vec<(BalerStatus, BalerStatus)>> = Mutex::new(Vec::new());
    unsafe extern "C" fn log(_: *mut c_void, status: BalerStatus, message: *const c_char) {
        // Other tests fail calls meanwhile.
        if string(message).contains("unheard.of") {
            let own = unsafe { baler_set_log(None, null_mut()) };
            HEARD.lock().unwrap().push((status, own));
        }
    }
    let (_folder, loader) = open(&game(), BalerOptions::default());
    for function in [Some(log as _), None] {
        assert_eq!(unsafe { baler_set_log(function, null_mut()) }, BalerOk);
        assert_eq!(status!(baler_load(loader, c"unheard.of".as_ptr())), BalerNotFound);
        assert!(last_error().contains("unheard.of"));
    }
    assert_eq!(*HEARD.lock().unwrap(), [(BalerNotFound, BalerInCallback)]);
}

/// The source and each of its open files hold one count.
struct Archive {
    root: PathBuf,
    is_broken: AtomicBool,
}

fn source(archive: &Arc<Archive>) -> BalerSource {
    type File = (Vec<u8>, Arc<Archive>);
    unsafe extern "C" fn open(data: *mut c_void, path: *const c_char, file: *mut *mut c_void, size: *mut u64) -> i32 {
        let archive = unsafe { &*data.cast::<Arc<Archive>>() };
        let Ok(bytes) = fs::read(archive.root.join(string(path))) else { return BalerNotFound as i32 };
        unsafe {
            (*size, *file) = (bytes.len() as u64, Box::into_raw(Box::<File>::new((bytes, archive.clone()))).cast())
        };
        BalerOk as i32
    }
    unsafe extern "C" fn read(
        _: *mut c_void,
        file: *mut c_void,
        offset: u64,
        buffer: *mut c_void,
        size: usize,
    ) -> bool {
        let (bytes, archive) = unsafe { &*file.cast::<File>() };
        unsafe { buffer.cast::<u8>().copy_from(bytes[offset as usize..][..size].as_ptr(), size) };
        !archive.is_broken.load(Relaxed)
    }
    unsafe extern "C" fn close(_: *mut c_void, file: *mut c_void) {
        drop(unsafe { Box::from_raw(file.cast::<File>()) });
    }
    unsafe extern "C" fn release(data: *mut c_void) {
        drop(unsafe { Box::from_raw(data.cast::<Arc<Archive>>()) });
    }
    let data = Box::into_raw(Box::new(archive.clone())).cast();
    BalerSource { flags: 0, data, open: Some(open), read: Some(read), close: Some(close), release: Some(release) }
}

#[test]
fn a_source_of_the_game_gives_builds_and_is_released() {
    let (folder, _) = written(&game());
    let modded = TestBuild::new().asset("two.map", "modded");
    modded.write_single_file(&folder.path().join("scratch"), &folder.path().join("mod"));
    let archive = Arc::new(Archive { root: folder.path().into(), is_broken: false.into() });
    let options = BalerOptions { flags: BALER_NO_THREADS, ..Default::default() };
    let loader = get!(baler_open_source(&source(&archive), null(), &options));
    assert_eq!(read(loader, c"two.map"), "two");
    let mount = |file: &CStr| status!(baler_mount_source(loader, &source(&archive), file.as_ptr(), 1));
    assert_eq!([mount(c"absent"), mount(c"mod")], [BalerIo, BalerOk]);
    assert_eq!(read(loader, c"two.map"), "modded");

    archive.is_broken.store(true, Relaxed);
    assert_eq!(status!(baler_load(loader, c"one.map".as_ptr())), BalerIo);
    let incomplete = BalerSource { read: None, ..source(&archive) };
    assert_eq!(status!(baler_open_source(&incomplete, null(), null())), BalerBadArgument);
    assert_eq!(status!(baler_open_source(null(), null(), null())), BalerBadArgument);
    assert_eq!((baler_close(loader), Arc::strong_count(&archive)), (BalerOk, 1));
}
