//! Writes a trace. Lines are gathered, and go out whenever the game has got something, so a crash loses little.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::View;
use crate::trace::{HEADER, Record, VARIABLE, check_replaceable};

const MOST_GATHERED: usize = 32 << 10;

pub(crate) struct Tracer {
    file: File,
    started: Instant,
    lines: Vec<u8>,
    /// Something was read since the last write. Requests for what is resident come too often for a write each.
    has_news: bool,
    /// The environment asked for it, and not the game.
    pub is_from_environment: bool,
}

impl Tracer {
    /// It replaces nothing but an earlier trace.
    pub fn create(path: &Path) -> io::Result<Self> {
        check_replaceable(path)?;
        let mut file = File::create(path)?;
        file.write_all(format!("{HEADER}\n").as_bytes())?;
        Ok(Self { file, started: Instant::now(), lines: Vec::new(), has_news: false, is_from_environment: false })
    }

    /// A process's second loader adds `.2` to the name, and so on.
    pub fn from_environment(view: &View) -> Option<Self> {
        static LOADERS: AtomicUsize = AtomicUsize::new(1);
        let mut path = std::env::var_os(VARIABLE).filter(|path| !path.is_empty() && !view.is_encrypted())?;
        if let number @ 2.. = LOADERS.fetch_add(1, Ordering::Relaxed) {
            path.push(format!(".{number}"));
        }
        let path = PathBuf::from(path);
        // The game goes on, but whoever set the variable should hear of it.
        let complain = |error| drop(writeln!(io::stderr(), "{VARIABLE}: `{}`: {error}", path.display()));
        let mut tracer = Self::create(&path).map_err(complain).ok()?;
        tracer.is_from_environment = true;
        Some(tracer)
    }

    pub fn add(&mut self, record: &Record<'_>) -> io::Result<()> {
        serde_json::to_writer(&mut self.lines, &(self.started.elapsed().as_micros() as u64, record))?;
        self.lines.push(b'\n');
        self.has_news |= matches!(record, Record::Load(..));
        let is_due = match record {
            Record::Mark(_) | Record::StreamStart(..) | Record::StreamEnd(..) => true,
            Record::End(..) => self.has_news,
            _ => false,
        };
        if is_due || self.lines.len() > MOST_GATHERED { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let result = self.file.write_all(&self.lines);
        self.lines.clear();
        self.has_news = false;
        result
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
