//! Gathers fresh bytes into windows of bounded size, and codes each in the way that makes it smallest.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use baler_delta::near::{self, Effort};
use baler_loader::internal::in_parallel;
use baler_manifest::site::{Blob, Window};
use foldhash::{HashMap, HashSet};

use super::old::{Old, joined, total};
use super::rope::{Extent, Store};

/// Each takes up to about 160 MiB.
const WINDOWS_AT_ONCE: usize = 2;
const BEST_LEVEL: i32 = 19;
/// A level that is quick, and ranks two plans as the best level would.
const TRIAL_LEVEL: i32 = 5;
/// A window that this level makes smaller is not tried as near repeats.
const LEAST_NEAR: usize = 256;

/// Fresh bytes, and the old ranges that they probably repeat. It fits in a window.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Run {
    pub fresh: Vec<Extent>,
    pub base: Vec<Range<u64>>,
}

/// A window, and its file.
pub(super) type Stored = (Window, PathBuf);

/// A window in each version of the patch that has it.
pub(super) struct Codings {
    pub plain: Option<Stored>,
    pub best: Stored,
}

pub(super) struct Coder<'a> {
    pub old: &'a Old<'a>,
    pub store: &'a Store,
}

impl Run {
    fn size(&self) -> u64 {
        self.fresh.iter().map(|extent| extent.len).sum()
    }
}

/// Joins runs that follow each other, as far as they fit in one window.
pub(super) fn gather<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<Run> {
    let mut windows = Vec::<Run>::new();
    // The base's size is counted as if its ranges did not overlap.
    let (mut size, mut base_size, mut base) = (0, 0, HashSet::default());
    for run in runs {
        let more = |base: &HashSet<_>| {
            run.base.iter().filter(|it| !base.contains(it)).map(|it| it.end - it.start).sum::<u64>()
        };
        if windows.is_empty() || size + run.size() > Window::MAX_SIZE || base_size + more(&base) > Window::MAX_BASE {
            (size, base_size, base) = Default::default();
            windows.push(Run::default());
        }
        (size, base_size) = (size + run.size(), base_size + more(&base));
        let window = windows.last_mut().expect("one was just added");
        window.fresh.extend(&run.fresh);
        window.base.extend(run.base.iter().filter(|&range| base.insert(range)).cloned());
    }
    windows.into_iter().map(|window| Run { base: joined(window.base, 0), ..window }).collect()
}

impl Coder<'_> {
    /// About how many bytes `runs` will take.
    pub fn estimate(&self, runs: &[Run]) -> io::Result<u64> {
        let size = |window: &Run| {
            let (plain, base) = self.read(window)?;
            self.old.manifest.codec().encode_delta(&plain, &base, TRIAL_LEVEL).map(|stored| stored.len() as u64)
        };
        Ok(in_parallel(&gather(runs), WINDOWS_AT_ONCE, size)?.into_iter().sum())
    }

    /// Codes the windows of a patch's two versions, and writes their files into `folder`.
    pub fn code<'r>(&self, [plain, extended]: [&[&'r Run]; 2], folder: &Path) -> io::Result<HashMap<&'r Run, Codings>> {
        // The best level does only a few MB a second of bytes that are really new, and has to index the base too.
        let work = if plain.is_empty() { extended } else { plain };
        let level = match work.iter().map(|window| window.size() + total(&window.base)).sum::<u64>() >> 20 {
            ..256 => BEST_LEVEL,
            256..512 => 12,
            _ => 7,
        };
        let (is_plain, mut seen) = (HashSet::from_iter(plain), HashSet::default());
        let windows = Vec::from_iter(plain.iter().chain(extended).filter(|&window| seen.insert(window)).enumerate());
        let coded = in_parallel(&windows, WINDOWS_AT_ONCE, |&(number, window)| {
            let path = folder.join(format!("{}-{number}", self.old.manifest.hash()));
            self.codings(window, is_plain.contains(window), level, &path).map(|codings| (*window, codings))
        });
        coded.map(HashMap::from_iter)
    }

    fn codings(&self, window: &Run, needs_plain: bool, level: i32, path: &Path) -> io::Result<Codings> {
        let (codec, (plain, base)) = (self.old.manifest.codec(), self.read(window)?);
        let store = |file: Vec<u8>, is_near: bool| {
            let base = window.base.iter().flat_map(|range| self.old.spans(range.clone())).collect();
            let path = path.with_extension(if is_near { "near" } else { "window" });
            fs::write(&path, &file)
                .map(|()| (Window { stored: Blob::of(&file), size: window.size(), base, is_near }, path))
        };
        let trial = codec.encode_delta(&plain, &base, TRIAL_LEVEL)?.len();
        let effort = if level == BEST_LEVEL { Effort::Thorough } else { Effort::Quick };
        // Near repeats gain nothing on content that is compressed already, or on an edit of a few bytes.
        let may_gain = (LEAST_NEAR..plain.len() - plain.len() / 50).contains(&trial);
        let near = may_gain.then(|| near::encode(&plain, &base, effort)).transpose()?.flatten();
        let near = near.map(|coded| store(codec.seal(coded), true)).transpose()?;
        if let Some(best) = near.clone().filter(|near| !needs_plain && near.0.stored.size < trial as u64 * 2 / 3) {
            return Ok(Codings { plain: None, best });
        }
        let plain = store(codec.encode_delta(&plain, &base, level)?, false)?;
        let best = near.filter(|near| near.0.stored.size < plain.0.stored.size).unwrap_or_else(|| plain.clone());
        Ok(Codings { plain: Some(plain), best })
    }

    /// A window's fresh bytes and its base.
    fn read(&self, window: &Run) -> io::Result<(Vec<u8>, Vec<u8>)> {
        let mut reader = self.store.reader();
        let (mut plain, mut base) =
            (Vec::with_capacity(window.size() as usize), Vec::with_capacity(total(&window.base) as usize));
        window.fresh.iter().try_for_each(|&extent| reader.append(extent, &mut plain))?;
        let mut extents = window.base.iter().flat_map(|range| self.old.rope.slice(range.clone()));
        extents.try_for_each(|extent| reader.append(extent, &mut base)).map(|()| (plain, base))
    }
}
