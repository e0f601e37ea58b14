//! What every step of an update works with: the platform, the sites, and the game's settings.

use baler_manifest::format::{Codec, POINTER_FILE};
use baler_manifest::site::{Installed, PublicKey};
use baler_manifest::{Bundle, ContentKey};

use super::hosts::Hosts;
use super::paths;
use super::platform::Storage;
use super::scope::Scope;
use crate::Build;
use crate::update::{Result, Selection};

pub(crate) struct Context<P> {
    pub platform: P,
    pub hosts: Hosts,
    pub content_keys: Vec<ContentKey>,
    pub keys: Vec<PublicKey>,
    pub channel: String,
    pub game_version: u64,
    pub names: GameNames,
}

/// What a game says that it is.
#[derive(Debug, Clone, Default)]
pub struct GameNames {
    /// Its `[game] name`.
    pub game: Option<String>,
    /// Its `--target`.
    pub target: Option<String>,
}

impl<P: Storage> Context<P> {
    pub fn installed(&self) -> Option<Installed> {
        Installed::parse(&self.platform.read(POINTER_FILE)?)
    }

    /// The release that the folder holds, if it can be opened.
    pub fn open_build(&self) -> Option<Build> {
        self.platform.open_build(&self.content_keys)
    }

    pub fn shipped_build(&self) -> Option<&Build> {
        self.platform.shipped().map(|shipped| &shipped.build)
    }

    /// Whether the game came with another build when the install was made.
    pub fn has_shipped_since(&self, installed: &Installed) -> bool {
        self.shipped_build().is_some_and(|build| installed.shipped != Some(build.manifest().hash()))
    }

    /// The bundle of the build that shipped whose file can stand for that of `bundle`.
    pub fn shipped_as(&self, bundle: Bundle<'_>) -> Option<(&Build, Bundle<'_>)> {
        let shipped = self.platform.shipped()?;
        Some((&shipped.build, shipped.twin(bundle)?))
    }

    pub(super) fn saved_scope(&self) -> Option<P::Scope> {
        let open = |record| String::from_utf8(Codec::open_record(&self.content_keys, record).ok()?).ok();
        Scope::restore(|| self.platform.read(paths::SELECTION).and_then(open))
    }

    /// The install's scope once `selection` is added to it.
    pub(super) fn scope_with(&self, selection: &Selection) -> Result<P::Scope> {
        self.saved_scope().unwrap_or_default().with(selection)
    }

    /// The lowest sequence number that may be installed.
    pub fn least_sequence(&self, installed: Option<&Installed>) -> u64 {
        installed.and_then(|installed| installed.sequences.get(&self.channel).copied()).unwrap_or(0)
    }
}
