//! Updates from a site in a folder. The ignored tests publish with the binary that `BALER` names.

use std::ffi::{CString, c_void};
use std::fs;
use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::process::Command;
use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Sender, channel};

use baler_c::BalerOffer::*;
use baler_c::BalerStatus::*;
use baler_c::*;
use baler_loader::testing::TestBuild;
use tempfile::TempDir;

use crate::{c_path, game, get, last_error, names, read, status, string, written};

struct Studio(TempDir);

impl Studio {
    fn new() -> Self {
        let studio = Self(TempDir::new().unwrap());
        studio.baler("keygen -o key");
        studio
    }

    fn baler(&self, arguments: &str) {
        let mut command = Command::new(std::env::var_os("BALER").expect("set BALER, as .ci/bindings does"));
        let output = command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn publish(&self, build: &TestBuild, flags: &str) {
        build.write(&self.0.path().join("out"));
        self.baler(&format!("publish out --to site --key key {flags}"));
    }

    fn key(&self) -> CString {
        CString::new(fs::read(self.0.path().join("key.pub")).unwrap()).unwrap()
    }

    fn updater(&self, key: &CString, options: BalerUpdaterOptions) -> BalerUpdater {
        let [site, folder] = ["site", "content"].map(|name| c_path(&self.0.path().join(name)));
        get!(baler_updater_new(site.as_ptr(), folder.as_ptr(), key.as_ptr(), &options))
    }
}

/// Checks and downloads, and gives the release's number.
fn update(updater: BalerUpdater, selection: *const BalerSelection) -> u64 {
    let check = get!(baler_update_check(updater, selection));
    let offered = get!(baler_update_wait(check));
    assert!(offered.offer == BalerAvailable && get!(baler_update_poll(check)) == offered);
    let download = get!(baler_update_download(check));
    assert_eq!(status!(baler_update_download(check)), BalerBadArgument);
    assert_eq!(get!(baler_update_wait(download)).offer, BalerUpToDate);
    assert_eq!(get!(baler_update_progress(download)).done, offered.size);
    assert_eq!([baler_update_release(check), baler_update_release(download)], [BalerOk; 2]);
    offered.sequence
}

fn offer(updater: BalerUpdater) -> BalerRelease {
    let check = get!(baler_update_check(updater, null()));
    get!(baler_update_wait(check))
}

#[test]
#[ignore = "needs the baler binary"]
fn a_game_keeps_its_release_until_it_switches() {
    let (studio, (_folder, shipped)) = (Studio::new(), written(&game()));
    let options = BalerUpdaterOptions { shipped: shipped.as_ptr(), channel: c"beta".as_ptr(), ..Default::default() };
    let updater = studio.updater(&studio.key(), options);
    let loader = get!(baler_updater_open(updater, null()));
    studio.publish(&game().without("art/wall.png").asset("art/wall.png", "wood"), "--channel beta");
    assert_eq!((update(updater, null()), offer(updater).offer), (1, BalerUpToDate));
    assert_eq!(read(loader, c"art/wall.png"), "stone");

    let mount = get!(baler_base_mount(loader));
    assert_eq!(names(get!(baler_updater_switch(updater, loader, mount))), ["art/wall.png", "first", "one.map"]);
    assert_eq!([read(loader, c"art/wall.png"), read(loader, c"two.map")], ["wood", "two"]);

    studio.publish(&game(), "--channel beta --requires 7");
    let too_new =
        BalerRelease { offer: BalerNeedsNewerGame, sequence: 2, game_version: 7, size: 0, newer_game_version: 7 };
    assert_eq!(offer(updater), too_new);
    assert_eq!(update(studio.updater(&studio.key(), BalerUpdaterOptions { game_version: 7, ..options }), null()), 2);
}

#[test]
#[ignore = "needs the baler binary"]
fn what_a_selection_leaves_out_can_be_fetched_on_demand() {
    let studio = Studio::new();
    studio.publish(&game().asset("film", "long").in_bundle("film"), "");
    let updater = studio.updater(&studio.key(), BalerUpdaterOptions::default());
    assert_eq!(status!(baler_updater_open(updater, null())), BalerNotInstalled);
    let labels = [c"levels".as_ptr()];
    update(updater, &BalerSelection { labels: labels.as_ptr(), label_count: 1, ..Default::default() });
    let loader = get!(baler_updater_open(updater, null()));
    assert_eq!((read(loader, c"one.map"), status!(baler_load(loader, c"film".as_ptr()))), ("one".into(), BalerIo));

    studio.publish(&game(), "--requires 7");
    let rest = offer(updater);
    assert_eq!((rest.offer, rest.sequence, rest.newer_game_version), (BalerAvailable, 1, 7));

    let eager =
        studio.updater(&studio.key(), BalerUpdaterOptions { flags: BALER_FETCH_ON_DEMAND, ..Default::default() });
    assert_eq!(read(get!(baler_updater_open(eager, null())), c"film"), "long");
}

#[test]
#[ignore = "needs the baler binary"]
fn only_a_trusted_key_is_believed() {
    let (studio, other) = (Studio::new(), Studio::new());
    studio.publish(&game(), "");
    let check = get!(baler_update_check(studio.updater(&other.key(), BalerUpdaterOptions::default()), null()));
    assert_eq!([status!(baler_update_wait(check)), status!(baler_update_download(check))], [BalerUntrusted; 2]);
    assert!(last_error().contains("signature"));

    let spare = studio.key();
    let options = BalerUpdaterOptions { spare_key: spare.as_ptr(), ..Default::default() };
    assert_eq!(update(studio.updater(&other.key(), options), null()), 1);
}

#[test]
#[ignore = "needs the baler binary"]
fn a_check_that_waits_on_a_server_is_pending_and_can_be_cancelled() {
    let (studio, silent) = (Studio::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (site, folder) = (
        CString::new(format!("http://{}", silent.local_addr().unwrap())).unwrap(),
        c_path(&studio.0.path().join("content")),
    );
    let updater = get!(baler_updater_new(site.as_ptr(), folder.as_ptr(), studio.key().as_ptr(), null()));
    let check = get!(baler_update_check(updater, null()));
    let connection = silent.accept().unwrap();
    assert_eq!([status!(baler_update_poll(check)), baler_update_cancel(check)], [BalerPending, BalerOk]);
    drop(connection);
    assert_eq!(status!(baler_update_wait(check)), BalerCancelled);
}

#[test]
#[ignore = "needs the baler binary"]
fn a_download_obeys_its_rate_limit_and_its_pause() {
    let studio = Studio::new();
    studio.publish(&game(), "");
    let updater = studio.updater(&studio.key(), BalerUpdaterOptions::default());
    let check = get!(baler_update_check(updater, null()));
    let size = get!(baler_update_wait(check)).size;
    assert_eq!(baler_updater_set_rate_limit(updater, 1), BalerOk);
    let download = get!(baler_update_download(check));
    let is_held = || {
        std::thread::sleep(std::time::Duration::from_millis(200));
        status!(baler_update_poll(download)) == BalerPending && get!(baler_update_progress(download)).done < size
    };
    assert!(is_held());
    assert_eq!([baler_update_pause(download), baler_updater_set_rate_limit(updater, 0)], [BalerOk; 2]);
    assert!(is_held());
    assert_eq!(baler_update_resume(download), BalerOk);
    assert_eq!(get!(baler_update_wait(download)).offer, BalerUpToDate);
    assert_eq!(get!(baler_update_progress(download)).done, size);
}

/// Builds and publishes a project that is the game `chess`, for the target `desktop`. Gives its commit.
fn publish_chess(studio: &Studio, name: &str, notes: &str) -> String {
    let project = studio.0.path().join("project");
    std::fs::create_dir_all(&project).unwrap();
    std::fs::write(project.join("baler.toml"), "[game]\nname = \"chess\"\n").unwrap();
    std::fs::write(project.join("board.txt"), name).unwrap();
    std::fs::write(studio.0.path().join("notes"), notes).unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
        String::from_utf8(git.current_dir(&project).output().unwrap().stdout).unwrap()
    };
    let [.., commit] = ["init", "add .", "commit -m release", "rev-parse HEAD"].map(git);
    studio.baler("build project -o out --target desktop");
    studio.baler(&format!("publish out --to site --key key --name {name} --notes notes"));
    commit.trim().to_owned()
}

/// Copies and releases.
fn facts(info: BalerInfo) -> (u64, [String; 5]) {
    let texts = [baler_info_name, baler_info_notes, baler_info_commit, baler_info_game, baler_info_target];
    let facts = (get!(baler_info_sequence(info)), texts.map(|text| crate::string(get!(text(info)))));
    assert_eq!(baler_info_release(info), BalerOk);
    facts
}

#[test]
#[ignore = "needs the baler binary, and git"]
fn the_offered_release_and_the_installed_one_each_have_their_name_and_notes() {
    let studio = Studio::new();
    let updater = studio.updater(&studio.key(), BalerUpdaterOptions::default());
    assert_eq!(status!(baler_updater_installed(updater)), BalerNotInstalled);
    let mut installed = None;
    for (sequence, name, notes) in [(1, "1.0", "Première\nC:\\new"), (2, "1.1", "Fixes")] {
        let commit = publish_chess(&studio, name, notes);
        let offered = (sequence, [name, notes, &commit, "chess", "desktop"].map(String::from));
        let check = get!(baler_update_check(updater, null()));
        get!(baler_update_wait(check));
        assert_eq!((commit.is_empty(), facts(get!(baler_update_info(check)))), (false, offered.clone()));
        if let Some(before) = installed.replace(offered.clone()) {
            assert_eq!(facts(get!(baler_updater_installed(updater))), before);
        }
        let download = get!(baler_update_download(check));
        get!(baler_update_wait(download));
        assert_eq!(facts(get!(baler_update_info(download))), offered);
    }
    std::fs::remove_dir_all(studio.0.path().join("site")).unwrap();
    assert_eq!(Some(facts(get!(baler_updater_installed(updater)))), installed);
}

#[test]
#[ignore = "needs the baler binary, and git"]
fn a_game_that_names_itself_refuses_another_game_or_target() {
    let studio = Studio::new();
    publish_chess(&studio, "1.0", "Notes");
    for (flags, game, target, expected) in [
        (BALER_GAME_NAMES, c"chess".as_ptr(), c"desktop".as_ptr(), BalerOk),
        (BALER_GAME_NAMES, c"go".as_ptr(), null(), BalerUntrusted),
        (BALER_GAME_NAMES, null(), c"mobile".as_ptr(), BalerUntrusted),
        // An older caller's struct ends before these fields.
        (BALER_AUTHORIZE, c"go".as_ptr(), c"mobile".as_ptr(), BalerOk),
    ] {
        let updater = studio.updater(&studio.key(), BalerUpdaterOptions { flags, game, target, ..Default::default() });
        let check = get!(baler_update_check(updater, null()));
        assert_eq!([status!(baler_update_wait(check)), status!(baler_update_info(check))], [expected; 2]);
    }
}

#[test]
fn a_key_that_is_none_is_a_bad_argument() {
    let status = status!(baler_updater_new(c"site".as_ptr(), c"content".as_ptr(), c"hello".as_ptr(), null()));
    assert!(status == BalerBadArgument && last_error().starts_with("the public key: "));
}

#[test]
#[ignore = "needs the baler binary"]
fn an_encrypted_and_cooked_build_loads_and_updates_only_with_its_key() {
    let studio = Studio::new();
    studio.baler("keygen --content -o content.key");
    studio.baler(&format!(
        "build {}/../../test-assets/cooking -o out --target none --content-key content.key",
        env!("CARGO_MANIFEST_DIR")
    ));
    studio.baler("publish out --to site --key key --content-key content.key");
    let key = CString::new(std::fs::read(studio.0.path().join("content.key")).unwrap()).unwrap();
    let (out, content_keys) = (c_path(&studio.0.path().join("out")), key.as_ptr());

    // Without its flag the field is not read, since an older caller's struct ends before it.
    assert_eq!(status!(baler_open(out.as_ptr(), &BalerOptions { content_keys, ..Default::default() })), BalerNeedsKey);
    let options = BalerOptions { flags: BALER_CONTENT_KEYS, content_keys, ..Default::default() };
    let loader = get!(baler_open(out.as_ptr(), &options));
    get!(baler_mount(loader, out.as_ptr(), 1));
    let sound = get!(baler_load(loader, c"beep.wav".as_ptr()));
    assert!(crate::string(get!(baler_asset_format(sound))) == "ogg" && crate::bytes(sound).starts_with(b"OggS"));

    let check = get!(baler_update_check(studio.updater(&studio.key(), Default::default()), null()));
    assert_eq!(status!(baler_update_wait(check)), BalerNeedsKey);
    let options = BalerUpdaterOptions { flags: BALER_CONTENT_KEYS, content_keys, ..Default::default() };
    assert_eq!(update(studio.updater(&studio.key(), options), null()), 1);
}

#[test]
#[ignore = "needs the baler binary"]
fn credentials_are_sent_and_renewed() {
    use std::io::{BufRead, BufReader, Write};

    unsafe extern "C" fn token(
        data: *mut std::ffi::c_void,
        _: *const std::ffi::c_char,
        was_refused: bool,
    ) -> *const std::ffi::c_char {
        if was_refused { data.cast() } else { c"X-Token: stale".as_ptr() }
    }
    let studio = Studio::new();
    studio.publish(&game(), "");
    let (listener, site) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), studio.0.path().join("site"));
    let url = CString::new(format!("http://{}", listener.local_addr().unwrap())).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let is_allowed = head.iter().any(|line| line.eq_ignore_ascii_case("x-token: fresh"));
            let body = if is_allowed {
                std::fs::read(site.join(&head[0].split(' ').nth(1).unwrap()[1..])).unwrap()
            } else {
                Vec::new()
            };
            let status = if is_allowed { 200 } else { 401 };
            write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len())
                .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    let authorize_data = c"X-Token: fresh\r\n".as_ptr().cast_mut().cast();
    let options =
        BalerUpdaterOptions { flags: BALER_AUTHORIZE, authorize: Some(token), authorize_data, ..Default::default() };
    let folder = c_path(&studio.0.path().join("content"));
    assert_eq!(
        update(get!(baler_updater_new(url.as_ptr(), folder.as_ptr(), studio.key().as_ptr(), &options)), null()),
        1
    );
}

#[test]
#[ignore = "needs the baler binary"]
fn a_game_goes_back_from_a_release_that_fails_to_start() {
    let studio = Studio::new();
    let new_updater = || studio.updater(&studio.key(), BalerUpdaterOptions::default());
    let start = |confirms: bool| {
        let updater = new_updater();
        let loader = get!(baler_updater_open_on_trial(updater, null()));
        let seen = (read(loader, c"art/wall.png"), get!(baler_updater_failed_starts(updater)));
        assert!(!confirms || baler_updater_confirm(updater, loader) == BalerOk);
        assert_eq!([baler_close(loader), baler_updater_release(updater)], [BalerOk; 2]);
        seen
    };
    let reason = |info| crate::string(get!(baler_info_reason(info)));
    let updater = new_updater();
    studio.publish(&game(), "");
    update(updater, null());
    assert_eq!(start(true), ("stone".into(), 0));
    studio.publish(&game().without("art/wall.png").asset("art/wall.png", "wood"), "");
    update(updater, null());
    assert_eq!(get!(baler_updater_abandoned(updater)), BalerInfo::default());

    assert_eq!([false, false, true].map(start), [("wood".into(), 0), ("wood".into(), 1), ("stone".into(), 0)]);
    let info = get!(baler_updater_abandoned(updater));
    assert_eq!((get!(baler_info_sequence(info)), &*reason(info)), (2, "it failed to start 2 times in a row"));
    assert_eq!(offer(updater).offer, BalerAbandoned);

    assert_eq!(baler_updater_retry(updater), BalerOk);
    let loader = get!(baler_updater_open(updater, null()));
    assert_eq!(read(loader, c"art/wall.png"), "wood");
    assert!(get!(baler_updater_abandon(updater, loader, c"no menu".as_ptr())));
    assert_eq!((start(true).0, reason(get!(baler_updater_abandoned(updater)))), ("stone".into(), "no menu".into()));
}

#[test]
#[ignore = "needs the baler binary"]
fn a_whole_game_is_installed_keeps_its_saves_and_is_restored_after_going_back() {
    let studio = Studio::new();
    let (updater, export) =
        (studio.updater(&studio.key(), BalerUpdaterOptions::default()), studio.0.path().join("export"));
    let install = |files: &[(&str, &str)]| {
        files.iter().for_each(|(name, text)| fs::write(export.join(name), text).unwrap());
        studio.baler("build export --whole-game -o out");
        studio.baler("publish out --to site --key key");
        update(updater, null());
        get!(baler_updater_open_on_trial(updater, null()))
    };
    let folder = |loader| PathBuf::from(&names(get!(baler_updater_game_folder(updater, loader)))[0]);
    let text = |loader, name: &str| fs::read_to_string(folder(loader).join(name)).unwrap();
    fs::create_dir(&export).unwrap();
    let first = install(&[("game", "one"), ("world", "empty"), ("map", "blank")]);
    let old = folder(first);
    assert_eq!([baler_updater_confirm(updater, first), baler_updater_begin_play(updater, first)], [BalerOk; 2]);
    ["world", "map"].iter().for_each(|name| fs::write(old.join(name), "the player's").unwrap());
    assert_eq!(baler_updater_end_play(updater, first), BalerOk);

    let second = install(&[("game", "two"), ("map", "larger")]);
    assert_eq!(["game", "world", "map"].map(|name| text(second, name)), ["two", "the player's", "larger"]);
    let displaced = names(get!(baler_updater_take_displaced(updater)));
    assert_eq!(Vec::from_iter(displaced.iter().map(|path| fs::read_to_string(path).unwrap())), ["the player's"]);

    fs::remove_file(old.join("game")).unwrap();
    assert!(get!(baler_updater_abandon(updater, second, c"no menu".as_ptr())));
    assert_eq!(baler_updater_restore(updater, first), BalerOk);
    assert_eq!(["game", "world", "map"].map(|name| text(first, name)), ["one", "the player's", "the player's"]);
}

/// A transport that serves `disc://site` from a folder, and reports each request.
struct Disc(PathBuf, Sender<(u64, Vec<String>)>);

unsafe extern "C" fn disc_get(data: *mut c_void, request: *const BalerGet, response: *mut BalerResponse) -> bool {
    let (Disc(root, requests), request, response) = unsafe { (&*data.cast::<Disc>(), *request, &mut *response) };
    let headers = (0..request.header_count).map(|index| string(unsafe { *request.headers.add(index) }));
    requests.send((request.size, headers.collect())).unwrap();
    let (status, body) = match fs::read(root.join(string(request.url).trim_start_matches("disc://"))) {
        Ok(file) if request.size == 0 => (200, file),
        Ok(file) => (206, file.into_iter().skip(request.offset as usize).take(request.size as usize).collect()),
        Err(_) => (404, Vec::new()),
    };
    (response.status, response.body) = (status, Box::into_raw(Box::new(Cursor::new(body))).cast());
    true
}

unsafe extern "C" fn disc_read(_: *mut c_void, body: *mut c_void, buffer: *mut c_void, size: usize) -> i64 {
    let buffer = unsafe { std::slice::from_raw_parts_mut(buffer.cast(), size.min(100)) };
    unsafe { &mut *body.cast::<Cursor<Vec<u8>>>() }.read(buffer).unwrap() as i64
}

unsafe extern "C" fn disc_close(_: *mut c_void, body: *mut c_void) {
    drop(unsafe { Box::from_raw(body.cast::<Cursor<Vec<u8>>>()) });
}

unsafe extern "C" fn disc_release(data: *mut c_void) {
    drop(unsafe { Box::from_raw(data.cast::<Disc>()) });
}

#[test]
#[ignore = "needs the baler binary"]
fn a_transport_of_the_game_carries_an_update_and_is_released() {
    unsafe extern "C" fn token(_: *mut c_void, _: *const std::ffi::c_char, _: bool) -> *const std::ffi::c_char {
        c"Token: 7".as_ptr()
    }
    let (studio, (sender, requests)) = (Studio::new(), channel());
    studio.publish(&game(), "");
    let transport = BalerTransport {
        flags: 0,
        data: Box::into_raw(Box::new(Disc(studio.0.path().into(), sender))).cast(),
        get: Some(disc_get),
        read: Some(disc_read),
        close: Some(disc_close),
        release: Some(disc_release),
    };
    let flags = BALER_TRANSPORT | BALER_AUTHORIZE;
    let options = BalerUpdaterOptions { flags, transport: &transport, authorize: Some(token), ..Default::default() };
    let (folder, key) = (c_path(&studio.0.path().join("content")), studio.key());
    let updater = get!(baler_updater_new(c"disc://site".as_ptr(), folder.as_ptr(), key.as_ptr(), &options));
    assert_eq!(update(updater, null()), 1);
    let loader = get!(baler_updater_open(updater, null()));
    assert_eq!(read(loader, c"art/wall.png"), "stone");
    assert_eq!([baler_close(loader), baler_updater_release(updater)], [BalerOk; 2]);

    // The channel ends only when the transport has been released.
    let requests: Vec<_> = requests.iter().collect();
    assert!(requests.len() > 2 && requests.iter().all(|(_, headers)| headers == &["Token: 7"]), "{requests:?}");
}

#[test]
fn authorize_is_not_called_once_the_last_handle_is_released() {
    /// Says when a request has begun and when the transport has gone, and is told when to refuse the request.
    struct Host(Sender<()>, std::sync::mpsc::Receiver<()>);
    unsafe extern "C" fn refuse(host: *mut c_void, _: *const BalerGet, response: *mut BalerResponse) -> bool {
        let Host(has_begun, may_answer) = unsafe { &*host.cast() };
        _ = (has_begun.send(()), may_answer.recv());
        unsafe { (*response).status = 401 };
        true
    }
    unsafe extern "C" fn no_body(_: *mut c_void, _: *mut c_void, _: *mut c_void, _: usize) -> i64 {
        0
    }
    unsafe extern "C" fn free(host: *mut c_void) {
        drop(unsafe { Box::from_raw(host.cast::<Host>()) });
    }
    unsafe extern "C" fn count(calls: *mut c_void, _: *const std::ffi::c_char, _: bool) -> *const std::ffi::c_char {
        unsafe { &*calls.cast::<AtomicUsize>() }.fetch_add(1, SeqCst);
        c"".as_ptr()
    }
    let folder = TempDir::new().unwrap();
    let key = CString::new(include_str!("../../../../test-assets/site-v1/key.pub")).unwrap();
    let calls_after = |end: fn(BalerUpdate)| {
        let ((begins, begun), (answer, answers), calls) = (channel(), channel(), AtomicUsize::new(0));
        let data = Box::into_raw(Box::new(Host(begins, answers))).cast();
        let (get, read, release) = (Some(refuse as _), Some(no_body as _), Some(free as _));
        let options = BalerUpdaterOptions {
            flags: BALER_TRANSPORT | BALER_AUTHORIZE,
            transport: &BalerTransport { data, get, read, release, ..Default::default() },
            authorize: Some(count),
            authorize_data: (&raw const calls).cast_mut().cast(),
            ..Default::default()
        };
        let content = c_path(&folder.path().join("content"));
        let updater = get!(baler_updater_new(c"disc://site".as_ptr(), content.as_ptr(), key.as_ptr(), &options));
        let check = get!(baler_update_check(updater, null()));
        begun.recv().unwrap();
        assert_eq!(baler_updater_release(updater), BalerOk);
        end(check);
        drop(answer);
        _ = (status!(baler_update_wait(check)), baler_update_release(check));
        begun.iter().for_each(drop);
        calls.into_inner()
    };
    assert_eq!(calls_after(|check| assert_eq!(baler_update_release(check), BalerOk)), 1);
    assert_eq!(calls_after(|_| ()), 2);
}
