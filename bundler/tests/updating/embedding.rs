//! What an engine's binding uses: its own transport, and jobs that it polls.

use std::io;
use std::path::PathBuf;

use baler_loader::update::{Check, Credentials, ErrorKind, Request, Response, Selection, Transport};

use crate::game::{Game, available, update};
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

/// Answers each request with what `answer` makes of its head, and gives its own URL.
fn host(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> String {
    use std::io::{BufRead, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = io::BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let head = lines.collect::<Vec<_>>().join("\n");
            let _ = stream.write_all(&answer(&head));
        }
    });
    url
}

#[test]
fn a_token_is_renewed_when_refused_and_goes_to_no_other_host() {
    let game = Game::new();
    game.publish();
    let reply = |status: &str, body: &[u8]| {
        [format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len()).as_bytes(), body]
            .concat()
    };
    let (root, (told, heads)) = (game.site_path(""), std::sync::mpsc::channel());
    let mirror = host(move |head| {
        told.send(head.to_owned()).unwrap();
        reply("200 OK", &std::fs::read(root.join(&head.split(' ').nth(1).unwrap()[1..])).unwrap())
    });
    let target = mirror.clone();
    let site = host(move |head| match head.split(' ').nth(1).unwrap().strip_suffix("?signed") {
        Some(file) if head.contains("x-token: new") => reply(&format!("302 Found\r\nlocation: {target}{file}"), b""),
        _ => reply("401 Unauthorized", b""),
    });
    let updater = |folder: &str, renewed: &'static str| {
        let token = std::sync::Mutex::new("old");
        game.updater_of(&site, folder).authorize(move |request, credentials| {
            let mut token = token.lock().unwrap();
            if credentials == Credentials::Refused {
                *token = renewed;
            }
            request.url += "?signed";
            request.headers.push(("x-token".into(), token.to_string()));
            Ok(())
        })
    };
    game.assert_is_current(&update(updater("a", "new"), &Selection::everything()).unwrap());
    let error = update(updater("b", "wrong"), &Selection::everything()).unwrap_err().to_string();
    assert!(error.contains("401") && !error.contains("wrong") && !error.contains("signed"), "{error}");
    game.assert_is_current(&update(updater("c", "wrong").fallback(&mirror), &Selection::everything()).unwrap());
    let heads: Vec<String> = heads.try_iter().collect();
    assert!(heads.len() > 4 && heads.iter().all(|head| !head.contains("x-token") && !head.contains("signed")));
}
