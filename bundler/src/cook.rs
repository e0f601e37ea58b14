//! Converts files as a build runs.
//!
//! To convert a format of the game's own, implement [`Cooker`], give it to [`Builder::cooker`](crate::Builder::cooker),
//! and name it in a `[[cook]]` rule:
//!
//! ```
//! use baler::cook::{CookError, Cooker, Job, Output};
//!
//! /// Turns lines of numbers into one byte each.
//! struct Heights;
//!
//! impl Cooker for Heights {
//!     fn revision(&self) -> &str {
//!         "heights-1"
//!     }
//!
//!     fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError> {
//!         let text = str::from_utf8(job.bytes).map_err(CookError::new)?;
//!         let heights: Result<Vec<u8>, _> = text.split_whitespace().map(str::parse).collect();
//!         Ok(vec![Output::new(heights.map_err(CookError::new)?).format("r8")])
//!     }
//! }
//!
//! let builder = baler::Builder::new("assets").cooker("heights", Heights);
//! ```

pub use baler_cookers::{
    CookError, Cooker, Dependencies, FindDependencies, Job, Keys, NoProject, Output, Project, Recipe, Role, Shipped,
    VideoMemory,
};
