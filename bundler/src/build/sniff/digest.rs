//! One pass over a file that gives its hash and looks for a secret key.
//!
//! Whoever first hashes a file does it with this, so no content with a known hash has gone unsearched.

use baler_manifest::Hash;
use baler_manifest::format::Hasher;

use crate::secret_key::{LONGEST_SPELLING, holds_key};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Digest {
    pub hash: Hash,
    pub holds_key: bool,
}

pub(crate) struct Digester {
    hasher: Hasher,
    searches: bool,
    holds_key: bool,
    /// The end of what has been searched, as a key may lie across two pieces.
    tail: Vec<u8>,
}

impl Digest {
    /// Of bytes that are known to hold no key.
    pub fn of_searched(bytes: &[u8]) -> Self {
        Self { hash: Hash::of(bytes), holds_key: false }
    }
}

impl Digester {
    /// Content that has been searched before needs only its hash confirmed.
    pub fn new(searches: bool) -> Self {
        Self { hasher: Hasher::default(), searches, holds_key: false, tail: Vec::new() }
    }

    pub fn update(&mut self, piece: &[u8], is_last: bool) {
        self.hasher.update(piece);
        if self.searches {
            self.search(piece, is_last);
        }
    }

    /// Looks for a key, and leaves the hash alone.
    pub fn search(&mut self, piece: &[u8], is_last: bool) {
        if !self.tail.is_empty() {
            self.tail.extend_from_slice(&piece[..piece.len().min(LONGEST_SPELLING)]);
            self.holds_key |= holds_key(&self.tail);
        }
        self.holds_key |= holds_key(piece);
        if !is_last {
            // Every piece but the last is longer than a key.
            self.tail = piece[piece.len().saturating_sub(LONGEST_SPELLING)..].to_vec();
        }
    }

    pub fn finish(&self) -> Digest {
        Digest { hash: self.hasher.finish(), holds_key: self.holds_key }
    }
}
