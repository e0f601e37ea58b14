//! A site's files, for the parts of the publisher.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use baler_manifest::site::Kind;

use crate::error::Error;
use crate::remote::{Purpose, Remote};

/// How many files are read or written at once.
pub(super) const CONNECTIONS: usize = 8;

pub(super) type WaitListener = Arc<RwLock<Box<dyn Fn(&str) + Send + Sync>>>;

pub(super) struct SiteStore {
    pub remote: Remote,
    pub on_wait: WaitListener,
    /// The keys of the leases that this process holds. `None` once it has given them up for good.
    pub leases: Mutex<Option<Vec<String>>>,
}

impl SiteStore {
    pub fn open(location: &Path) -> Result<Self, Error> {
        let on_wait: WaitListener = Arc::new(RwLock::new(Box::new(|_| {})));
        let listener = on_wait.clone();
        let purpose = Purpose::Site(Arc::new(move |why| listener.read().unwrap_or_else(PoisonError::into_inner)(why)));
        Ok(Self { remote: Remote::open(location, purpose)?, on_wait, leases: Mutex::new(Some(Vec::new())) })
    }

    pub fn tell_of_wait(&self, why: &str) {
        self.on_wait.read().unwrap_or_else(PoisonError::into_inner)(why);
    }

    /// Deletes what interrupted publishers have left.
    pub fn clear_litter(&self) {
        let folders = Kind::ALL.map(Kind::folder).into_iter().chain(["channels", "leases"]);
        folders.for_each(|folder| self.remote.clear_litter(folder));
    }

    pub fn fault(&self, file: &str, message: impl Display) -> Error {
        Error::Site { location: self.remote.describe(file), message: message.to_string() }
    }
}
