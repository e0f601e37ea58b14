use super::{Parameters, bare_id, names};

/// A buff, debuff or triggered ability, as data. Each field's key in data files is in brackets.
///
/// ```
/// # use baler_kit::effects::EffectDef;
/// let counter = EffectDef::new("Hit", 20.0).on("Struck").instant().chance(0.25).cooldown(3.0);
/// assert_eq!(counter.deactive_condition, "AfterActive");
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EffectDef {
    /// The name that others refer to it by (`id`).
    pub id: Option<String>,
    /// The name of its kind (`type`).
    pub kind: String,
    /// An amount to sum, or a trigger's input (`value`).
    pub value: f64,
    /// The condition that activates it (`activeCondition`).
    pub active_condition: String,
    /// The condition that deactivates it (`deactiveCondition`).
    pub deactive_condition: String,
    /// Ids of the requirements that must hold to activate (`activeRequirement`).
    pub active_requirements: Vec<String>,
    /// Ids of the requirements that must hold to deactivate (`deactiveRequirement`).
    pub deactive_requirements: Vec<String>,
    /// The chance to activate; both 0 and 1 mean always, and [`NEVER`](Self::NEVER) never (`activeProbability`).
    pub active_probability: f64,
    /// The chance to deactivate; both 0 and 1 mean always, and [`NEVER`](Self::NEVER) never (`deactiveProbability`).
    pub deactive_probability: f64,
    /// How long it stays active, in ticker units; 0 is unlimited (`maintainTime`).
    pub maintain_time: f64,
    /// How long after deactivation it cannot activate (`cooldownTime`).
    pub cooldown_time: f64,
    /// What follows deactivation (`logic`).
    pub logic: Logic,
    /// What activating it does while it is active (`triggerTransType`).
    pub retrigger: Retrigger,
    /// Labels to find and remove it by (`tags`).
    pub tags: Vec<String>,
    /// Ids of the effects that its kind may attach (`subInfoIds`).
    pub sub_effects: Vec<String>,
    /// Ids of its view entries (`viewInfoIds`).
    pub views: Vec<String>,
    /// Settings for its kind (`parameters`).
    pub parameters: Parameters,
}

/// What becomes of an effect once it has been deactivated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Logic {
    /// It cools, then waits for its condition. An `OnEffectStart` effect is removed instead.
    #[default]
    None,
    /// It is removed.
    OnlyActiveOnce,
    /// It cools. Then an `OnEffectStart` effect restarts, and any other waits for its condition.
    ReactiveAfterCooldownEnd,
}

/// What activating an effect does while it is active. None of these stacks its value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Retrigger {
    /// Nothing.
    #[default]
    SkipNewOne,
    /// It deactivates, and activates again with a full timer.
    CutOldOne,
    /// It triggers again, and its timer runs on.
    KeepOldOneWithoutTimerReset,
}

impl EffectDef {
    /// The chance that never comes, which a sheet writes as `0%`. A bare 0 means always.
    pub const NEVER: f64 = f64::MIN_POSITIVE;

    /// An effect that activates when added and stays active until it is removed.
    pub fn new(kind: impl Into<String>, value: f64) -> Self {
        Self {
            id: None,
            kind: kind.into(),
            value,
            active_condition: names::ON_START.into(),
            deactive_condition: names::NONE.into(),
            active_requirements: Vec::new(),
            deactive_requirements: Vec::new(),
            active_probability: 0.0,
            deactive_probability: 0.0,
            maintain_time: 0.0,
            cooldown_time: 0.0,
            logic: Logic::default(),
            retrigger: Retrigger::default(),
            tags: Vec::new(),
            sub_effects: Vec::new(),
            views: Vec::new(),
            parameters: Parameters::default(),
        }
    }

    /// Sets the id.
    pub fn id(self, id: &str) -> Self {
        Self { id: Some(bare_id(id).into()), ..self }
    }

    /// Sets the condition that activates it.
    pub fn on(self, condition: impl Into<String>) -> Self {
        Self { active_condition: condition.into(), ..self }
    }

    /// Sets the condition that deactivates it.
    pub fn off(self, condition: impl Into<String>) -> Self {
        Self { deactive_condition: condition.into(), ..self }
    }

    /// Makes it deactivate right after it has triggered: short for `off("AfterActive")`.
    pub fn instant(self) -> Self {
        self.off(names::AFTER_ACTIVE)
    }

    /// Adds a requirement for activation.
    pub fn requires(mut self, id: &str) -> Self {
        self.active_requirements.push(bare_id(id).into());
        self
    }

    /// Adds a requirement for deactivation.
    pub fn off_requires(mut self, id: &str) -> Self {
        self.deactive_requirements.push(bare_id(id).into());
        self
    }

    /// Sets the chance to activate.
    pub fn chance(self, active_probability: f64) -> Self {
        Self { active_probability, ..self }
    }

    /// Sets the chance to deactivate.
    pub fn off_chance(self, deactive_probability: f64) -> Self {
        Self { deactive_probability, ..self }
    }

    /// Sets how long it stays active.
    pub fn lasts(self, maintain_time: f64) -> Self {
        Self { maintain_time, ..self }
    }

    /// Sets how long it cools.
    pub fn cooldown(self, cooldown_time: f64) -> Self {
        Self { cooldown_time, ..self }
    }

    /// Sets what follows deactivation.
    pub fn logic(self, logic: Logic) -> Self {
        Self { logic, ..self }
    }

    /// Sets what activating it does while it is active.
    pub fn retrigger(self, retrigger: Retrigger) -> Self {
        Self { retrigger, ..self }
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Adds a sub-effect.
    pub fn sub_effect(mut self, id: &str) -> Self {
        self.sub_effects.push(bare_id(id).into());
        self
    }

    /// Adds a view entry.
    pub fn view(mut self, id: &str) -> Self {
        self.views.push(bare_id(id).into());
        self
    }

    /// Sets a parameter.
    pub fn parameter(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.parameters.set(key, value);
        self
    }

    /// What messages call it: its id, or else its kind.
    pub fn name(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.kind)
    }

    /// Whether it tries to activate each time a cooldown ends.
    pub(crate) fn restarts_itself(&self) -> bool {
        self.active_condition == names::ON_COOLDOWN_END
            || (self.active_condition == names::ON_START && self.logic == Logic::ReactiveAfterCooldownEnd)
    }
}
