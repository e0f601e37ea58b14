//! Reads the traces that games record.

use std::path::Path;

use baler_loader::trace::{Entry, HEADER, HEADER_1, Record};
use baler_manifest::Cause;

use crate::error::Error;

const MAX_SIZE: u64 = 1 << 30;

/// One run of a game, in order.
pub(crate) struct Trace(pub Vec<Entry<'static>>);

impl Trace {
    /// A last line that is cut short is dropped, as a crash leaves one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let size = path.metadata().map_err(Error::at(path))?.len();
        Cause::within(size, MAX_SIZE, "bytes in a trace").map_err(Error::at(path))?;
        let bytes = std::fs::read(path).map_err(Error::at(path))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let fault = |line: usize, message: String| Error::Settings { path: path.to_owned(), line: Some(line), message };
        let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()).peekable();
        match lines.next().unwrap_or(("", 1)) {
            (HEADER | HEADER_1, _) => {}
            (line, number) if line.contains("baler_trace") => {
                return Err(fault(number, "this trace is from a newer Baler".into()));
            }
            (_, number) => return Err(fault(number, "this is no trace of Baler's".into())),
        }
        let mut entries = Vec::new();
        while let Some((line, number)) = lines.next() {
            match serde_json::from_str(line) {
                Ok(entry) => entries.push(entry),
                Err(_) if lines.peek().is_none() => {}
                Err(error) => return Err(fault(number, format!("this line of the trace is damaged: {error}"))),
            }
        }
        Ok(Self(entries))
    }

    /// Each asset that the game asked for, with the mark at that time, which is empty before the first.
    pub fn requested(&self) -> Vec<(&str, &str)> {
        let (mut mark, mut requested) = ("", Vec::new());
        for (_, record) in &self.0 {
            match record {
                Record::Mark(name) => mark = name.trim(),
                Record::Request(_, assets) => requested.extend(assets.iter().map(|asset| (&**asset, mark))),
                Record::Stream(asset) | Record::StreamStart(_, asset, ..) => requested.push((asset, mark)),
                _ => {}
            }
        }
        requested
    }
}
