//! One file of a project, with what is known of its content.

use baler_manifest::Hash;

use crate::build::cache::{FileFacts, Records};
use crate::build::sniff::ContentKind;
use crate::build::stamped_file::StampedFile;
use crate::scan::{MAX_SCAN_SIZE, Scanners};

pub(crate) struct SourceFile {
    pub file: StampedFile,
    pub facts: FileFacts,
    /// False while `facts` are about an earlier state of the file. They hold again if the hash turns out the same.
    pub(super) is_examined: bool,
    /// It is excluded, and listed only because a cooker reads it.
    pub is_only_input: bool,
    /// Whether this phase has read all of it.
    pub was_read: bool,
    /// Its content, if that was kept for packing.
    pub bytes: Option<Box<[u8]>>,
}

impl SourceFile {
    pub(super) fn recall(file: StampedFile, records: &mut Records<'_>) -> Self {
        let unknown = || (FileFacts::new(ContentKind::default(), None), false);
        let (facts, is_examined) = records.take(&file.name, file.stamp).unwrap_or_else(unknown);
        Self { file, facts, is_examined, is_only_input: false, was_read: false, bytes: None }
    }

    pub fn hash(&self) -> Option<Hash> {
        self.facts.digest().filter(|_| self.is_examined).map(|digest| digest.hash)
    }

    pub(super) fn is_scannable(&self, scanners: &Scanners) -> bool {
        self.file.size() <= MAX_SCAN_SIZE && scanners.claims(&self.file.name)
    }
}
