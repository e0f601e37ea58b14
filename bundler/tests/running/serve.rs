//! `baler serve`. The browser's tests load a game from it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::Project;

fn serve(project: &Project, arguments: &str) -> (Child, String) {
    let mut server = project.command(&format!("serve {arguments} --port 0")).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (server, line.split('/').nth(2).unwrap().to_owned())
}

fn ask(address: &str, request: &str, headers: &str, body: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "{request} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut answer).map(|_| answer).unwrap()
}

#[test]
fn only_a_local_page_adds_to_the_trace_and_no_other_file_is_replaced() {
    let project = Project::new();
    project.write("a.txt", "a").succeeds("build project -o out");
    let (mut server, address) = serve(&project, "out --trace project/run.trace");
    let post = |origin: &str, body: &str| {
        let head = format!("Host: localhost\r\nOrigin: {origin}\r\nContent-Length: {}", body.len());
        ask(&address, "POST /.baler/trace", &head, body)[9..12].to_owned()
    };
    let (local, start, mark) = ("http://localhost:5173", "{\"baler_trace\":1}\n", "[5,{\"mark\":\"cave\"}]\n");
    let statuses = [post(local, mark), post("http://game.example", start), post(local, start), post(local, mark)];
    let timeline = ask(&address, "GET /.baler/timeline", "Host: localhost", "");
    project.write("run.trace", "my notes");
    let refused = [post(local, start), post(local, mark)];
    server.kill().and_then(|()| server.wait()).unwrap();

    assert_eq!(statuses, ["500", "403", "204", "204"]);
    assert!(timeline.contains(r#""marks":[[5,"cave"]]"#), "{timeline}");
    assert_eq!(refused, ["500", "500"]);
}

#[test]
fn it_serves_files_and_ranges_to_local_pages_and_nothing_private() {
    let project = Project::new();
    project
        .write("a b.txt", "0123456789")
        .write(".env", "A=1")
        .write("../outside", "x")
        .succeeds("keygen -o project/key");
    let (mut server, address) = serve(&project, "project");
    let get = |path: &str, headers: &str| ask(&address, &format!("GET {path}"), headers, "");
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
