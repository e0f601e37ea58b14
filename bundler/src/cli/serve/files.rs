//! The files of the folder that is served.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use baler_manifest::format::check_name;
use tiny_http::{Response, ResponseBox};

use super::with_header;
use crate::cli::keys::is_private_key;

pub(super) fn open(root: &Path, url: &str, range: Option<&str>) -> io::Result<ResponseBox> {
    let path = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    let name = format!("{}{}", path.trim_start_matches('/'), if path.ends_with('/') { "index.html" } else { "" });
    let path = root.join(&name).canonicalize()?;
    let is_public = check_name(&name).is_ok() && !name.split(['/', '\\']).any(|part| part.starts_with('.'));
    // The tutorial's key lies beside its site.
    if !is_public || !path.starts_with(root) || !path.is_file() || is_private_key(&path)? {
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
