//! The attached effects and their indexes. Nothing here runs a hook.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use baler_common::internal::Arena;

use super::new_effect::Origin;
use super::tickers::{TickerId, Tickers};
use super::{Effect, EffectHandle, NewEffect, State};
use crate::effects::model::check::Checker;
use crate::effects::model::names;
use crate::effects::{
    Catalogue, DEFAULT_TICKER, Definitions, EffectDef, EffectError, Fault, FaultKind, Faults, KindDef, OwnerId,
};

type InAttachOrder = BTreeMap<u64, EffectHandle>;

#[derive(Default)]
struct Attached {
    all: InAttachOrder,
    by_kind: BTreeMap<String, InAttachOrder>,
}

pub struct Store<O> {
    pub effects: Arena<Effect<O>, EffectDef>,
    /// Only owners that have an effect.
    owners: HashMap<O, Attached>,
    pub next_order: u64,
    pub tickers: Tickers,
    pub definitions: Rc<dyn Definitions>,
    /// The kinds that the game's code has declared or registered.
    pub declared: BTreeMap<String, KindDef>,
    pub protected_tags: Vec<String>,
    pub strict: bool,
}

impl<O: OwnerId> Store<O> {
    pub fn new() -> Self {
        Self {
            effects: Arena::new(),
            owners: HashMap::new(),
            next_order: 0,
            tickers: Tickers::new(),
            definitions: Rc::new(Catalogue::default()),
            declared: BTreeMap::new(),
            protected_tags: vec!["Unremovable".into(), "Passive".into()],
            strict: false,
        }
    }

    /// A row in the catalogue wins over the code's, so that a patch can change a limit.
    pub fn kind(&self, name: &str) -> Option<&KindDef> {
        self.definitions.kind(name).or_else(|| self.declared.get(name))
    }

    /// Runs checks on something made in code, which faults call `name`.
    pub fn check(&self, name: &str, checks: impl FnOnce(&mut Checker<'_>)) -> Result<(), Faults> {
        let has_ticker = |ticker: &str| self.tickers.find(ticker).is_ok();
        let mut checker = Checker::new(&*self.definitions, &has_ticker);
        checks(&mut checker);
        let named = |fault: Fault| Fault { path: format!("{name}.{}", fault.path), ..fault };
        Faults::check(checker.faults.into_iter().map(named).collect())
    }

    /// Checks a new effect and makes its instance, under a reserved handle, without attaching it.
    pub fn prepare(&mut self, owner: O, new: NewEffect<O>) -> Result<Effect<O>, EffectError> {
        let def = match &new.origin {
            Origin::Def(def) => def,
            Origin::Id(id) => self.definitions.effect(id).ok_or_else(|| EffectError::UnknownEffect(id.clone()))?,
        };
        let kind = self.kind(&def.kind);
        self.check(def.name(), |checker| {
            checker.effect(def);
            if matches!(new.origin, Origin::Def(_)) {
                checker.cycle_through(def);
            }
            if self.strict && kind.is_none() {
                checker.faults.push(Fault::unknown_type(&def.kind));
            }
        })?;
        let ticker = |key: &str, of_kind: Option<&str>| {
            let own = new.overrides.get(key).or_else(|| def.parameters.get(key));
            self.tickers.find(own.or(of_kind).unwrap_or(DEFAULT_TICKER))
        };
        Ok(Effect {
            duration_ticker: ticker(names::DURATION_TICKER, kind.and_then(|kind| kind.duration_ticker.as_deref()))?,
            cooldown_ticker: ticker(names::COOLDOWN_TICKER, kind.and_then(|kind| kind.cooldown_ticker.as_deref()))?,
            value: finite(def, new.value.unwrap_or(def.value))?,
            tags: def.tags.iter().cloned().chain(new.tags).collect(),
            def: def.clone(),
            definitions: self.definitions.clone(),
            handle: self.effects.reserve(),
            owner,
            source: new.source,
            order: 0,
            state: State::Waiting,
            overrides: new.overrides,
            timer: None,
            dependants: Vec::new(),
            kind_state: Vec::new(),
        })
    }

    pub fn insert(&mut self, mut effect: Effect<O>) {
        let (handle, order) = (effect.handle, self.next_order);
        self.next_order += 1;
        effect.order = order;
        let attached = self.owners.entry(effect.owner).or_default();
        attached.all.insert(order, handle);
        attached.by_kind.entry(effect.def.kind.clone()).or_default().insert(order, handle);
        assert!(self.effects.fill(handle, effect).is_ok(), "the handle was reserved by `prepare`");
    }

    pub fn remove(&mut self, handle: EffectHandle) {
        let Some(effect) = self.effects.remove(handle) else { return };
        let Some(attached) = self.owners.get_mut(&effect.owner) else { return };
        attached.all.remove(&effect.order);
        if let Some(of_kind) = attached.by_kind.get_mut(&effect.def.kind) {
            of_kind.remove(&effect.order);
        }
        if attached.all.is_empty() {
            self.owners.remove(&effect.owner);
        }
    }

    /// Changes an effect's state, and runs the timer that goes with the new one.
    pub fn enter(&mut self, handle: EffectHandle, state: State) {
        let Some(effect) = self.effects.get_mut(handle) else { return };
        if let Some(timer) = effect.timer {
            self.tickers.cancel(timer);
        }
        let mut start = |ticker: TickerId, units: f64| self.tickers.start(ticker, units, effect.order, handle);
        effect.timer = match state {
            State::Waiting => None,
            State::Active => start(effect.duration_ticker, effect.def.maintain_time),
            State::Cooling => start(effect.cooldown_ticker, effect.def.cooldown_time),
        };
        effect.state = state;
    }

    pub fn set_value(&mut self, handle: EffectHandle, value: f64) -> Result<(), EffectError> {
        let effect = self.effects.get_mut(handle).ok_or(EffectError::Stale)?;
        effect.value = finite(&effect.def, value)?;
        Ok(())
    }

    pub fn set_parameter(&mut self, handle: EffectHandle, key: &str, value: &str) -> Result<(), EffectError> {
        let effect = self.effects.get_mut(handle).ok_or(EffectError::Stale)?;
        if key.eq_ignore_ascii_case(names::DURATION_TICKER) {
            effect.duration_ticker = self.tickers.find(value)?;
        } else if key.eq_ignore_ascii_case(names::COOLDOWN_TICKER) {
            effect.cooldown_ticker = self.tickers.find(value)?;
        }
        effect.overrides.set(key, value);
        Ok(())
    }

    /// What is left on an effect's timer, if it is in `state` and has one.
    pub fn remaining(&self, handle: EffectHandle, state: State) -> Option<f64> {
        let effect = self.effects.get(handle).filter(|effect| effect.state == state)?;
        Some(self.tickers.remaining(effect.timer?))
    }

    /// The owners that have effects, by the age of their oldest.
    pub fn owners(&self) -> Vec<O> {
        let mut owners: Vec<_> = self.owners.iter().collect();
        owners.sort_by_key(|(_, attached)| attached.all.keys().next());
        owners.into_iter().map(|(&owner, _)| owner).collect()
    }

    /// The owner's effects whose places in attach order lie in `orders`.
    pub fn within(&self, owner: O, orders: Range<u64>) -> impl Iterator<Item = &Effect<O>> {
        let handles = self.owners.get(&owner).map(|attached| attached.all.range(orders));
        handles.into_iter().flatten().map(|(_, &handle)| &self[handle])
    }

    pub fn of(&self, owner: O) -> impl Iterator<Item = &Effect<O>> {
        self.within(owner, 0..u64::MAX)
    }

    pub fn of_kind<'a>(&'a self, owner: O, kind: &str) -> impl Iterator<Item = &'a Effect<O>> + use<'a, O> {
        self.kind_index(owner, kind).into_iter().flatten().map(|(_, &handle)| &self[handle])
    }

    pub fn count_of_kind(&self, owner: O, kind: &str) -> usize {
        self.kind_index(owner, kind).map_or(0, BTreeMap::len)
    }

    /// Added up afresh each time: a running total would drift as values come and go.
    pub fn unclamped_sum(&self, owner: O, kind: &str) -> f64 {
        self.of_kind(owner, kind).filter(|effect| effect.is_active()).fold(0.0, |sum, effect| sum + effect.value)
    }

    fn kind_index(&self, owner: O, kind: &str) -> Option<&InAttachOrder> {
        self.owners.get(&owner)?.by_kind.get(kind)
    }
}

fn finite(def: &EffectDef, value: f64) -> Result<f64, Faults> {
    let fault = || Fault::new(FaultKind::OutOfRange, def.name(), format!("the value {value} is not a finite number"));
    Faults::check((!value.is_finite()).then(fault).into_iter().collect()).map(|()| value)
}

/// For handles known to be live. Hooks only queue removals, so an effect outlives its own step.
impl<O> Index<EffectHandle> for Store<O> {
    type Output = Effect<O>;

    fn index(&self, handle: EffectHandle) -> &Effect<O> {
        self.effects.get(handle).expect("the effect is attached")
    }
}

impl<O> IndexMut<EffectHandle> for Store<O> {
    fn index_mut(&mut self, handle: EffectHandle) -> &mut Effect<O> {
        self.effects.get_mut(handle).expect("the effect is attached")
    }
}

/// A read-only view of every owner's sums.
#[derive(Clone, Copy)]
pub struct Sums<'a, O>(pub(super) &'a Store<O>);

impl<O: OwnerId> Sums<'_, O> {
    /// The values of the owner's active effects of one kind, added in attach order and clamped to
    /// the kind's limits. It is 0 when none is active.
    pub fn sum(self, owner: O, kind: &str) -> f64 {
        let sum = self.0.unclamped_sum(owner, kind);
        self.0.kind(kind).map_or(sum, |kind| kind.clamp(sum))
    }

    /// Each owner's clamped sum, added up: for a follower that inherits the player's effects.
    pub fn sum_over(self, owners: impl IntoIterator<Item = O>, kind: &str) -> f64 {
        owners.into_iter().fold(0.0, |sum, owner| sum + self.sum(owner, kind))
    }
}

impl<O> fmt::Debug for Sums<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sums").finish_non_exhaustive()
    }
}
