//! Publishes builds to a static site, which the loader's updater keeps games up to date from.
//!
//! ```no_run
//! use baler::publish::{Publication, SecretKey, Site};
//!
//! let key: SecretKey = std::fs::read_to_string("game.key")?.parse()?;
//! let published = Site::open("site")?.publish("out", &Publication::new(key).channel("beta"))?;
//! println!("release {}: {} bytes uploaded", published.release.sequence, published.bytes_uploaded);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod delta;
mod history;
mod keys;
mod lease;
mod prune;
mod publication;
mod release;
mod stored;
mod upload;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use baler_loader::Build;
pub use baler_manifest::site::ReleaseInfo;
pub use baler_manifest::site::{KeyError, PublicKey, SecretKey};
pub use keys::create_keys;
use lease::{Lease, Purpose};
pub use prune::Pruned;
pub use publication::{PatchInfo, Publication, Published};
use release::Releaser;

use crate::Error;
use crate::remote::{Options, Remote};

/// How many files are read or written at once.
const CONNECTIONS: usize = 8;

/// A folder or an S3 prefix that holds releases. Any number of processes may publish to it at once.
pub struct Site {
    remote: Arc<Remote>,
}

impl Site {
    /// The site in a folder, or at `s3://BUCKET/PREFIX` with the usual `AWS_*` variables. It need not exist yet.
    pub fn open(location: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { remote: Remote::open(location, &Options::default())?.into() })
    }

    /// Makes the build at `out` a channel's newest release, unless it is already.
    pub fn publish(&self, out: impl AsRef<Path>, publication: &Publication) -> Result<Published, Error> {
        let build = Build::open(out)?;
        let releaser = Releaser::new(self, publication)?;
        Lease::hold(self, Purpose::Publish, || releaser.publish(&build))
    }

    /// Publishes an earlier release's content again, under a new number. `None` means the last one whose content
    /// differs from the current one's.
    pub fn rollback(&self, sequence: Option<u64>, publication: &Publication) -> Result<Published, Error> {
        let releaser = Releaser::new(self, publication)?;
        self.newest(&publication.channel)?;
        Lease::hold(self, Purpose::Publish, || releaser.rollback(sequence))
    }

    /// The channels' names, sorted.
    pub fn channels(&self) -> Result<Vec<String>, Error> {
        let name = |key: &str| Some(key.strip_prefix("channels/")?.strip_suffix(".release")?.to_owned());
        Ok(self.remote.list("channels")?.iter().filter_map(|file| name(&file.key)).collect())
    }

    /// A channel's releases that have not been pruned, newest first. Their signatures are not checked.
    pub fn releases(&self, channel: &str) -> Result<Vec<ReleaseInfo>, Error> {
        self.history(self.newest(channel)?).map(|entry| Ok(ReleaseInfo::from(&entry?.release))).collect()
    }

    /// Deletes all but the newest `keep` releases of each channel, and the files that only they needed.
    /// The newest is always kept.
    pub fn prune(&self, keep: usize) -> Result<Pruned, Error> {
        self.expect_channels()?;
        Lease::hold(self, Purpose::Prune, || prune::prune(self, keep, true))
    }

    /// What [`prune`](Self::prune) would delete.
    pub fn prunable(&self, keep: usize) -> Result<Pruned, Error> {
        prune::prune(self, keep, false)
    }

    pub(crate) fn expect_channels(&self) -> Result<Vec<String>, Error> {
        let channels = self.channels()?;
        if channels.is_empty() { Err(self.fault("channels", "nothing is published here")) } else { Ok(channels) }
    }

    fn fault(&self, file: &str, message: impl fmt::Display) -> Error {
        Error::Site { location: self.remote.describe(file), message: message.to_string() }
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Site").field(&self.remote.describe("")).finish()
    }
}
