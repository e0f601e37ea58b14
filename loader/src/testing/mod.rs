//! Builds and sources for the tests of Baler's own crates.
//!
//! **Internal:** it may change in any release.
//!
//! ```
//! use baler_loader::testing::TestBuild;
//!
//! let source = TestBuild::new().asset("level", "map").needs("stone").asset("stone", "pixels").source();
//! let loader = source.loader(); // no threads, events on
//! let request = loader.request("level");
//! loader.update(usize::MAX);
//! assert_eq!(request.wait().unwrap().bytes(), b"map");
//! assert_eq!(source.opened(), ["stone", "level"]);
//! ```

mod build;
mod source;

pub use build::{TestBuild, noise};
pub use source::TestSource;
