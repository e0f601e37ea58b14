//! What an engine's binding uses: its own transport, and jobs that it polls.

use std::io;
use std::path::PathBuf;

use baler_loader::update::{Check, ErrorKind, Request, Response, Selection, Transport};

use crate::game::{Game, available};
use crate::server::{Manner, Server};

/// Serves `disc://FILE` from a folder, always whole.
struct Disc(PathBuf);

impl Transport for Disc {
    fn get(&self, request: &Request) -> io::Result<Response> {
        Ok(Response::new(200, std::fs::File::open(self.0.join(request.url.replace("disc://", "")))?))
    }
}

#[test]
fn a_game_updates_through_its_own_transport_by_polling() {
    let game = Game::new();
    for text in ["first", "second"] {
        game.edit("x.bin", text).publish();
        let updater = game.updater_of("disc://site", "install").transport(Disc(game.project.beside("")));
        let check = updater.build().unwrap().start_check(Selection::everything());
        let Some(Ok(Check::Available(update))) = check.wait() else { panic!("no update") };
        let (size, job) = (update.size(), update.start_download());
        let build = std::iter::repeat_with(|| job.try_take()).inspect(|_| std::thread::yield_now()).flatten().next();
        game.assert_is_current(&build.unwrap().unwrap());
        assert!(job.is_done() && job.try_take().is_none() && job.progress().total >= size);
    }
}

#[test]
fn cancelling_waits_neither_for_a_silent_server_nor_for_a_pause() {
    const FOR_EVER: std::time::Duration = std::time::Duration::from_hours(24);
    let game = Game::new();
    game.publish();
    for manner in [Manner::Silent, Manner::RetryAfter(290)] {
        let (asked, is_asked) = std::sync::mpsc::channel();
        let server = Server::new(game.site_path(""), move |file| match file.starts_with("bundles/") {
            true => asked.send(()).map_or(manner, |()| manner),
            false => Manner::Good,
        });
        let updater = game.updater_of(&server.url, "install").timeout(FOR_EVER).retries(1000, FOR_EVER);
        let job = available(updater, &Selection::everything()).start_download();
        is_asked.recv().unwrap();
        job.cancel();
        assert_eq!(job.wait().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
