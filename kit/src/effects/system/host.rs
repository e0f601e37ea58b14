//! The traits through which effects reach the game.

use std::fmt::Debug;
use std::hash::Hash;

use crate::BoxError;
use crate::effects::{Context, Effect, EffectDef, EffectError, Hook, Step, Sums, ViewEntry};

/// What effects can be attached to: the id of a character, card, weapon, player or world.
pub trait OwnerId: Copy + Eq + Hash + Debug + 'static {}

impl<T: Copy + Eq + Hash + Debug + 'static> OwnerId for T {}

/// The game, as effects see it. Every method has a default, so only `Owner` must be given.
#[allow(unused_variables)]
pub trait Host {
    /// The game's id for whatever has effects.
    type Owner: OwnerId;

    /// Whether effects can be added to `owner`. Death removes nothing; the game calls `clear`.
    fn is_alive(&self, owner: Self::Owner) -> bool {
        true
    }

    /// Whether `owner` takes this effect, which would have these tags. Immunity lives here.
    fn approves(&self, owner: Self::Owner, def: &EffectDef, tags: &[String]) -> bool {
        true
    }

    /// A number that requirements and kinds ask for by key, such as `HpPercent` or `CurrentAtk`.
    fn value(&self, owner: Self::Owner, key: &str, sums: Sums<'_, Self::Owner>) -> Option<f64> {
        None
    }

    /// What traces and dumps call `owner`.
    fn display_name(&self, owner: Self::Owner) -> String {
        format!("{owner:?}")
    }

    /// Whom a `triggerTarget` of the game's own, such as `Enemies`, stands for; `None` if unknown.
    fn targets(&self, name: &str, context: &Context<'_, Self::Owner>) -> Option<Vec<Self::Owner>> {
        None
    }

    /// An effect has been attached.
    fn on_start(&mut self, hook: &mut Hook<'_, Self::Owner>) {}

    /// An effect has begun to count in sums.
    fn on_active(&mut self, hook: &mut Hook<'_, Self::Owner>) {}

    /// An effect has ceased to count in sums.
    fn on_deactive(&mut self, hook: &mut Hook<'_, Self::Owner>) {}

    /// An effect is being removed.
    fn on_end(&mut self, hook: &mut Hook<'_, Self::Owner>) {}

    /// A hook asked for `owner` to be destroyed, and its effects have been cleared.
    fn destroy(&mut self, owner: Self::Owner) {}

    /// Something failed that has no caller to return to: a view, or what a hook asked for.
    /// Refusals are not failures, and are only traced.
    fn on_error(&mut self, error: EffectError) {}
}

/// The code behind a `type`. A kind that only adds to a sum needs none.
///
/// A closure `|host, hook|` given to [`Effects::on_trigger`](super::Effects::on_trigger) is enough
/// for most triggers.
#[allow(unused_variables)]
pub trait Kind<H: Host> {
    /// An effect has been attached. Always its first hook.
    fn on_start(&mut self, host: &mut H, hook: &mut Hook<'_, H::Owner>) {}

    /// An effect has begun to count in sums.
    fn on_active(&mut self, host: &mut H, hook: &mut Hook<'_, H::Owner>) {}

    /// An effect does its deed: after each activation, and on a re-trigger that keeps the timer.
    fn on_trigger(&mut self, host: &mut H, hook: &mut Hook<'_, H::Owner>) {}

    /// An effect has ceased to count in sums. One follows each `on_active`.
    fn on_deactive(&mut self, host: &mut H, hook: &mut Hook<'_, H::Owner>) {}

    /// An effect's cooldown has run out.
    fn on_cooldown_end(&mut self, host: &mut H, hook: &mut Hook<'_, H::Owner>) {}

    /// An effect is being removed. Always its last hook.
    fn on_end(&mut self, host: &mut H, hook: &mut Hook<'_, H::Owner>) {}
}

/// Shows effects. Views hear after the kind and the host, and can change no effect.
pub trait EffectViews<H: Host> {
    /// Called for each of the effect's view entries, at every step but [`Step::Trigger`].
    /// An error goes to [`Host::on_error`].
    fn on_step(
        &mut self,
        host: &mut H,
        step: Step,
        effect: &Effect<H::Owner>,
        view: &ViewEntry,
    ) -> Result<(), BoxError>;
}
