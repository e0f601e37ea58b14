//! `baler serve`. The browser's tests load a game from it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::support::Project;

#[test]
fn it_serves_files_and_ranges_to_local_pages_and_nothing_private() {
    let project = Project::new();
    project
        .write("a b.txt", "0123456789")
        .write(".env", "A=1")
        .write("../outside", "x")
        .succeeds("keygen -o project/key");
    let mut server = project.command("serve project --port 0").stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let address = line.split('/').nth(2).unwrap();
    let get = |path: &str, headers: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).map(|_| answer).unwrap()
    };
    let local = |path| get(path, "Host: localhost");
    let part = get("/a%20b.txt", "Host: localhost:1\r\nRange: bytes=2-4\r\nOrigin: http://localhost:5173");
    let foreign = get("/a%20b.txt", "Host: localhost\r\nOrigin: http://localhost.example");
    let statuses =
        [local("/key.pub"), local("/key"), local("/.env"), local("/../outside"), get("/key.pub", "Host: example")];
    server.kill().and_then(|()| server.wait()).unwrap();

    assert!(
        part.ends_with("\r\n234") && part.contains("bytes 2-4/10") && part.contains("Origin: http://localhost:5173"),
        "{part}"
    );
    assert!(foreign.ends_with("0123456789") && !foreign.contains("Allow-Origin"), "{foreign}");
    assert_eq!(statuses.map(|answer| answer[9..12].to_owned()), ["200", "404", "404", "404", "403"]);
}
