//! A project with a key, a site and an install.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use baler::publish::{Publication, Published, SecretKey, Site};
use baler_loader::update::{Check, Error, Monitor, Selection, Update, Updater, UpdaterBuilder};
use baler_loader::{Build, ContentKey};

pub use crate::support::flip;
use crate::support::{Project, files, noise};

pub type Contents = BTreeMap<String, Vec<u8>>;

pub struct Game {
    pub project: Project,
    pub key: SecretKey,
    pub site: Site,
    /// The first encrypts.
    pub content_keys: Vec<ContentKey>,
}

const SETTINGS: &str = r#"
[[roots]]
include = "x.ref"
labels = ["x"]

[[roots]]
include = "y.ref"
labels = ["y"]

[[groups]]
name = "raw"
include = "*.raw"
raw = true

[[variants]]
include = "voice/{locale}/**"
name = "voice/**"
"#;

impl Game {
    /// `x` and `y` each need a file of their own and a common one, and `x` needs a voice in one of two languages.
    pub fn new() -> Self {
        let project = Project::new();
        project.settings(SETTINGS).write("x.ref", "> x.bin\n> common.bin\n> voice/hi.txt\n");
        project.write("y.ref", "> y.bin\n> common.bin\n");
        for (name, seed) in
            ["x.bin", "y.bin", "common.bin", "film.raw", "voice/en/hi.txt", "voice/pt/hi.txt"].into_iter().zip(0..)
        {
            project.write(name, noise(seed, 20_000));
        }
        let site = Site::open(project.beside("site")).unwrap();
        Self { project, key: SecretKey::generate().unwrap(), site, content_keys: Vec::new() }
    }

    /// Published, and installed.
    pub fn installed() -> Self {
        Self::new().and_install()
    }

    pub fn encrypted() -> Self {
        Self { content_keys: vec![ContentKey::from_bytes([1; 32])], ..Self::new() }
    }

    pub fn and_install(self) -> Self {
        self.publish();
        self.update().unwrap();
        self
    }

    pub fn builder(&self) -> baler::Builder {
        self.content_keys.iter().cloned().fold(self.project.builder(), baler::Builder::content_key)
    }

    pub fn open_install(&self) -> Build {
        Build::open_with_keys(self.install(), &self.content_keys).unwrap()
    }

    /// Inserts `text` in the middle of a file.
    pub fn edit(&self, name: &str, text: &str) -> &Self {
        let mut bytes = fs::read(self.project.path(name)).unwrap();
        bytes.splice(bytes.len() / 2..bytes.len() / 2, text.bytes());
        self.project.write(name, bytes);
        self
    }

    pub fn publication(&self) -> Publication {
        self.content_keys.iter().cloned().fold(Publication::new(self.key.clone()), Publication::content_key)
    }

    #[track_caller]
    pub fn publish(&self) -> Published {
        self.publish_as(self.publication())
    }

    #[track_caller]
    pub fn publish_as(&self, publication: Publication) -> Published {
        self.builder().build(self.project.out()).unwrap();
        self.site.publish(self.project.out(), &publication).unwrap()
    }

    pub fn site_path(&self, file: &str) -> PathBuf {
        self.project.beside("site").join(file)
    }

    pub fn install(&self) -> PathBuf {
        self.project.beside("install")
    }

    /// One that reads the site's folder.
    pub fn updater(&self) -> UpdaterBuilder {
        self.updater_of(self.site_path("").to_str().unwrap(), "install")
    }

    pub fn updater_of(&self, site: &str, folder: &str) -> UpdaterBuilder {
        let builder = Updater::builder(site, self.project.beside(folder), self.key.public_key());
        self.content_keys
            .iter()
            .cloned()
            .fold(builder, UpdaterBuilder::content_key)
            .retries(2, Duration::from_millis(1))
    }

    pub fn update(&self) -> Result<Build, Error> {
        update(self.updater(), &Selection::everything())
    }

    /// The project's assets as they are now.
    pub fn sources(&self) -> Contents {
        let mut sources = files(&self.project.folder());
        sources.remove("baler.toml");
        sources
    }

    /// Starts offline, and reads everything.
    #[track_caller]
    pub fn played(&self) -> Contents {
        contents(&self.updater_of("no-such-site", "install").build().unwrap().open().unwrap())
    }

    #[track_caller]
    pub fn assert_is_current(&self, build: &Build) {
        assert!(contents(build) == self.sources(), "the install is not the project as it is now");
    }
}

pub fn update(builder: UpdaterBuilder, selection: &Selection) -> Result<Build, Error> {
    let (updater, monitor) = (builder.build()?, Monitor::new());
    match updater.check(selection, &monitor)? {
        Check::Available(update) => update.download(&monitor),
        Check::UpToDate(_) => updater.open(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub fn available(builder: UpdaterBuilder, selection: &Selection) -> Update {
    match builder.build().unwrap().check(selection, &Monitor::new()).unwrap() {
        Check::Available(update) => update,
        other => panic!("{other:?}"),
    }
}

/// The assets of every bundle that opens, all of which must be whole.
#[track_caller]
pub fn contents(build: &Build) -> Contents {
    let mut contents = Contents::new();
    for reader in build.manifest().bundles().filter_map(|bundle| build.open_bundle(bundle).ok()) {
        reader.verify().unwrap();
        contents.extend(reader.bundle().assets().map(|it| (it.path().to_owned(), reader.read(it).unwrap().to_vec())));
    }
    contents
}

/// The names of [`contents`], parted by spaces.
pub fn names(build: &Build) -> String {
    contents(build).into_keys().collect::<Vec<_>>().join(" ")
}

pub fn copy_folder(from: &Path, to: &Path) {
    let _ = fs::remove_dir_all(to);
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        let path = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() { fs::create_dir_all(path) } else { fs::copy(entry.path(), path).map(drop) }
            .unwrap();
    }
}
