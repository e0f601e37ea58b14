//! Reads a channel's releases, each of which names the one before it by hash.

use baler_manifest::site::{Blob, Catalogue, Kind, Release, SignedRelease};
use baler_manifest::{Cause, ContentKey, Hash, Manifest};

use super::store::SiteStore;
use crate::error::Error;

#[derive(Clone)]
pub(super) struct Entry {
    pub signed: SignedRelease,
    pub release: Release,
}

impl Entry {
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        let signed = SignedRelease::parse(bytes)?;
        Ok(Self { release: signed.claims()?, signed })
    }
}

impl SiteStore {
    /// `newest`, and those before it that have not been pruned. Each is read when it is asked for.
    pub(super) fn history(&self, newest: Entry) -> impl Iterator<Item = Result<Entry, Error>> {
        let mut records = self.records(newest);
        let if_kept = |entry: Entry| {
            Ok(self.remote.exists(&Kind::Catalogue.file(entry.release.catalogue.hash))?.then_some(entry))
        };
        records.next().into_iter().chain(records.filter_map(move |entry| entry.and_then(if_kept).transpose()))
    }

    /// As [`history`](Self::history), with the records of pruned releases that lead on to an older one that is kept.
    pub(super) fn records(&self, newest: Entry) -> impl Iterator<Item = Result<Entry, Error>> {
        let mut previous = newest.release.previous;
        std::iter::once(Ok(newest)).chain(std::iter::from_fn(move || {
            let entry = self.earlier(previous.take()?).transpose()?;
            Some(entry.inspect(|entry| previous = entry.release.previous))
        }))
    }

    pub(super) fn blob(&self, kind: Kind, blob: Blob) -> Result<Vec<u8>, Error> {
        let file = kind.file(blob.hash);
        let bytes = self.remote.get(&file, blob.size)?.ok_or_else(|| self.fault(&file, "it is missing"))?;
        blob.check(&bytes).map_err(|cause| self.fault(&file, cause))?;
        Ok(bytes)
    }

    pub(super) fn catalogue(&self, release: &Release) -> Result<Catalogue, Error> {
        let bytes = self.blob(Kind::Catalogue, release.catalogue)?;
        Catalogue::parse(&bytes).map_err(|cause| self.fault(&Kind::Catalogue.file(release.catalogue.hash), cause))
    }

    pub(super) fn manifest(&self, release: &Release, keys: &[ContentKey]) -> Result<(Manifest, Catalogue), Error> {
        let catalogue = self.catalogue(release)?;
        let manifest = catalogue.open_manifest(&self.blob(Kind::Manifest, catalogue.manifest)?, release, keys);
        Ok((manifest.map_err(|cause| self.fault(&Kind::Manifest.file(catalogue.manifest.hash), cause))?, catalogue))
    }

    fn earlier(&self, hash: Hash) -> Result<Option<Entry>, Error> {
        let file = Kind::Release.file(hash);
        let Some(bytes) = self.remote.get(&file, SignedRelease::MAX_LEN)? else { return Ok(None) };
        let check = |entry: Entry| Cause::unless(entry.signed.hash() == hash, "it was altered").map(|()| Some(entry));
        Entry::parse(&bytes).and_then(check).map_err(|cause| self.fault(&file, cause))
    }
}
