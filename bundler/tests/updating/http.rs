//! What real servers and networks ask of the updater.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use baler_loader::update::{ErrorKind, Selection};

use crate::game::{Game, update};
use crate::server::{Manner, Server};
use crate::support::said;

fn published() -> Game {
    let game = Game::new();
    game.publish();
    game
}

#[test]
fn retry_after_is_honoured_unless_it_is_too_long() {
    let (game, everything) = (published(), Selection::everything());
    let mut refused = None;
    let server = Server::new(game.site_path(""), move |_| match refused.get_or_insert_with(Instant::now).elapsed() {
        waited if waited < Duration::from_secs(1) => Manner::RetryAfter(1),
        _ => Manner::Good,
    });
    game.assert_is_current(&update(game.updater_of(&server.url, "install"), &everything).unwrap());

    let server = Server::new(game.site_path(""), |_| Manner::RetryAfter(3600));
    let error = update(game.updater_of(&server.url, "install"), &everything).unwrap_err();
    assert_eq!((error.kind(), server.requests().len()), (ErrorKind::Unreachable, 1));
}

#[test]
fn a_channel_file_that_is_cut_off_is_fetched_again_and_not_called_forged() {
    let (game, everything) = (published(), Selection::everything());
    let whole = std::fs::read(game.site_path("channels/stable.release")).unwrap().len();
    for len in [0, 5, whole / 2, whole - 20] {
        let mut manners = [Manner::Shortened(len), Manner::CutsAfter(len)].into_iter();
        let server = Server::new(game.site_path(""), move |_| manners.next().unwrap_or(Manner::Good));
        game.assert_is_current(&update(game.updater_of(&server.url, "install"), &everything).unwrap());
        let server = Server::new(game.site_path(""), move |_| Manner::Shortened(len));
        assert_eq!(
            update(game.updater_of(&server.url, "install"), &everything).unwrap_err().kind(),
            ErrorKind::Unreachable
        );
    }
}

#[test]
fn a_urls_password_is_in_no_message() {
    let game = published();
    let server = Server::new(game.site_path(""), |_| Manner::Status(404));
    let url = server.url.replace("://", "://me:hunter2@");
    for url in [url.clone(), url.replace("http:", "ftp:"), format!("{url}x/")] {
        let error = update(game.updater_of(&url, "install"), &Selection::everything()).unwrap_err();
        assert!(!format!("{error} {error:?}").contains("hunter2"), "{error:?}");
    }
}

/// A proxy that leads to `server`, whatever it is asked for. Returns its address, and a count of its tunnels.
fn proxy_to(server: &Server) -> (String, Arc<AtomicUsize>) {
    let (listener, tunnels) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (address, count, target) = (listener.local_addr().unwrap(), tunnels.clone(), server.url.replace("http://", ""));
    let tunnel = move |client: TcpStream| -> io::Result<()> {
        BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
        count.fetch_add(1, SeqCst);
        let server = TcpStream::connect(&target)?;
        (&client).write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &client, &mut &server));
            io::copy(&mut &server, &mut &client).and_then(|_| client.shutdown(Shutdown::Write))
        })
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(tunnel(client))));
    (address.to_string(), tunnels)
}

#[test]
fn proxy_variables_are_read_as_curl_reads_them() {
    let game = published();
    let server = Server::good(game.site_path(""));
    let (proxy, tunnels) = proxy_to(&server);
    game.project.write("../key.pub", game.key.public_key().to_string());
    let run = |variables: &[(&str, &str)]| {
        let mut command = game.project.command(&format!("update {} --into install --public-key key.pub", server.url));
        command.envs(variables.iter().copied()).output().unwrap()
    };
    for (variables, is_proxied) in [
        (&[("http_proxy", &*proxy)][..], true),
        (&[("ALL_PROXY", &format!("http://{proxy}/"))], true),
        (&[("http_proxy", &proxy), ("no_proxy", "27.0.0.1,localhost")], true),
        (&[("https_proxy", &proxy)], false),
        (&[("http_proxy", &proxy), ("NO_PROXY", "localhost, 127.0.0.0/8")], false),
        (&[("http_proxy", &proxy), ("no_proxy", "*")], false),
        // On Windows, names have no letter case.
        (&[("HTTP_PROXY", &proxy)], cfg!(windows)),
    ] {
        said(&run(variables), 0);
        assert_eq!(tunnels.swap(0, SeqCst) > 0, is_proxied, "{variables:?}");
    }

    server.requests();
    let message = said(&run(&[("http_proxy", &format!("gopher://me:hunter2@{proxy}"))]), 1);
    assert!(message.contains("`http_proxy`") && !message.contains("hunter2"), "{message}");
    assert!(server.requests().is_empty());
}
