//! Pauses and rate limits. A slow machine only makes these tests wait longer, since each bound on time is a lower one.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use baler_loader::update::{Check, ErrorKind, Job, Monitor, Request, Response, Selection, Transport, Updater};
use baler_loader::{Build, Loader};

use crate::game::{Game, available, update};
use crate::server::{Manner, Server};
use crate::support::{noise, said};

/// Long enough for a download here to end, if nothing holds it.
const A_WHILE: Duration = Duration::from_millis(300);

fn published() -> Game {
    let game = Game::new();
    game.publish();
    game
}

/// An updater may save up a tenth of a second.
fn least_time(bytes: u64, rate: u64) -> Duration {
    Duration::from_secs_f64(bytes as f64 / rate as f64 - 0.1)
}

fn crawling_download(updater: &Updater) -> Job<Build> {
    let Ok(Check::Available(update)) = updater.check(&Selection::everything(), &Monitor::new()) else { panic!() };
    updater.set_rate_limit(1);
    update.start_download()
}

#[test]
fn the_limit_holds_over_all_connections_and_outlasts_the_timeout() {
    let game = published();
    let server = Server::good(game.site_path(""));
    let updater = game.updater_of(&server.url, "install").rate_limit(80_000).timeout(Duration::from_secs(1));
    let update = available(updater.retries(0, Duration::ZERO), &Selection::everything());
    let (size, _, start) = (update.size(), server.sent(), Instant::now());
    game.assert_is_current(&update.download(&Monitor::new()).unwrap());
    assert!(size > 120_000 && start.elapsed() >= least_time(size, 80_000));
    assert_eq!(server.sent() as u64, size);
}

#[test]
fn the_command_takes_a_limit() {
    let game = published();
    game.project.write("../key.pub", game.key.public_key().to_string());
    let run = |limit: &str| {
        let arguments = format!("update site --into install --public-key key.pub --rate-limit {limit}");
        game.project.command(&arguments).output().unwrap()
    };
    assert!(said(&run("fast"), 2).contains("--rate-limit"));
    let start = Instant::now();
    said(&run("150kB"), 0);
    assert!(start.elapsed() >= least_time(120_000, 150_000));
    assert!(game.played() == game.sources());
}

#[test]
fn a_running_download_takes_a_new_limit() {
    let game = published();
    let (updater, start) = (game.updater().build().unwrap(), Instant::now());
    let job = crawling_download(&updater);
    thread::sleep(A_WHILE);
    assert!(job.progress().done <= start.elapsed().as_secs() + 1);
    updater.set_rate_limit(0);
    game.assert_is_current(&job.wait().unwrap().unwrap());
}

#[test]
fn a_download_can_be_cancelled_while_it_is_limited_or_paused() {
    let game = published();
    let server = Server::good(game.site_path(""));
    // The last pause is long enough for the updater to hang up.
    for pause in [None, Some(Duration::ZERO), Some(A_WHILE * 5)] {
        let job = crawling_download(&game.updater_of(&server.url, "install").build().unwrap());
        thread::sleep(A_WHILE);
        if let Some(time) = pause {
            job.pause();
            thread::sleep(time);
        }
        assert!(job.is_paused() == pause.is_some() && !job.is_done());
        job.cancel();
        assert_eq!(job.wait().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn fetches_on_demand_are_paused_and_limited_too() {
    let game = published();
    let (server, monitor) = (Server::good(game.site_path("")), Monitor::new());
    let updater = || game.updater_of(&server.url, "install");
    update(updater(), &Selection::labels(["x"])).unwrap();
    let updater = updater().fetch_on_demand(monitor.clone()).rate_limit(40_000).build().unwrap();
    let loader = Loader::new(updater.open().unwrap());
    server.requests();
    monitor.pause();
    let load = thread::spawn(move || loader.load("film.raw").map(drop));
    thread::sleep(A_WHILE);
    assert!(server.requests().is_empty() && !load.is_finished());
    let start = Instant::now();
    monitor.resume();
    load.join().unwrap().unwrap();
    assert!(start.elapsed() >= least_time(20_000, 40_000));
}

#[test]
fn a_long_pause_goes_on_from_its_last_byte_and_from_the_same_host() {
    let game = Game::new();
    game.project.write("large.raw", noise(9, 2 << 20));
    game.publish();
    for manner in [Manner::Good, Manner::IgnoresRange] {
        let (server, spare) = (Server::new(game.site_path(""), move |_| manner), Server::good(game.site_path("")));
        let updater = game.updater_of(&server.url, &format!("{manner:?}")).fallback(&spare.url);
        let update = available(updater.connections(1).retries(0, Duration::ZERO), &Selection::everything());
        let (size, (paused, is_paused), cell) = (update.size(), channel(), Arc::new(OnceLock::<Monitor>::new()));
        let (listening, is_first) = (cell.clone(), AtomicBool::new(true));
        let monitor = cell.get_or_init(|| {
            Monitor::with_listener(move |progress| {
                if is_first.swap(false, SeqCst) {
                    listening.get().unwrap().pause();
                    paused.send(progress.done).unwrap();
                }
            })
        });
        thread::scope(|scope| {
            let download = scope.spawn(|| update.download(monitor));
            let done = is_paused.recv().unwrap();
            server.requests();
            thread::sleep(A_WHILE * 5);
            let while_paused = (monitor.progress().done, server.requests().len());
            monitor.resume();
            assert_eq!(while_paused, (done, 0));
            game.assert_is_current(&download.join().unwrap().unwrap());
        });
        assert_eq!((monitor.progress().done, spare.requests().len()), (size, 0));
    }
}

/// Serves a folder, but its first answer pauses the monitor, and is of no use afterwards.
struct DiesOnce {
    folder: PathBuf,
    monitor: Monitor,
    hung_up: Sender<()>,
    has_died: AtomicBool,
}

struct Dead(Sender<()>);

impl Transport for DiesOnce {
    fn get(&self, request: &Request) -> io::Result<Response> {
        if self.has_died.swap(true, SeqCst) {
            return Ok(Response::new(200, std::fs::File::open(self.folder.join(request.url.replace("mock://", "")))?));
        }
        self.monitor.pause();
        Ok(Response::new(200, Dead(self.hung_up.clone())))
    }
}

impl Read for Dead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::repeat(0).read(buffer)
    }
}

impl Drop for Dead {
    fn drop(&mut self) {
        _ = self.0.send(());
    }
}

#[test]
fn a_pause_before_the_first_byte_hangs_up_and_uses_no_retry() {
    let (game, monitor, (hung_up, has_hung_up)) = (published(), Monitor::new(), channel());
    let folder = game.project.beside("");
    let transport = DiesOnce { folder, monitor: monitor.clone(), hung_up, has_died: false.into() };
    let updater = game.updater_of("mock://site", "install").transport(transport).retries(0, Duration::ZERO);
    let updater = updater.build().unwrap();
    thread::scope(|scope| {
        let check = scope.spawn(|| updater.check(&Selection::everything(), &monitor));
        has_hung_up.recv().unwrap();
        monitor.resume();
        assert!(matches!(check.join().unwrap(), Ok(Check::Available(_))));
    });
}
