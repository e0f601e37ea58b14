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

mod changes;
mod delta;
mod history;
mod keys;
mod lease;
mod mirror;
mod patches;
mod prune;
mod publication;
mod release;
mod site;
mod store;
mod terms;
mod upload;

pub use baler_manifest::site::{KeyError, PublicKey, ReleaseInfo, SecretKey};
pub use changes::Changes;
#[cfg(feature = "cli")]
pub(crate) use delta::patch_size;
pub use keys::{create_content_key, create_keys};
pub use prune::{Pruned, Retention};
pub use publication::{PatchInfo, Preview, Publication, Published};
pub use site::Site;
