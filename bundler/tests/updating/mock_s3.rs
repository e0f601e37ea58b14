//! An S3 store on loopback that keeps its files in memory, and misbehaves as real ones do.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

#[derive(Debug, Clone)]
pub struct Call {
    pub method: String,
    /// From the bucket.
    pub key: String,
    pub query: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub enum Quirk {
    None,
    /// Answers with a status and an error's code.
    Refuses(u16, &'static str),
    /// Answers 200 with this text.
    Says(String),
    Redirects(&'static str),
    HangsUp,
    /// Does as it is asked, and then hangs up.
    LosesAnswer,
    IgnoresConditions,
}

#[derive(Default)]
pub struct State {
    pub files: BTreeMap<String, Vec<u8>>,
    pub calls: Vec<Call>,
    parts: BTreeMap<u32, Vec<u8>>,
}

pub struct MockS3 {
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct Answer(u16, String, Vec<u8>);

impl MockS3 {
    pub fn new(script: impl FnMut(&Call) -> Quirk + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let store = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let (state, mut script) = (store.state.clone(), script);
        let mut serve = move |mut stream: TcpStream| -> io::Result<()> {
            let call = read_call(&stream)?;
            let Some(Answer(status, headers, body)) = state.lock().unwrap().answer(script(&call), &call) else {
                return Ok(());
            };
            let len = body.len();
            write!(stream, "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {len}\r\n{headers}\r\n")?;
            stream.write_all(if call.method == "HEAD" { &[] } else { &body })
        };
        thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(serve(stream))));
        store
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    fn answer(&mut self, quirk: Quirk, call: &Call) -> Option<Answer> {
        self.calls.push(call.clone());
        match quirk {
            Quirk::None => Some(self.obey(call)),
            Quirk::Refuses(status, code) => Some(error(status, code)),
            Quirk::Says(text) => Some(ok(text)),
            Quirk::Redirects(region) => Some(Answer(301, format!("x-amz-bucket-region: {region}\r\n"), Vec::new())),
            Quirk::HangsUp => None,
            Quirk::LosesAnswer => {
                self.obey(call);
                None
            }
            Quirk::IgnoresConditions => Some(self.obey(&Call { headers: BTreeMap::new(), ..call.clone() })),
        }
    }

    fn obey(&mut self, Call { method, key, query, headers, body }: &Call) -> Answer {
        let tag = |bytes: &Vec<u8>| format!("\"{}\"", blake3::hash(bytes));
        let tagged = |bytes: &Vec<u8>, body: Vec<u8>| Answer(200, format!("ETag: {}\r\n", tag(bytes)), body);
        let current = self.files.get(key);
        match &**method {
            "GET" if query.contains_key("list-type") => self.list(query),
            "GET" | "HEAD" => current.map_or(error(404, "NoSuchKey"), |bytes| tagged(bytes, bytes.clone())),
            "POST" if query.contains_key("uploads") => {
                ok("<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>".into())
            }
            "PUT" if query.contains_key("partNumber") => {
                self.parts.insert(query["partNumber"].parse().unwrap(), body.clone());
                tagged(body, Vec::new())
            }
            "POST" => {
                self.files.insert(key.clone(), std::mem::take(&mut self.parts).into_values().flatten().collect());
                ok("<CompleteMultipartUploadResult></CompleteMultipartUploadResult>".into())
            }
            "PUT" if headers.contains_key("if-none-match") && current.is_some() => error(412, "PreconditionFailed"),
            "PUT" if headers.get("if-match").is_some_and(|seen| Some(seen) != current.map(tag).as_ref()) => {
                error(412, "PreconditionFailed")
            }
            "PUT" => {
                self.files.insert(key.clone(), body.clone());
                tagged(body, Vec::new())
            }
            _ => {
                self.files.remove(key);
                ok(String::new())
            }
        }
    }

    /// Two files a page, so that every listing needs its continuation.
    fn list(&self, query: &BTreeMap<String, String>) -> Answer {
        let after = query.get("continuation-token").map_or("", String::as_str);
        let files = self.files.iter().filter(|(key, _)| key.starts_with(&query["prefix"]) && key.as_str() > after);
        let page: Vec<_> = files.take(2).collect();
        let entry = |(key, bytes): &(&String, &Vec<u8>)| {
            let (size, time) = (bytes.len(), "<LastModified>2026-01-01T00:00:00.000Z</LastModified>");
            format!("<Contents><Key>{key}</Key><Size>{size}</Size>{time}</Contents>")
        };
        let next = page.get(1).map(|(key, _)| format!("<NextContinuationToken>{key}</NextContinuationToken>"));
        ok(format!("<ListBucketResult>{}</ListBucketResult>", page.iter().map(entry).chain(next).collect::<String>()))
    }
}

fn ok(text: String) -> Answer {
    Answer(200, String::new(), text.into_bytes())
}

fn error(status: u16, code: &str) -> Answer {
    Answer(status, String::new(), format!("<Error><Code>{code}</Code></Error>").into_bytes())
}

fn read_call(stream: &TcpStream) -> io::Result<Call> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let (method, target) = head.first().and_then(|line| line.split_once(' ')).ok_or(io::ErrorKind::UnexpectedEof)?;
    let target = target.trim_end_matches(" HTTP/1.1");
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let pair = |text: &str, mark: &str| {
        let (name, value) = text.split_once(mark)?;
        Some((name.to_owned(), percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned()))
    };
    let headers: BTreeMap<_, _> = head.iter().filter_map(|line| pair(line, ": ")).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |len| len.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let (key, query) = (path.trim_start_matches("/bucket/").to_owned(), query.split('&'));
    Ok(Call { method: method.to_owned(), key, query: query.filter_map(|it| pair(it, "=")).collect(), headers, body })
}
