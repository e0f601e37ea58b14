//! The running system: attached effects, their timers and their hooks.

mod changes;
mod command;
mod follow_ups;
mod hook;
mod host;
mod instance;
mod kinds;
mod lifecycle;
mod new_effect;
mod queries;
mod queue;
mod store;
mod tickers;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::{fmt, mem};

use baler_common::CascadeLimit;
use baler_common::internal::Cascade;

use super::EffectHandle;
pub use hook::Hook;
pub use host::{EffectViews, Host, Kind, OwnerId};
pub use instance::{Effect, State};
pub use new_effect::NewEffect;
pub use store::Sums;

use super::model::names;
use super::{Catalogue, CatalogueBuilder, DEFAULT_TICKER, Definitions, EffectError, Faults, KindDef, TraceEntry};
use queue::Queue;
use store::Store;

/// Every owner's effects. The game lends itself, as the [`Host`], to each call that can run hooks.
///
/// Such a call returns [`EffectError::CascadeLimit`] if its hooks ask for more follow-ups than the limit.
pub struct Effects<H: Host> {
    store: Store<H::Owner>,
    kinds: BTreeMap<String, Box<dyn Kind<H>>>,
    views: Option<Box<dyn EffectViews<H>>>,
    generator: Box<dyn FnMut() -> u64>,
    queue: Queue<H::Owner>,
    cascade: Cascade,
    /// Set once the current cause has spent its cascade limit.
    cut: Option<CascadeLimit>,
    trace: Option<Vec<TraceEntry>>,
}

impl<H: Host> Effects<H> {
    /// A system with an empty catalogue, whose rolls come from SplitMix64 started at `seed`.
    pub fn new(seed: u64) -> Self {
        Self::with_generator(split_mix_64(seed))
    }

    /// A system whose rolls come from the game's own source of 64 random bits.
    pub fn with_generator(generator: impl FnMut() -> u64 + 'static) -> Self {
        let mut effects = Self {
            store: Store::new(),
            kinds: BTreeMap::new(),
            views: None,
            generator: Box::new(generator),
            queue: Queue::default(),
            cascade: Cascade::default(),
            cut: None,
            trace: None,
        };
        effects.register(names::ATTACH, kinds::Attach).register(names::ATTACH_WHILE_ACTIVE, kinds::AttachWhileActive);
        effects
    }

    /// Sets the code behind the effects of one `type`, in place of any earlier.
    pub fn register(&mut self, name: &str, kind: impl Kind<H> + 'static) -> &mut Self {
        self.store.declared.entry(name.into()).or_insert_with(|| KindDef::new(name));
        self.kinds.insert(name.into(), Box::new(kind));
        self
    }

    /// Registers a kind that only has a trigger.
    pub fn on_trigger(&mut self, name: &str, deed: impl FnMut(&mut H, &mut Hook<'_, H::Owner>) + 'static) -> &mut Self {
        self.register(name, kinds::Trigger(deed))
    }

    /// Declares a kind's limits and tickers in code. A row for it in the catalogue wins over this.
    pub fn declare(&mut self, kind: KindDef) -> Result<(), EffectError> {
        self.store.check(&kind.name, |checker| checker.kind(&kind))?;
        self.store.declared.insert(kind.name.clone(), kind);
        Ok(())
    }

    /// Adds a named clock, such as `Round`, unless it exists.
    pub fn add_ticker(&mut self, name: &str) -> &mut Self {
        self.store.tickers.add(name);
        self
    }

    /// Removes a clock that no attached effect and no declared kind runs on.
    pub fn remove_ticker(&mut self, name: &str) -> Result<(), EffectError> {
        let id = self.store.tickers.find(name)?;
        let runs_on = |effect: &Effect<_>| {
            [effect.duration_ticker, effect.cooldown_ticker].contains(&id)
                || effect.timer.is_some_and(|timer| timer.ticker == id)
        };
        let names_it = |kind: &KindDef| kind.duration_ticker.iter().chain(&kind.cooldown_ticker).any(|own| own == name);
        if name == DEFAULT_TICKER
            || self.store.effects.iter().any(|(_, effect)| runs_on(effect))
            || self.store.declared.values().any(names_it)
        {
            return Err(EffectError::TickerInUse(name.into()));
        }
        self.store.tickers.remove(id);
        Ok(())
    }

    /// Reads files, given as names and bytes, and makes them the catalogue. If they have faults,
    /// the old catalogue stays, so this is safe to call each time a designer saves.
    pub fn load(
        &mut self,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Catalogue, Faults> {
        let add = |builder: CatalogueBuilder, (name, bytes)| builder.file(AsRef::as_ref(&name), bytes);
        let catalogue = files.into_iter().fold(self.catalogue_builder(), add).build()?;
        self.set_catalogue(catalogue.clone());
        Ok(catalogue)
    }

    /// A builder that checks against this system's tickers, kinds and strictness.
    pub fn catalogue_builder(&self) -> CatalogueBuilder {
        let Store { tickers, declared, strict, .. } = &self.store;
        Catalogue::builder().known_tickers(tickers.names()).known_types(declared.keys()).strict(*strict)
    }

    /// Sets where ids are looked up, at the start or while the game runs. Attached effects keep
    /// their definitions, requirements and view entries; limits and later adds follow the new one.
    pub fn set_catalogue(&mut self, catalogue: impl Definitions + 'static) -> &mut Self {
        self.store.definitions = Rc::new(catalogue);
        self
    }

    /// Sets what shows effects. Numbers and traces are the same without.
    pub fn set_views(&mut self, views: impl EffectViews<H> + 'static) -> &mut Self {
        self.views = Some(Box::new(views));
        self
    }

    /// Makes a `type` that nothing declares an error. By default it is summed, with a warning.
    pub fn set_strict(&mut self, strict: bool) -> &mut Self {
        self.store.strict = strict;
        self
    }

    /// Sets the tags that [`dispel`](Self::dispel) spares: `Unremovable` and `Passive` at first.
    pub fn set_protected_tags(&mut self, tags: impl IntoIterator<Item: Into<String>>) -> &mut Self {
        self.store.protected_tags = tags.into_iter().map(Into::into).collect();
        self
    }

    /// Sets how many follow-ups one call or one timer may lead to: 1,024 at first.
    pub fn set_cascade_limit(&mut self, limit: usize) -> &mut Self {
        self.cascade = Cascade::new(limit);
        self
    }

    /// Starts or stops recording each step, roll, refusal and failed attempt.
    pub fn set_tracing(&mut self, on: bool) -> &mut Self {
        self.trace = on.then(|| self.take_trace());
        self
    }

    /// Takes what has been recorded since the last call.
    pub fn take_trace(&mut self) -> Vec<TraceEntry> {
        self.trace.as_mut().map(mem::take).unwrap_or_default()
    }
}

impl<H: Host> fmt::Debug for Effects<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tickers: Vec<_> = self.store.tickers.names().collect();
        f.debug_struct("Effects").field("len", &self.len()).field("tickers", &tickers).finish_non_exhaustive()
    }
}

fn split_mix_64(mut state: u64) -> impl FnMut() -> u64 {
    move || {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }
}
