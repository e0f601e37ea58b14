//! One loose file: whether it has changed, and how to read it while an editor may write to it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use baler_manifest::Hash;
use baler_manifest::format::Hasher;

use super::stamp::Stamp;
use crate::SourceFile;

/// Up to this length a file is read whole when it is opened, so no later write can disturb its reader.
const SMALL: u64 = 256 << 10;
const ATTEMPTS: usize = 4;

pub(super) struct LooseFile {
    pub path: PathBuf,
    /// Stands for its content in the manifest. It differs after each change.
    pub version: Hash,
    stamp: Stamp,
    evidence: Mutex<Evidence>,
}

/// What shows that a file with the same stamp still has the same content.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// The stamp is enough.
    Stamp,
    /// It had just been written, so a second write might not show in the stamp. This is the hash of its content.
    Content(Hash),
    /// The same, but it was not hashed. It counts as changed once its stamp has settled.
    Missing,
    /// A load has found other content.
    Refuted,
}

impl LooseFile {
    /// `now` is from before the stamp was taken. Hashing takes bytes from `allowance`. `earlier` is its last version.
    pub fn new(path: PathBuf, stamp: Stamp, now: SystemTime, allowance: &mut u64, earlier: Option<Hash>) -> Self {
        let evidence = match (stamp.unsettled_for(now), allowance.checked_sub(stamp.size)) {
            (None, _) => Evidence::Stamp,
            (Some(_), None) => Evidence::Missing,
            (Some(_), Some(left)) => {
                *allowance = left;
                hash_file(&path, stamp).map_or(Evidence::Missing, Evidence::Content)
            }
        };
        let mut version = Hasher::default();
        version.field(path.as_os_str().as_encoded_bytes()).field(format!("{stamp:?} {earlier:?}"));
        if let Evidence::Content(hash) = evidence {
            version.field(hash.to_bytes());
        }
        Self { path, version: version.finish(), stamp, evidence: Mutex::new(evidence) }
    }

    pub fn size(&self) -> u64 {
        self.stamp.size
    }

    /// `now` is from before the stamp was taken.
    pub fn is_unchanged(&self, stamp: Stamp, now: SystemTime) -> bool {
        let (mut evidence, is_settled) = (self.evidence(), stamp.unsettled_for(now).is_none());
        match *evidence {
            _ if stamp != self.stamp => false,
            Evidence::Stamp => true,
            Evidence::Missing => !is_settled,
            Evidence::Content(hash) if hash_file(&self.path, stamp) == Some(hash) => {
                if is_settled {
                    *evidence = Evidence::Stamp;
                }
                true
            }
            Evidence::Content(_) | Evidence::Refuted => false,
        }
    }

    /// The file as it is now, which may not be as it was listed. It is never mapped, and gives one state or an error.
    pub fn open(&self, root: &Path) -> io::Result<SourceFile> {
        let metadata = fs::metadata(&self.path)?;
        if Stamp::of_path(&self.path, &metadata)? != self.stamp {
            *self.evidence() = Evidence::Refuted;
            if !metadata.is_file() || !self.path.canonicalize()?.starts_with(root) {
                return Err(io::Error::new(io::ErrorKind::NotFound, "it is no longer a file inside the folder"));
            }
        }
        let file = Arc::new(File::open(&self.path)?);
        let mut attempts = (0..ATTEMPTS).map(|_| self.open_state(&file));
        attempts.find(Result::is_ok).unwrap_or_else(|| self.open_state(&file))
    }

    fn open_state(&self, file: &Arc<File>) -> io::Result<SourceFile> {
        let now = SystemTime::now();
        let stamp = Stamp::of_file(file)?;
        let (state, unsettled) = (one_state(file.clone(), stamp), stamp.unsettled_for(now));
        if stamp.size > SMALL {
            // After this, any write shows in the stamp.
            unsettled.into_iter().for_each(std::thread::sleep);
            return Ok(state);
        }
        let bytes = state.read(0..stamp.size)?;
        if unsettled.is_some() && bytes != state.read(0..stamp.size)? {
            return Err(changed());
        }
        let mut evidence = self.evidence();
        if matches!(*evidence, Evidence::Content(hash) if hash != Hash::of(&bytes)) {
            *evidence = Evidence::Refuted;
        }
        Ok(SourceFile::from_bytes(bytes))
    }

    fn evidence(&self) -> MutexGuard<'_, Evidence> {
        self.evidence.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Its reads fail once the file no longer has `stamp`.
fn one_state(file: Arc<File>, stamp: Stamp) -> SourceFile {
    let content = SourceFile::copying(file.clone(), 0..stamp.size);
    SourceFile::from_reader(stamp.size, move |range| {
        let bytes = content.read(range);
        if Stamp::of_file(&file)?.has_same_content(stamp) { bytes } else { Err(changed()) }
    })
}

fn changed() -> io::Error {
    io::Error::other("it was changed while it was being read; load it again")
}

fn hash_file(path: &Path, stamp: Stamp) -> Option<Hash> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(stamp.size).read_to_end(&mut bytes).ok()?;
    Some(Hash::of(&bytes))
}
