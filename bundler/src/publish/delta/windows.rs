//! Gathers fresh bytes into windows of bounded size, and compresses them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use baler_loader::internal::{LocalContent, in_parallel};
use baler_manifest::site::{Blob, Span, Window};
use baler_manifest::{Hash, Manifest};

/// Each takes up to about 130 MiB.
const WINDOWS_AT_ONCE: usize = 2;

/// A range of a new content.
pub(super) struct Fresh {
    pub content: Hash,
    pub start: u64,
    pub len: u64,
}

#[derive(Default)]
pub(super) struct Windows {
    planned: Vec<Planned>,
    parts: usize,
}

#[derive(Default)]
struct Planned {
    part: usize,
    fresh: Vec<Fresh>,
    size: u64,
    base: BTreeSet<Span>,
    /// At least that of the base, whose spans may overlap.
    base_size: u64,
}

impl Windows {
    pub fn start_part(&mut self) {
        self.parts += 1;
    }

    /// Adds the next bytes of the stream. They and their `base` must fit in an empty window.
    pub fn add(&mut self, fresh: Fresh, base: Vec<Span>) {
        let (part, base) = (self.parts - 1, joined(base.into_iter().collect()));
        let more = |window: &Planned| base.iter().filter(|it| !window.base.contains(it)).map(|it| it.len).sum::<u64>();
        let fits = |window: &mut Planned| {
            window.part == part
                && window.size + fresh.len <= Window::MAX_SIZE
                && window.base_size + more(window) <= Window::MAX_BASE
        };
        let mut window = self.planned.pop_if(fits).unwrap_or(Planned { part, ..Planned::default() });
        window.size += fresh.len;
        window.base_size += more(&window);
        window.fresh.push(fresh);
        window.base.extend(base);
        self.planned.push(window);
    }

    /// Each window in order, with its part and its file in `folder`.
    pub fn compress(
        &self,
        old: &Manifest,
        local: &LocalContent,
        folder: &Path,
    ) -> io::Result<Vec<(usize, Window, PathBuf)>> {
        // The best level does only a few MB a second of bytes that are really new, and has to index the base too.
        let level = match self.planned.iter().map(|window| window.size + window.base_size).sum::<u64>() >> 20 {
            ..256 => 19,
            256..512 => 12,
            _ => 7,
        };
        let numbered: Vec<_> = self.planned.iter().enumerate().collect();
        let prefix = format!("{}-", old.hash());
        in_parallel(&numbered, WINDOWS_AT_ONCE, |&(number, planned)| {
            let (mut reader, spans) = (local.reader(), joined(planned.base.clone()));
            let mut plain = Vec::with_capacity(planned.size as usize);
            let mut base = Vec::with_capacity(planned.base_size as usize);
            planned.fresh.iter().try_for_each(|it| reader.read(it.content, it.start, it.len, &mut plain))?;
            for span in &spans {
                let content = old.asset_at(span.asset as usize).map(|asset| asset.hash()).unwrap_or_default();
                reader.read(content, span.start, span.len, &mut base)?;
            }
            let stored = old.codec().encode_delta(&plain, &base, level)?;
            let path = folder.join(format!("{prefix}{number}.window"));
            fs::write(&path, &stored)?;
            Ok((planned.part, Window { stored: Blob::of(&stored), size: planned.size, base: spans }, path))
        })
    }
}

/// The same bytes in the fewest spans.
fn joined(spans: BTreeSet<Span>) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::new();
    for span in spans.into_iter().filter(|span| span.len > 0) {
        match joined.last_mut() {
            Some(last) if last.asset == span.asset && span.start <= last.start + last.len => {
                last.len = last.len.max(span.start + span.len - last.start);
            }
            _ => joined.push(span),
        }
    }
    joined
}
