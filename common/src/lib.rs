//! The parts that Baler's crates share. Games meet them through `baler-loader` and `baler-kit`.
//!
//! - A [`Handle`] names an object in a manager. It goes stale, and never names another object.
//! - A [`Guard`] asks for a removal when dropped, and borrows nothing.
//! - A [`Scope`] keeps guards of any kind for as long as their owner lives.
//! - A [`CascadeLimit`] says that callbacks kept asking for more, and were cut off.

mod arena;
mod files;
mod guard;
mod handle;
mod queue;
mod scope;

pub use guard::Guard;
pub use handle::Handle;
pub use queue::CascadeLimit;
pub use scope::Scope;

/// What the other crates are built from.
///
/// **Internal:** Baler's crates share this module. It may change in any release.
pub mod internal {
    pub use crate::arena::Arena;
    pub use crate::guard::Guards;
    pub use crate::queue::{Cascade, CommandQueue};

    /// File operations whose rules differ between systems, in the one form that is right on all of them.
    pub mod files {
        pub use crate::files::*;
    }
}
