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

mod candidate;
mod changes;
mod channel;
mod delta;
mod exposure;
mod guard;
mod history;
mod keys;
mod lease;
mod lineage;
mod mirror;
mod patches;
mod prune;
mod publication;
mod release;
mod republish;
mod review;
mod rollout;
mod site;
mod situation;
mod store;
mod terms;
mod upload;

pub use baler_manifest::site::{KeyError, PublicKey, ReleaseInfo, SecretKey, Share};
pub use changes::Changes;
#[cfg(feature = "cli")]
pub(crate) use delta::patch_size;
pub use exposure::Exposure;
pub use guard::{Guard, Refusal};
pub use keys::{create_content_key, create_keys};
pub use prune::{Pruned, Retention};
pub use publication::{PatchInfo, Preview, Publication, Published};
pub use site::Site;
