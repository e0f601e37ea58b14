//! A small web server on loopback, which counts what it sends and can misbehave.
#![allow(dead_code, reason = "each test binary uses its own share")]

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io, thread};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Manner {
    Good,
    IgnoresRange,
    Status(u16),
    /// Answers 429, and asks for a wait of so many seconds.
    RetryAfter(u32),
    /// Sends so many bytes, as if they were the whole file.
    Shortened(usize),
    /// Closes the connection after so many bytes of each body.
    CutsAfter(usize),
    /// Sends zeroes after the body, for as long as they are read.
    Endless,
    /// Says nothing until the client gives up.
    Silent,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub file: String,
    pub sent: usize,
}

type Script = dyn FnMut(&str) -> Manner + Send;

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn good(root: PathBuf) -> Self {
        Self::new(root, |_| Manner::Good)
    }

    /// `script` gives the manner of each answer, from the file's path.
    pub fn new(root: PathBuf, script: impl FnMut(&str) -> Manner + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let (log, script) = (server.log.clone(), Arc::new(Mutex::new(script)));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (root, log, script) = (root.clone(), log.clone(), script.clone());
                thread::spawn(move || answer(stream, &root, &*script, &log));
            }
        });
        server
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.log.lock().unwrap())
    }

    /// The body bytes since the last call.
    pub fn sent(&self) -> usize {
        self.requests().iter().map(|request| request.sent).sum()
    }
}

fn answer(mut stream: TcpStream, root: &Path, script: &Mutex<Script>, log: &Mutex<Vec<Request>>) -> io::Result<()> {
    let head: Vec<String> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let file = head[0].split([' ', '?']).nth(1).unwrap()[1..].to_owned();
    let manner = script.lock().unwrap()(&file);
    let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let range = range.map(|(first, last)| (first.parse::<usize>().unwrap(), last.parse::<usize>().unwrap()));
    let (status, more, mut body) = match (manner, fs::read(root.join(&file)), range) {
        (Manner::Status(status), ..) => (status, String::new(), Vec::new()),
        (Manner::RetryAfter(seconds), ..) => (429, format!("Retry-After: {seconds}\r\n"), Vec::new()),
        (Manner::Shortened(len), Ok(bytes), _) => (200, String::new(), bytes[..len.min(bytes.len())].to_vec()),
        (_, Err(_), _) => (404, String::new(), Vec::new()),
        (Manner::IgnoresRange, Ok(bytes), _) | (_, Ok(bytes), None) => (200, String::new(), bytes),
        (_, Ok(bytes), Some((first, _))) if first >= bytes.len() => (416, String::new(), Vec::new()),
        (_, Ok(bytes), Some((first, last))) => {
            let last = last.min(bytes.len() - 1);
            (206, format!("Content-Range: bytes {first}-{last}/{}\r\n", bytes.len()), bytes[first..=last].to_vec())
        }
    };
    let length = if manner == Manner::Endless { String::new() } else { format!("Content-Length: {}\r\n", body.len()) };
    if let Manner::CutsAfter(len) = manner {
        body.truncate(len);
    }
    log.lock().unwrap().push(Request { file, sent: body.len() });
    if manner == Manner::Silent {
        return io::copy(&mut stream, &mut io::sink()).map(drop);
    }
    stream.write_all(
        &[format!("HTTP/1.1 {status} -\r\nConnection: close\r\n{length}{more}\r\n").as_bytes(), &body].concat(),
    )?;
    if manner == Manner::Endless {
        io::copy(&mut io::repeat(0), &mut stream)?;
    }
    Ok(())
}
