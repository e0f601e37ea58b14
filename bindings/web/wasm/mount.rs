//! Where one mounted build comes from: a signed site, or a plain build.

use std::fmt::Display;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;

use baler_loader::Build;
use baler_loader::manifest::{Asset, Bundle};
use baler_loader::update::ReleaseInfo;
use baler_loader::update::hosted::{
    GameNames, Goal, HostedRelease, HostedSettings, HostedUpdater, Outcome, PlainBuild,
};

use crate::boundary::Message;
use crate::failure::Failure;
use crate::host::{Worker, monitor};

pub(crate) enum Origin {
    Site(HostedUpdater<Worker>),
    Plain(PlainBuild<Worker>),
}

/// One build of an origin.
pub(crate) struct Version {
    pub mount: usize,
    pub build: Build,
    pub release: Option<HostedRelease<Worker>>,
    origin: Rc<Origin>,
}

/// What a check or an update has found.
pub(crate) struct Offer {
    pub outcome: Outcome,
    pub release: Option<ReleaseInfo>,
}

impl Origin {
    /// From the command `add`.
    pub fn new(mount: usize, add: &Message) -> Result<Self, Failure> {
        let (host, url) = (Arc::new(Worker { mount }), add.text("url"));
        let content_keys = parse_keys("contentKey", &add.texts("contentKeys"))?;
        if !add.flag("isSite") {
            return Ok(Self::Plain(PlainBuild::new(host, &url, add.optional_text("singleFile"), content_keys)));
        }
        let keys = parse_keys("publicKey", &add.texts("keys"))?;
        let names = GameNames { game: add.optional_text("game"), target: add.optional_text("target") };
        let (channel, game_version) = (add.text("channel"), add.number("gameVersion") as u64);
        if game_version as f64 != add.number("gameVersion") {
            return Err(Failure::new("Settings", "`gameVersion` is no whole number"));
        }
        let settings = HostedSettings { site: &url, keys, content_keys, channel: &channel, game_version, names };
        Ok(Self::Site(HostedUpdater::new(host, settings)?))
    }

    /// Stores the newest build, or only asks for it.
    pub async fn update(&self, goal: Goal) -> Result<Offer, Failure> {
        let (outcome, release) = match self {
            Self::Site(updater) => updater.update(goal, &monitor()).await.map(|it| (it.0, Some(it.1)))?,
            Self::Plain(_) if goal == Goal::Check => {
                return Err(Failure::new("Settings", "only a site can be checked"));
            }
            Self::Plain(plain) => (plain.update::<Failure>(&monitor()).await.map(|()| Outcome::Current)?, None),
        };
        Ok(Offer { outcome, release })
    }
}

impl Version {
    /// The build that is stored.
    pub fn open(mount: usize, origin: &Rc<Origin>) -> Result<Self, Failure> {
        let (build, release) = match &**origin {
            Origin::Site(updater) => updater.open().map(|release| (release.build.clone(), Some(release)))?,
            Origin::Plain(plain) => (plain.open()?, None),
        };
        Ok(Self { mount, build, release, origin: origin.clone() })
    }

    /// The file that a load must fetch for a bundle. A single file is here whole, so it has none.
    pub fn file_of(&self, bundle: Bundle<'_>) -> Option<String> {
        let is_here = matches!(&*self.origin, Origin::Plain(plain) if plain.is_single_file());
        (!is_here).then(|| self.build.bundle_file(bundle))
    }

    pub async fn fetch(&self, bundle: Bundle<'_>, only: &[Asset<'_>]) -> Result<(), Failure> {
        match (&self.release, &*self.origin) {
            (Some(release), _) => Ok(release.fetch(bundle, only, &monitor()).await?),
            (None, Origin::Plain(plain)) => Ok(plain.fetch(&self.build.bundle_file(bundle), &monitor()).await?),
            (None, Origin::Site(_)) => Err(Failure::gone()),
        }
    }
}

fn parse_keys<T: FromStr<Err: Display>>(option: &str, texts: &[String]) -> Result<Vec<T>, Failure> {
    let keys = texts.iter().map(|text| text.parse()).collect::<Result<_, _>>();
    keys.map_err(|error| Failure::new("Settings", format_args!("`{option}`: {error}")))
}
