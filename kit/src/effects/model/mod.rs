//! What designers describe: effects, requirements, view entries and kinds, and the checks on them.

mod catalogue;
pub(super) mod check;
mod effect;
mod fault;
mod kind;
mod parameters;
mod requirement;
pub(super) mod time;
mod view;

pub use catalogue::{Catalogue, Definitions};
pub use effect::{EffectDef, Logic, Retrigger};
pub use fault::{Fault, FaultKind, Faults};
pub use kind::KindDef;
pub use parameters::Parameters;
pub use requirement::{Comparison, Requirement};
pub use view::ViewEntry;

/// Names that the system itself gives a meaning to.
pub(super) mod names {
    pub const NONE: &str = "None";
    pub const ON_START: &str = "OnEffectStart";
    pub const AFTER_ACTIVE: &str = "AfterActive";
    pub const ON_COOLDOWN_END: &str = "OnEffectCooldownEnd";
    pub const CONDITIONS: [&str; 4] = [NONE, ON_START, AFTER_ACTIVE, ON_COOLDOWN_END];

    pub const DURATION_TICKER: &str = "maintainTimeTimerType";
    pub const COOLDOWN_TICKER: &str = "cooldownTimeTimerType";
    pub const TRIGGER_TARGET: &str = "triggerTarget";

    pub const ATTACH: &str = "Attach";
    pub const ATTACH_WHILE_ACTIVE: &str = "AttachWhileActive";
}

/// The ticker that always exists, and that timers use unless they name another.
pub const DEFAULT_TICKER: &str = "Default";

/// An id without the `#` that may lead it.
pub(super) fn bare_id(id: &str) -> &str {
    id.trim_start_matches(|c: char| c == '#' || c.is_whitespace())
}

/// Names one attached effect, and goes stale when that is removed.
pub type EffectHandle = baler_common::Handle<EffectDef>;
