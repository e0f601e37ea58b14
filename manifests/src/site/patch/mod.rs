//! What turns one release into another: the facts that changed, and how to make each new content.
//!
//! New content is made of ranges of old assets and of *fresh* bytes. The fresh bytes of many assets are one stream, cut
//! into windows, and each window is compressed against a base of old ranges.
//!
//! Version 2 adds what programs, compressed files and whole games need. A browser reads only version 1.

mod apply;
mod facts;
#[cfg(feature = "delta")]
mod making;
#[cfg(feature = "delta")]
mod pipeline;
#[cfg(feature = "delta")]
mod source;
mod stored;

pub use apply::{Maker, Materials};
#[cfg(feature = "delta")]
pub use source::{Source, Stream};

use crate::manifest::Draft;
use crate::{Cause, Hash, Manifest};

use super::Blob;

/// How to make the content of a new release's assets. An asset that it does not mention is as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Patch {
    /// Whether it has version 2.
    pub is_extended: bool,
    /// Old content that is unpacked before it is used. A [`Span`] numbers these after the old assets.
    #[cfg(feature = "delta")]
    pub sources: Vec<Source>,
    /// The hash of each content that the targets make, in turn, for a client that does not make them all. The codec has sealed it.
    pub hashes: Blob,
    /// What a client can take or leave.
    pub parts: Vec<Part>,
    /// Assets whose content is that of another.
    pub aliases: Vec<Alias>,
}

/// Some new contents, and the stream of their fresh bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Part {
    /// The assets that it makes.
    pub targets: Vec<Target>,
    /// Their fresh bytes, in order.
    pub windows: Vec<Window>,
    /// It is for players who lack the bases of another part, which makes the same content in fewer bytes.
    pub is_fallback: bool,
}

/// One new content, or several that follow each other in a large file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Target {
    /// An asset of the new release that has it.
    pub asset: u32,
    /// Its pieces, in order.
    pub steps: Vec<Step>,
    /// The lengths of the contents of `asset` and the assets after it. It is empty if the steps make just one content.
    #[cfg(feature = "delta")]
    pub sizes: Vec<u64>,
    /// The steps make an unpacked form, from which the contents are packed.
    pub is_unpacked: bool,
}

/// One piece of a new content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Old bytes as they are.
    Copy(Span),
    /// So many bytes from the stream.
    Fresh(u64),
}

/// A range of an asset of the old release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The asset's index in the old manifest.
    pub asset: u32,
    /// The first byte.
    pub start: u64,
    /// How many bytes.
    pub len: u64,
}

/// A piece of a stream.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    /// Its file.
    pub stored: Blob,
    /// Its plain length.
    pub size: u64,
    /// What it is compressed against.
    pub base: Vec<Span>,
    /// It is coded as near repeats of its base, and not as one zstd frame.
    pub is_near: bool,
}

/// An asset of the new release that needs no bytes of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Alias {
    /// The asset's index in the new manifest.
    pub asset: u32,
    /// Whose content it has.
    pub origin: Origin,
}

/// The asset whose content an [`Alias`] has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// One of the old release.
    Old(u32),
    /// A target's.
    New(u32),
}

/// A patch's file, decoded against the old manifest.
pub struct Outline {
    /// Every [`Span`] in it lies in its old asset, and the windows are just as long as the fresh steps.
    pub patch: Patch,
    old: Manifest,
    /// The facts that went and came, as they are stored.
    changes: Vec<u8>,
}

impl Patch {
    /// The most bytes in a patch's file, stored or plain.
    pub const MAX_LEN: u64 = 32 << 20;

    /// The ranges of old assets that a part reads.
    #[cfg(feature = "delta")]
    pub fn reads(&self, part: &Part) -> Vec<Span> {
        source::resolve(&self.sources, part.spans().collect())
    }

    /// The assets that its targets make, with their sizes.
    pub fn contents(&self) -> impl Iterator<Item = (u32, u64)> {
        #[cfg(feature = "delta")]
        return self.targets().flat_map(Target::contents);
        #[cfg(not(feature = "delta"))]
        self.targets().map(|target| (target.asset, target.size()))
    }

    /// All parts' targets.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.parts.iter().flat_map(|part| &part.targets)
    }
}

impl Part {
    /// All that it reads of the old assets and the sources.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let steps = self.targets.iter().flat_map(|target| &target.steps);
        let copies = steps.filter_map(|step| if let Step::Copy(span) = step { Some(*span) } else { None });
        copies.chain(self.windows.iter().flat_map(|window| window.base.iter().copied()))
    }

    /// The bytes in its files.
    pub fn stored_size(&self) -> u64 {
        self.windows.iter().map(|window| window.stored.size).sum()
    }
}

impl Target {
    /// The assets that it makes, with their sizes.
    #[cfg(feature = "delta")]
    pub fn contents(&self) -> impl Iterator<Item = (u32, u64)> {
        let size = |place: usize| self.sizes.get(place).copied().unwrap_or_else(|| self.size());
        (0..self.sizes.len().max(1)).map(move |place| (self.asset.wrapping_add(place as u32), size(place)))
    }

    /// The length of what its steps make.
    pub fn size(&self) -> u64 {
        let len = |&(Step::Copy(Span { len, .. }) | Step::Fresh(len))| len;
        self.steps.iter().map(len).fold(0, u64::saturating_add)
    }

    /// How much of it comes from the stream.
    pub fn fresh_size(&self) -> u64 {
        self.steps.iter().map(|step| if let Step::Fresh(len) = step { *len } else { 0 }).fold(0, u64::saturating_add)
    }
}

impl Window {
    /// The most plain bytes in one.
    pub const MAX_SIZE: u64 = 8 << 20;
    /// The most bytes in its base.
    pub const MAX_BASE: u64 = 24 << 20;
}

impl Outline {
    /// The manifest that the patch starts from.
    pub fn old(&self) -> &Manifest {
        &self.old
    }

    /// Makes the new manifest. `made` gives the hash of each asset that a target makes, in turn. `kept` gives the hash
    /// for one that the old manifest has, since in a chain that manifest may not have the true one.
    pub fn manifest(&self, made: impl FnMut(u32) -> Hash, kept: impl Fn(Hash) -> Hash) -> Result<Manifest, Cause> {
        let mut draft = facts::draft(&stored::new_facts(&self.changes, facts::of(&self.old))?)?;
        self.fill(&mut draft, made, kept).ok_or(Cause::Damaged("it names an asset that does not exist"))?;
        draft.finish_with(self.old.codec())
    }

    fn fill(
        &self,
        draft: &mut Draft<'_>,
        mut made: impl FnMut(u32) -> Hash,
        kept: impl Fn(Hash) -> Hash,
    ) -> Option<()> {
        let mut old = self.old.assets().peekable();
        for asset in &mut draft.assets {
            while old.next_if(|old| old.path() < asset.path).is_some() {}
            if let Some(old) = old.peek().filter(|old| old.path() == asset.path) {
                (asset.hash, asset.size) = (kept(old.hash()), old.size());
            }
        }
        for (index, size) in self.patch.contents() {
            let asset = draft.assets.get_mut(index as usize)?;
            (asset.hash, asset.size) = (made(index), size);
        }
        for alias in &self.patch.aliases {
            let content = match alias.origin {
                Origin::Old(index) => self.old.asset_at(index as usize).map(|old| (kept(old.hash()), old.size())),
                Origin::New(index) => draft.assets.get(index as usize).map(|new| (new.hash, new.size)),
            };
            let asset = draft.assets.get_mut(alias.asset as usize)?;
            (asset.hash, asset.size) = content?;
        }
        Some(())
    }
}
