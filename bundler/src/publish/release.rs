//! Adds a release to a channel: its content, then its patches, then its record, and last the channel's pointer.

use std::sync::Arc;
use std::time::SystemTime;

use baler_loader::Build;
use baler_manifest::site::{Blob, Catalogue, Kind, Release, SignedRelease, channel_file};
use baler_manifest::{ContentKey, Hash};

use super::changes::{Changes, Content};
use super::history::Entry;
use super::lease::{self, Activity};
use super::mirror::Mirror;
use super::patches::Patcher;
use super::publication::{Preview, Publication, Published};
use super::store::SiteStore;
use super::terms;
use super::upload::{UploadMode, Uploader};
use crate::error::Error;
use crate::remote::Version;

pub(super) struct Releaser<'a> {
    site: &'a SiteStore,
    publication: &'a Publication,
    mirror: Arc<Mirror>,
}

/// A build on its way to being a release.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    build: &'a Build,
    is_overlay: bool,
    requires: Option<u64>,
    /// In a rollback, the number of the release that comes back.
    restores: Option<u64>,
}

impl<'a> Releaser<'a> {
    /// Refuses a wrong channel or key before anything is written.
    pub fn new(site: &'a Arc<SiteStore>, publication: &'a Publication) -> Result<Self, Error> {
        if publication.keys.len() > SignedRelease::MAX_SIGNATURES {
            let why = format!("a release can be signed with at most {} keys", SignedRelease::MAX_SIGNATURES);
            return Err(site.fault(&channel_file(&publication.channel), why));
        }
        let releaser = Self { site, publication, mirror: Mirror::new(site.clone(), &publication.content_keys)? };
        releaser.head()?;
        Ok(releaser)
    }

    pub fn publish(&self, build: &Build, is_overlay: bool) -> Result<Published, Error> {
        let &Publication { requires, repairs, .. } = self.publication;
        let (candidate, head) =
            (Candidate { build, is_overlay, requires, restores: None }, self.head()?.map(|it| it.0));
        // What will be refused is refused before anything is uploaded.
        self.guard(candidate, head.as_ref())?;
        self.draft(candidate, Blob::default(), head.as_ref(), &mut Vec::new())?;
        lease::hold(self.site, Activity::Publish, || {
            let uploader = Uploader::new(self.site, if repairs { UploadMode::All } else { UploadMode::Lacking })?;
            let catalogue = uploader.build(build, self.mirror.folder())?;
            // The channel's pointer is a copy of its newest record.
            if repairs && let Some(text) = self.site.remote.get(&self.file(), SignedRelease::MAX_LEN)? {
                uploader.blob(Kind::Release, &text)?;
            }
            self.release(candidate, &catalogue, &uploader, head.as_ref().map(|head| head.release.manifest))
        })
    }

    pub fn preview(&self, build: &Build, is_overlay: bool) -> Result<Preview, Error> {
        let &Publication { requires, repairs, replaces, .. } = self.publication;
        let (candidate, head) =
            (Candidate { build, is_overlay, requires, restores: None }, self.head()?.map(|it| it.0));
        let (changes, refusal) = self.compare(candidate, head.as_ref())?;
        let uploader = Uploader::new(self.site, if repairs { UploadMode::All } else { UploadMode::Lacking })?.dry();
        let catalogue = uploader.blob(Kind::Catalogue, &uploader.build(build, self.mirror.folder())?.to_bytes())?;
        let mut warnings = Vec::new();
        let release = self.draft(candidate, catalogue, head.as_ref(), &mut warnings)?;
        let same = head.as_ref().filter(|head| self.adds_nothing(head, &release));
        let (files_to_upload, bytes_to_upload) = uploader.totals();
        Ok(Preview {
            release: same.map_or(&release, |head| &head.release).into(),
            is_new: same.is_none(),
            changes,
            files_to_upload,
            bytes_to_upload,
            refusal: refusal.filter(|_| !replaces),
            warnings,
        })
    }

    pub fn rollback(&self, sequence: Option<u64>) -> Result<Published, Error> {
        lease::hold(self.site, Activity::Publish, || {
            let (head, _) = self.head()?.ok_or_else(|| self.site.fault(&self.file(), "it is gone"))?;
            let repeated = head.release.restores.filter(|_| sequence.is_none());
            let was_encrypted = head.release.content_key.is_some();
            let release = if repeated.is_some() { head.release } else { self.find_earlier(head, sequence)? };

            let (build, catalogue) = self.mirror.open(&release)?;
            let uploader = Uploader::new(self.site, UploadMode::Lacking)?;
            for (bundle, stored) in build.manifest().bundles().zip(&catalogue.bundles) {
                if !uploader.has_whole(&build, bundle, *stored) {
                    return Err(self.site.fault(&stored.file(), "it is missing or damaged; publish that build again"));
                }
            }
            let (requires, restores) =
                (self.publication.requires.or(Some(release.requires)), repeated.or(Some(release.sequence)));
            let candidate = Candidate { build: &build, is_overlay: release.is_overlay, requires, restores };
            let mut published = self.release(candidate, &catalogue, &uploader, None)?;
            published.warnings.extend(repeated.map(|number| {
                format!("the channel was rolled back to release {number} already; to go elsewhere, name a release")
            }));
            if was_encrypted && release.content_key.is_none() {
                published
                    .warnings
                    .push(format!("release {} is not encrypted, so the channel no longer is", release.sequence));
            }
            Ok(published)
        })
    }

    fn file(&self) -> String {
        channel_file(&self.publication.channel)
    }

    /// The newest release, which vouches for all before it. Signing after a forged one would adopt what it names.
    fn head(&self) -> Result<Option<(Entry, Version)>, Error> {
        let Publication { channel, keys, .. } = self.publication;
        let Some((entry, version)) = self.site.head(channel)? else { return Ok(None) };
        let why = if !keys.is_empty() && !keys.iter().any(|key| entry.signed.is_signed_by(&key.public_key())) {
            "it is not signed with this key, so players would refuse the release; to change keys, sign with both"
        } else if entry.release.channel != *channel {
            "it is a copy of another channel's release; delete it, and publish to this channel anew"
        } else {
            return Ok(Some((entry, version)));
        };
        Err(self.site.fault(&self.file(), why))
    }

    /// Release `sequence`, or else the last with other content than `head`.
    fn find_earlier(&self, head: Entry, sequence: Option<u64>) -> Result<Release, Error> {
        let current = head.release.manifest;
        let is_meant = |release: &Release| sequence.map_or(release.manifest != current, |it| it == release.sequence);
        let found = self.site.history(head).find(|entry| entry.as_ref().map_or(true, |it| is_meant(&it.release)));
        let what = sequence.map_or("earlier release with other content".to_owned(), |it| format!("release {it}"));
        let why = format!("it has no {what}; `baler releases` lists those that are kept");
        Ok(found.ok_or_else(|| self.site.fault(&self.file(), why))??.release)
    }

    /// The changes from `head`, and any objection to them.
    fn compare(&self, candidate: Candidate<'_>, head: Option<&Entry>) -> Result<(Changes, Option<String>), Error> {
        let new = Content { manifest: candidate.build.manifest(), is_overlay: candidate.is_overlay };
        let old = match head.map(|head| &head.release) {
            Some(release) if release.manifest == new.manifest.hash() => return Ok((Changes::default(), None)),
            Some(release) if release.content_key.is_some() && new.manifest.content_key().is_none() => {
                let why = "the channel is encrypted, and the build is not, so anyone could read it".to_owned();
                return Ok((Changes::between(None, new.manifest), Some(why)));
            }
            _ if new.manifest.content_key().is_none() && !self.publication.content_keys.is_empty() => {
                let why = "a content key was given, and the build is not encrypted, so anyone could read it".to_owned();
                return Ok((Changes::between(None, new.manifest), Some(why)));
            }
            Some(release) => match self.site.manifest(release, &self.publication.content_keys) {
                Ok((manifest, _)) => Some((manifest, release.is_overlay)),
                Err(error @ Error::Site { .. }) => {
                    let why = format!("the build cannot be compared with the channel's release: {error}");
                    return Ok((Changes::between(None, new.manifest), Some(why)));
                }
                Err(error) => return Err(error),
            },
            None => None,
        };
        let old = old.as_ref().map(|(manifest, is_overlay)| Content { manifest, is_overlay: *is_overlay });
        let changes = Changes::between(old.map(|old| old.manifest), new.manifest);
        let objection = changes.objection(old, new);
        Ok((changes, objection))
    }

    fn guard(&self, candidate: Candidate<'_>, head: Option<&Entry>) -> Result<(), Error> {
        if self.publication.replaces || candidate.restores.is_some() {
            return Ok(());
        }
        let hint = "`--dry-run` shows what would change, and `--replace` publishes it all the same";
        self.compare(candidate, head)?
            .1
            .map_or(Ok(()), |why| Err(self.site.fault(&self.file(), format!("{why}; {hint}"))))
    }

    /// The release that would follow `head`, without its patches.
    fn draft(
        &self,
        Candidate { build, is_overlay, requires, restores }: Candidate<'_>,
        catalogue: Blob,
        head: Option<&Entry>,
        warnings: &mut Vec<String>,
    ) -> Result<Release, Error> {
        let (manifest, last) = (build.manifest().hash(), head.map(|head| &head.release));
        let terms = terms::settle(self.site, self.publication, (manifest, requires), head, warnings)?;
        let sequence = last.map_or(Some(1), |last| last.sequence.checked_add(1));
        let sequence = sequence.ok_or_else(|| self.site.fault(&self.file(), "its numbers are used up"))?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Ok(Release {
            channel: self.publication.channel.clone(),
            sequence: sequence.max(self.publication.least_sequence),
            published: now,
            expires: terms.lifetime.map(|lifetime| now.saturating_add(lifetime.as_secs())),
            requires: terms.requires,
            manifest,
            catalogue,
            previous: head.map(|head| head.signed.hash()),
            // A rollback that is renewed is still a rollback.
            restores: restores.or(last.filter(|last| last.manifest == manifest).and_then(|last| last.restores)),
            is_overlay,
            content_key: build.manifest().content_key().map(ContentKey::id),
            patches: Vec::new(),
        })
    }

    /// Publishes content that is on the site. `guarded` is the manifest that it has been compared with already.
    fn release(
        &self,
        candidate: Candidate<'_>,
        catalogue: &Catalogue,
        uploader: &Uploader<'_>,
        guarded: Option<Hash>,
    ) -> Result<Published, Error> {
        let (site, mirror, build) = (self.site, &self.mirror, candidate.build);
        let mut patcher =
            Patcher { site, mirror, uploader, build, catalogue, made: Default::default(), warnings: Vec::new() };
        let catalogue = uploader.blob(Kind::Catalogue, &catalogue.to_bytes())?;
        loop {
            let (head, version) = self.head()?.unzip();
            if head.as_ref().map(|head| head.release.manifest) != guarded {
                self.guard(candidate, head.as_ref())?;
            }
            let mut warnings = Vec::new();
            let mut release = self.draft(candidate, catalogue, head.as_ref(), &mut warnings)?;
            let (is_new, patches) = match head {
                Some(head) if self.adds_nothing(&head, &release) => {
                    let repairs = self.publication.repairs && candidate.restores.is_none();
                    release = head.release.clone();
                    (false, if repairs { patcher.remake(&head)? } else { Vec::new() })
                }
                Some(head) => (true, patcher.add_to(&mut release, head, self.publication.patches)?),
                None => (true, Vec::new()),
            };
            // If another publisher came first, this release goes after theirs.
            if !is_new || self.switch(&release, version.as_ref())? {
                warnings.extend(patcher.warnings.into_iter().chain(uploader.warning()));
                let (files_uploaded, bytes_uploaded) = uploader.totals();
                let release = (&release).into();
                return Ok(Published { release, is_new, files_uploaded, bytes_uploaded, patches, warnings });
            }
        }
    }

    /// Signs `release`, and makes it the channel's newest if the channel is still at `version`.
    fn switch(&self, release: &Release, version: Option<&Version>) -> Result<bool, Error> {
        let text = release.sign(&self.publication.keys);
        let hash = Hash::of(text.as_bytes());
        self.site.remote.put(&Kind::Release.file(hash), text.as_bytes())?;
        let swapped = self.site.remote.swap(&self.file(), version, text.as_bytes());
        if matches!(swapped, Ok(true)) {
            return Ok(true);
        }

        // The write may have landed although its answer was lost, and another release may have followed it since.
        let (head, current) = self.head()?.unzip();
        for entry in head.into_iter().flat_map(|head| self.site.records(head)) {
            match entry? {
                entry if entry.signed.hash() == hash => return Ok(true),
                entry if entry.release.sequence <= release.sequence => break,
                _ => {}
            }
        }
        swapped?;
        if current.as_ref() == version {
            return Err(self
                .site
                .fault(&self.file(), "the store refuses a conditional write although nothing changed"));
        }
        Ok(false)
    }

    fn adds_nothing(&self, head: &Entry, next: &Release) -> bool {
        let Publication { keys, least_sequence, .. } = self.publication;
        let terms = |release: &Release| (release.catalogue, release.requires, release.expires);
        terms(&head.release) == terms(next)
            && head.release.sequence >= *least_sequence
            && (keys.is_empty() || head.signed.signatures() == keys.len())
            && keys.iter().all(|key| head.signed.is_signed_by(&key.public_key()))
    }
}
