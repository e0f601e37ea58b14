//! All that the site says about one candidate, read at one moment.

use baler_manifest::Manifest;
use baler_manifest::site::{Release, channel_file};

use super::candidate::Candidate;
use super::channel::Head;
use super::mirror::Mirror;
use super::publication::Publication;
use super::store::SiteStore;
use crate::error::Error;

pub(super) struct Situation<'a> {
    pub site: &'a SiteStore,
    pub mirror: &'a Mirror,
    pub publication: &'a Publication,
    pub candidate: &'a Candidate,
    /// `None` for a new channel.
    pub head: Option<Head>,
    /// The manifest of the channel's newest release, or why it cannot be read.
    pub manifest: Option<Result<Manifest, String>>,
    /// The site's other channels.
    pub others: Vec<Head>,
    pub warnings: Vec<String>,
}

impl<'a> Situation<'a> {
    pub fn read(
        site: &'a SiteStore,
        mirror: &'a Mirror,
        publication: &'a Publication,
        candidate: &'a Candidate,
    ) -> Result<Self, Error> {
        let head = site.trusted_head(&candidate.channel, &publication.keys)?;
        let manifest = head.as_ref().map(|Head { newest, .. }| {
            if newest.release.manifest == candidate.manifest().hash() {
                return Ok(Ok(candidate.manifest().clone()));
            }
            unless_damaged(mirror.manifest(&newest.release))
        });
        let (mut others, mut warnings) = (Vec::new(), Vec::new());
        for channel in site.channels()?.iter().filter(|&channel| *channel != candidate.channel) {
            match unless_damaged(site.head(channel))? {
                Ok(other) => others.extend(other),
                Err(why) => warnings.push(format!("the build was not compared with the channel `{channel}`: {why}")),
            }
        }
        Ok(Self { site, mirror, publication, candidate, head, manifest: manifest.transpose()?, others, warnings })
    }

    /// The channel's newest release, staged or not.
    pub fn last(&self) -> Option<&Release> {
        self.head.as_ref().map(|head| &head.newest.release)
    }

    /// The same, if it has the candidate's content.
    pub fn same(&self) -> Option<&Release> {
        self.last().filter(|last| last.manifest == self.candidate.manifest().hash())
    }

    pub fn last_manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()?.as_ref().ok()
    }

    /// The labels that the channel's newest release has, and the candidate lacks.
    pub fn dropped_labels(&self) -> Vec<&str> {
        let labels = self.last_manifest().into_iter().flat_map(Manifest::labels);
        labels.filter(|label| self.candidate.manifest().labelled(label).len() == 0).collect()
    }

    pub fn fault(&self, message: impl std::fmt::Display) -> Error {
        self.site.fault(&channel_file(&self.candidate.channel), message)
    }
}

/// Parts damage on the site, which must not hold a release up for ever, from a store that fails to answer.
pub(super) fn unless_damaged<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Err(error @ Error::Site { .. }) => Ok(Err(error.to_string())),
        result => result.map(Ok),
    }
}
