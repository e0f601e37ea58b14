//! `baler serve`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use baler_manifest::format::check_name;
use tiny_http::{Header, Method, Request, Response, ResponseBox, Server};

use super::{Outcome, console};
use crate::Error;

/// Serve a build or a site to this machine, for development
#[derive(clap::Args)]
pub(super) struct Serve {
    /// A build's folder, a site, or a folder that holds them and your page
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8000)]
    port: u16,
}

impl Serve {
    pub fn run(&self) -> Outcome {
        let root = self.folder.canonicalize().map_err(Error::at(&self.folder))?;
        let server =
            Server::http((Ipv4Addr::LOCALHOST, self.port)).map_err(|why| format!("port {}: {why}", self.port))?;
        console::say(format_args!(
            "Serving `{}` at http://{}/; press Ctrl-C to stop",
            self.folder.display(),
            server.server_addr()
        ));
        for request in server.incoming_requests() {
            let response = answer(&root, &request);
            std::thread::spawn(move || request.respond(response));
        }
        Ok(())
    }
}

fn answer(root: &Path, request: &Request) -> ResponseBox {
    let header = |name| request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str());
    // Any page that the developer visits can send requests here, also under a name of its own that leads to 127.0.0.1.
    if !header("host").is_some_and(is_local) || !matches!(request.method(), Method::Get | Method::Head) {
        return Response::empty(403).boxed();
    }
    let origin = header("origin").filter(|origin| origin.split_once("://").is_some_and(|it| is_local(it.1)));
    let response = open(root, request.url(), header("range")).unwrap_or_else(|_| Response::empty(404).boxed());
    let headers =
        [("Cache-Control", "no-cache")].into_iter().chain(origin.map(|it| ("Access-Control-Allow-Origin", it)));
    headers.fold(response, with_header)
}

fn open(root: &Path, url: &str, range: Option<&str>) -> io::Result<ResponseBox> {
    let path = percent_encoding::percent_decode_str(url.split('?').next().unwrap_or_default()).decode_utf8_lossy();
    let name = format!("{}{}", path.trim_start_matches('/'), if path.ends_with('/') { "index.html" } else { "" });
    let path = root.join(&name).canonicalize()?;
    let is_public = check_name(&name).is_ok() && !name.split(['/', '\\']).any(|part| part.starts_with('.'));
    if !is_public || !path.starts_with(root) || !path.is_file() || holds_secret_key(&path)? {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut file = File::open(&path)?;
    let size = file.metadata()?.len();
    let range = range.and_then(|range| {
        let (first, last) = range.strip_prefix("bytes=")?.split_once('-')?;
        let (first, end) =
            (first.parse().ok()?, last.parse().map_or(size, |last: u64| size.min(last.saturating_add(1))));
        (first < end).then_some(first..end)
    });
    let part = range.clone().unwrap_or(0..size);
    file.seek(SeekFrom::Start(part.start))?;
    let (status, len) = (if range.is_some() { 206 } else { 200 }, part.end - part.start);
    let response = Response::new(status.into(), Vec::new(), file.take(len), Some(len as usize), None).boxed();
    let content_range = range.map(|it| format!("bytes {}-{}/{size}", it.start, it.end - 1));
    let kind = match path.extension().and_then(|it| it.to_str()) {
        Some("html") => "text/html",
        Some("js" | "mjs") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    Ok([("Content-Type", kind)]
        .into_iter()
        .chain(content_range.as_deref().map(|it| ("Content-Range", it)))
        .fold(response, with_header))
}

/// The tutorial's key lies beside its site.
fn holds_secret_key(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(4096).read_to_end(&mut start)?;
    Ok(encoding_rs::UTF_8.decode(&start).0.parse::<crate::publish::SecretKey>().is_ok())
}

fn is_local(host: &str) -> bool {
    ["localhost", "127.0.0.1", "[::1]"]
        .iter()
        .any(|name| host.strip_prefix(name).is_some_and(|port| port.is_empty() || port.starts_with(':')))
}

fn with_header(response: ResponseBox, (name, value): (&str, &str)) -> ResponseBox {
    Header::from_bytes(name, value).into_iter().fold(response, Response::with_header)
}
