//! Reads a channel's releases, each of which names the one before it by hash.

use baler_manifest::site::{Blob, Catalogue, Kind, Release, SignedRelease, channel_file, check_channel};
use baler_manifest::{Cause, ContentKey, Hash, Manifest};

use super::store::SiteStore;
use crate::error::Error;
use crate::remote::Version;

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
    /// The channels' names, sorted.
    pub(super) fn channels(&self) -> Result<Vec<String>, Error> {
        let name = |key: &str| Some(key.strip_prefix("channels/")?.strip_suffix(".release")?.to_owned());
        Ok(self.remote.list("channels")?.iter().filter_map(|file| name(&file.key)).collect())
    }

    pub(super) fn expect_channels(&self) -> Result<Vec<String>, Error> {
        let channels = self.channels()?;
        if channels.is_empty() { Err(self.fault("channels", "nothing is published here")) } else { Ok(channels) }
    }

    /// What a channel holds now, if it exists.
    pub(super) fn head(&self, channel: &str) -> Result<Option<(Entry, Version)>, Error> {
        check_channel(channel).map_err(|why| self.fault("channels", why))?;
        let file = channel_file(channel);
        let Some((bytes, version)) = self.remote.get_versioned(&file, SignedRelease::MAX_LEN)? else { return Ok(None) };
        let mend = "to mend it, copy the channel's newest file in `releases/` over it";
        let entry = Entry::parse(&bytes).map_err(|cause| match cause {
            Cause::TooNew { .. } => self.fault(&file, cause),
            _ => self.fault(&file, format!("{cause}; {mend}")),
        })?;
        Ok(Some((entry, version)))
    }

    pub(super) fn newest(&self, channel: &str) -> Result<Entry, Error> {
        let absent = || self.fault(&channel_file(channel), "nothing is published in this channel");
        self.head(channel)?.map(|(entry, _)| entry).ok_or_else(absent)
    }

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
