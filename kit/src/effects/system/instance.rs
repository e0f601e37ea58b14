use std::any::Any;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;

use super::tickers::{TickerId, Timer};
use crate::effects::{Definitions, EffectDef, EffectError, EffectHandle, Parameters};

/// Where an attached effect is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It waits for its condition.
    Waiting,
    /// It counts in sums.
    Active,
    /// It cannot activate until its cooldown ends.
    Cooling,
}

/// One attached effect.
pub struct Effect<O> {
    pub(super) handle: EffectHandle,
    pub(super) owner: O,
    pub(super) source: Option<O>,
    pub(super) def: Arc<EffectDef>,
    /// The catalogue that it was checked against, so that a reload cannot take its requirements
    /// and view entries away.
    pub(super) definitions: Rc<dyn Definitions>,
    /// Its place in attach order, among all owners' effects.
    pub(super) order: u64,
    pub(super) state: State,
    pub(super) value: f64,
    pub(super) tags: Vec<String>,
    pub(super) overrides: Parameters,
    pub(super) duration_ticker: TickerId,
    pub(super) cooldown_ticker: TickerId,
    /// Its duration while it is active, its cooldown while it cools.
    pub(super) timer: Option<Timer>,
    /// The effects that go when it deactivates.
    pub(super) dependants: Vec<EffectHandle>,
    pub(super) kind_state: Vec<Box<dyn Any>>,
}

impl<O: Copy> Effect<O> {
    /// Its handle.
    pub fn handle(&self) -> EffectHandle {
        self.handle
    }

    /// Whom it is attached to.
    pub fn owner(&self) -> O {
        self.owner
    }

    /// Who caused it, if the add said.
    pub fn source(&self) -> Option<O> {
        self.source
    }

    /// The definition that it was made from.
    pub fn def(&self) -> &EffectDef {
        &self.def
    }

    /// Where it is in its life.
    pub fn state(&self) -> State {
        self.state
    }

    /// Whether it counts in sums.
    pub fn is_active(&self) -> bool {
        self.state == State::Active
    }

    /// Its own value, which starts as the definition's.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The definition's tags, then those given to the add.
    pub fn tags(&self) -> &[String] {
        &self.tags
    }

    /// Whether it has exactly this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// Its own value for a parameter, or else the definition's.
    pub fn parameter(&self, key: &str) -> Option<&str> {
        self.overrides.get(key).or_else(|| self.def.parameters.get(key))
    }

    /// A parameter as a number or any other type. An absent one is `Ok(None)`.
    pub fn parse_parameter<T: FromStr<Err: fmt::Display>>(&self, key: &str) -> Result<Option<T>, EffectError> {
        self.parameter(key).map(|text| text.parse().map_err(|cause| self.bad_parameter(key, cause))).transpose()
    }

    pub(super) fn bad_parameter(&self, key: &str, cause: impl fmt::Display) -> EffectError {
        EffectError::BadParameter {
            effect: self.def.name().into(),
            key: key.into(),
            value: self.parameter(key).unwrap_or_default().into(),
            cause: cause.to_string(),
        }
    }
}

impl<O: fmt::Debug> fmt::Debug for Effect<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effect")
            .field("name", &self.def.name())
            .field("owner", &self.owner)
            .field("state", &self.state)
            .field("value", &self.value)
            .finish_non_exhaustive()
    }
}
