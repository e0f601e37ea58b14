//! Content on its way to being a channel's release.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use baler_loader::Build;
use baler_manifest::format::Identity;
use baler_manifest::site::{Catalogue, Release};
use baler_manifest::{ContentKey, Manifest};
use foldhash::HashMap;

use crate::error::Error;
use crate::notes::Notes;
use crate::overlay::is_overlay;

pub(super) struct Candidate {
    pub channel: String,
    pub build: Build,
    pub identity: Identity,
    pub source: Source,
    /// The folder that it was built from, if that was on this machine.
    pub project: Option<PathBuf>,
    /// What Git has said that it lacks of each other commit. A candidate is reviewed before its upload and after it.
    pub unmerged: Mutex<HashMap<String, Option<Vec<String>>>>,
}

/// Where a candidate comes from.
pub(super) enum Source {
    /// A build on this machine, whose files may have to be uploaded.
    Build,
    /// Another channel's release.
    Promotion(Box<Stored>),
    /// An earlier release of the same channel.
    Rollback(Box<Stored>),
}

/// A release whose files are on the site.
pub(super) struct Stored {
    pub release: Release,
    pub catalogue: Catalogue,
}

impl Candidate {
    pub fn open(out: &Path, channel: &str, keys: &[ContentKey]) -> Result<Self, Error> {
        let build = Build::open_with_keys(out, keys)?;
        let identity = Identity { is_overlay: is_overlay(&build), ..build.identity().clone() };
        let project = identity.commit.as_ref().and_then(|_| Some(Notes::find(out, build.manifest())?.project.into()));
        Ok(Self {
            channel: channel.to_owned(),
            build,
            identity,
            source: Source::Build,
            project,
            unmerged: Mutex::default(),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        self.build.manifest()
    }

    pub fn stored(&self) -> Option<&Stored> {
        match &self.source {
            Source::Build => None,
            Source::Promotion(stored) | Source::Rollback(stored) => Some(stored),
        }
    }

    /// The channel that the game of a build on this machine follows, if the build says.
    pub fn own_channel(&self) -> Option<&String> {
        self.identity.channel.as_ref().filter(|_| matches!(self.source, Source::Build))
    }

    pub fn is_rollback(&self) -> bool {
        matches!(self.source, Source::Rollback(_))
    }
}
