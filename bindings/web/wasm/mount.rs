//! Where one mounted build comes from: a signed site, a plain build's folder, or a single file.

use std::sync::Arc;

use baler_loader::manifest::format::{POINTER_FILE, Pointer};
use baler_loader::manifest::{Asset, Bundle, ContentKey, limits};
use baler_loader::update::ReleaseInfo;
use baler_loader::update::hosted::{
    GameNames, Goal, Host, HostSource, HostedRelease, HostedSettings, HostedUpdater, Outcome, Reply,
};
use baler_loader::{Build, SingleFileSource, Source};

use crate::boundary::{call, running_task};
use crate::failure::Failure;
use crate::host::{Worker, monitor};

const SINGLE_FILE: &str = "single";
/// A plain build states no sizes, so this bounds what a server can make a page hold.
const MAX_FILE: u64 = limits::MANIFEST_SIZE;

pub(crate) struct Origin {
    pub host: Arc<Worker>,
    url: String,
    content_keys: Vec<ContentKey>,
    kind: Kind,
}

enum Kind {
    Site(HostedUpdater<Worker>),
    Folder,
    File,
}

/// One build of an origin.
pub(crate) struct Version {
    pub build: Build,
    pub release: Option<HostedRelease<Worker>>,
}

impl Origin {
    /// `kind` is `file`, `folder`, or `site`, which takes the rest.
    pub fn new(
        number: &str,
        [url, content_keys, kind, keys, channel, version, game, target]: [&str; 8],
    ) -> Result<Self, Failure> {
        let host = Arc::new(Worker(number.to_owned()));
        let content_keys: Vec<ContentKey> = parse_lines("contentKey", content_keys)?;
        let kind = match kind {
            "file" => Kind::File,
            "folder" => Kind::Folder,
            _ => {
                let (keys, content_keys) = (parse_lines("publicKey", keys)?, content_keys.clone());
                let name = |name: &str| (!name.is_empty()).then(|| name.to_owned());
                let names = GameNames { game: name(game), target: name(target) };
                let game_version =
                    version.parse().map_err(|_| Failure::new("Settings", "`gameVersion` is no whole number"))?;
                let settings = HostedSettings { site: url, keys, content_keys, channel, game_version, names };
                Kind::Site(HostedUpdater::new(host.clone(), settings)?)
            }
        };
        Ok(Self { host, url: url.to_owned(), content_keys, kind })
    }

    /// The build that is stored.
    pub fn open(&self) -> Result<Version, Failure> {
        let source = HostSource(self.host.clone());
        let build = match &self.kind {
            Kind::Site(updater) => {
                return Ok(updater.open().map(|it| Version { build: it.build.clone(), release: Some(it) })?);
            }
            Kind::Folder => Build::from_source_with_keys(source, &self.content_keys)?,
            Kind::File => {
                let source = SingleFileSource::new(&self.url, source.open(SINGLE_FILE)?)?;
                Build::from_source_with_keys(source, &self.content_keys)?
            }
        };
        Ok(Version { build, release: None })
    }

    /// Only a site has releases, and so an updater.
    pub fn updater(&self) -> Option<&HostedUpdater<Worker>> {
        if let Kind::Site(updater) = &self.kind { Some(updater) } else { None }
    }

    /// Stores the newest build, or only asks for it.
    pub async fn update(&self, goal: Goal) -> Result<(Outcome, Option<ReleaseInfo>), Failure> {
        match &self.kind {
            Kind::Site(updater) => return Ok(updater.update(goal, &monitor()).await.map(|it| (it.0, Some(it.1)))?),
            _ if goal == Goal::Check => return Err(Failure::new("Settings", "only a site can be checked")),
            Kind::File => {
                let staged = self.download(&self.url, MAX_FILE).await?;
                SingleFileSource::new(&self.url, HostSource(self.host.clone()).open(&staged)?)?;
                self.host.rename(&staged, SINGLE_FILE);
            }
            Kind::Folder => self.update_folder().await?,
        }
        Ok((Outcome::Current, None))
    }

    pub async fn fetch(&self, version: &Version, bundle: Bundle<'_>, only: &[Asset<'_>]) -> Result<(), Failure> {
        match &version.release {
            Some(release) => Ok(release.fetch(bundle, only, &monitor()).await?),
            None => self.copy(&version.build.bundle_file(bundle)).await,
        }
    }

    pub fn has_all_bundles(&self) -> bool {
        matches!(self.kind, Kind::File)
    }

    async fn update_folder(&self) -> Result<(), Failure> {
        let staged = self.download(&self.url_of(POINTER_FILE), Pointer::MAX_LEN).await?;
        let text = self.host.read(&staged, 0..self.host.size(&staged).unwrap_or(0))?;
        let wrong = |cause| Failure::new("Damaged", format_args!("`{}`: {cause}", self.url_of(POINTER_FILE)));
        let pointer = Pointer::parse(&text).map_err(wrong)?;
        if self.open().is_ok_and(|stored| stored.build.manifest().hash() == pointer.manifest)
            && self.host.read(POINTER_FILE, 0..text.len() as u64).is_ok_and(|stored| stored == text)
        {
            self.host.remove(&staged);
            return Ok(());
        }
        self.copy(&pointer.manifest_file()).await?;
        self.host.rename(&staged, POINTER_FILE);
        let build = self.open()?.build;
        let mut kept: foldhash::HashSet<String> = build.manifest().bundles().map(|it| build.bundle_file(it)).collect();
        kept.insert(pointer.manifest_file());
        let files = ["bundles/", "manifests/"].into_iter().flat_map(|folder| self.host.list(folder));
        files.filter(|file| !kept.contains(file)).for_each(|file| self.host.remove(&file));
        Ok(())
    }

    fn url_of(&self, file: &str) -> String {
        let (base, query) = self.url.split_at(self.url.find('?').unwrap_or(self.url.len()));
        format!("{}/{file}{query}", base.trim_end_matches('/'))
    }

    async fn copy(&self, file: &str) -> Result<(), Failure> {
        self.host.rename(&self.download(&self.url_of(file), MAX_FILE).await?, file);
        Ok(())
    }

    /// Returns the path of the unfinished file that holds it.
    async fn download(&self, url: &str, limit: u64) -> Result<String, Failure> {
        let shown = baler_loader::internal::without_secrets(url);
        let fail = |kind, why: &dyn std::fmt::Display| Failure::new(kind, format_args!("`{shown}`: {why}"));
        let mut reply = self.host.fetch(url, "").await.map_err(|error| fail("Unreachable", &error))?;
        if reply.status() != 200 {
            let kind = if matches!(reply.status(), 408 | 429 | 500..) { "Unreachable" } else { "NotFound" };
            return Err(fail(kind, &format_args!("the server answered {}", reply.status())));
        }
        let task = running_task().to_string();
        let (staged, mut size) =
            (format!(".baler/downloads/{task}-{}", shown.rsplit('/').next().unwrap_or_default()), 0);
        loop {
            let piece = reply.next().await.map_err(|error| fail("Unreachable", &error))?;
            size += piece.len() as u64;
            if size > limit {
                return Err(fail("TooLarge", &format_args!("it is past the limit of {limit} bytes")));
            }
            self.host.append(&staged, &piece);
            _ = call(&["progress", &task, &size.to_string(), "0"], &[]);
            if piece.is_empty() {
                return Ok(staged);
            }
        }
    }
}

/// Each key ends in a line break.
fn parse_lines<T: std::str::FromStr<Err: std::fmt::Display>>(option: &str, lines: &str) -> Result<Vec<T>, Failure> {
    let keys = lines.split_terminator('\n').map(str::parse).collect::<Result<_, _>>();
    keys.map_err(|error| Failure::new("Settings", format_args!("`{option}`: {error}")))
}
