//! One effect's steps from attach to removal. Hooks run here, but what they ask for is only queued.

use std::mem;

use super::command::Command;
use super::{Effect, EffectHandle, Effects, Hook, State};
use crate::effects::model::{bare_id, names};
use crate::effects::{
    Context, EffectDef, EffectError, Gate, Host, Logic, Refusal, Retrigger, Step, TraceEntry, TraceEvent,
};

type Cx<'a, H> = Context<'a, <H as Host>::Owner>;

impl<H: Host> Effects<H> {
    pub(super) fn attach(&mut self, host: &mut H, effect: Effect<H::Owner>) -> Result<(), EffectError> {
        let (handle, def, context) = (effect.handle, effect.def.clone(), Context::new(effect.owner));
        if let Err(reason) = self.make_room(host, &effect) {
            self.store.remove(handle);
            if let Some(trace) = &mut self.trace {
                let (owner, event) = (host.display_name(effect.owner), TraceEvent::Refused(reason));
                trace.push(TraceEntry { owner, effect: def.name().into(), handle: None, event });
            }
            return Err(EffectError::Refused { effect: def.name().into(), reason });
        }
        self.store.insert(effect);
        self.run_hooks(host, handle, Step::Start, &context);
        match def.active_condition.as_str() {
            names::ON_START => self.start_by_itself(host, handle, &context),
            names::ON_COOLDOWN_END => self.store.enter(handle, State::Cooling),
            _ => {}
        }
        Ok(())
    }

    fn make_room(&mut self, host: &mut H, effect: &Effect<H::Owner>) -> Result<(), Refusal> {
        let (owner, name) = (effect.owner, effect.def.kind.as_str());
        if !host.is_alive(owner) {
            return Err(Refusal::Dead);
        }
        if !host.approves(owner, &effect.def, &effect.tags) {
            return Err(Refusal::NotApproved);
        }
        let Some(kind) = self.store.kind(name) else { return Ok(()) };
        if kind.max_value.is_some_and(|max| self.store.unclamped_sum(owner, name) >= max) {
            return Err(Refusal::MaxValue);
        }
        let Some(limit) = kind.count_limit else { return Ok(()) };
        // More than one is over the limit if a new catalogue has lowered it.
        let surplus = (self.store.count_of_kind(owner, name) + 1).saturating_sub(limit as usize);
        if surplus > 0 && kind.refuse_at_limit {
            return Err(Refusal::CountLimit);
        }
        let oldest: Vec<_> = self.store.of_kind(owner, name).take(surplus).map(Effect::handle).collect();
        for handle in oldest {
            self.detach(host, handle);
        }
        Ok(())
    }

    /// Removes an effect, or calls off an add that is still queued.
    pub(super) fn detach(&mut self, host: &mut H, handle: EffectHandle) {
        if let Some(effect) = self.store.effects.get(handle) {
            let context = Context::new(effect.owner);
            self.switch_off(host, handle, &context);
            self.end(host, handle, &context);
        } else {
            self.store.remove(handle);
        }
    }

    pub(super) fn hear(&mut self, host: &mut H, handle: EffectHandle, condition: &str, context: &Cx<'_, H>) {
        let effect = &self.store[handle];
        if effect.is_active() && effect.def.deactive_condition == condition {
            self.try_deactivate(host, handle, context);
        } else if effect.def.active_condition == condition {
            self.try_activate(host, handle, context);
        }
    }

    pub(super) fn expire(&mut self, host: &mut H, handle: EffectHandle) {
        let effect = &self.store[handle];
        let (context, restarts) = (Context::new(effect.owner), effect.def.restarts_itself());
        if effect.is_active() {
            return self.finish_activation(host, handle, &context);
        }
        self.store.enter(handle, State::Waiting);
        self.run_hooks(host, handle, Step::CooldownEnd, &context);
        if restarts {
            self.start_by_itself(host, handle, &context);
        }
    }

    /// An automatic attempt. Unlike any other, its failure has consequences.
    fn start_by_itself(&mut self, host: &mut H, handle: EffectHandle, context: &Cx<'_, H>) {
        if self.try_activate(host, handle, context) {
            return;
        }
        if self.store[handle].def.restarts_itself() {
            self.store.enter(handle, State::Cooling);
        } else {
            self.end(host, handle, context);
        }
    }

    pub(super) fn try_activate(&mut self, host: &mut H, handle: EffectHandle, context: &Cx<'_, H>) -> bool {
        let (state, def) = (self.store[handle].state, self.store[handle].def.clone());
        let skips = def.retrigger == Retrigger::SkipNewOne || def.logic == Logic::OnlyActiveOnce;
        let passed = match state {
            State::Cooling => Err(Gate::Cooling),
            State::Active if skips => Err(Gate::AlreadyActive),
            _ => self.pass_gates(host, handle, &def.active_requirements, def.active_probability, context),
        };
        if let Err(gate) = passed {
            self.record(host, handle, TraceEvent::NotActivated(gate));
            return false;
        }
        if state != State::Active || def.retrigger == Retrigger::CutOldOne {
            self.switch_off(host, handle, context);
            self.store.enter(handle, State::Active);
            self.run_hooks(host, handle, Step::Active, context);
        }
        self.run_hooks(host, handle, Step::Trigger, context);
        if def.deactive_condition == names::AFTER_ACTIVE {
            self.finish_activation(host, handle, context);
        }
        true
    }

    pub(super) fn try_deactivate(&mut self, host: &mut H, handle: EffectHandle, context: &Cx<'_, H>) -> bool {
        let (state, def) = (self.store[handle].state, self.store[handle].def.clone());
        let passed = match state {
            State::Active => {
                self.pass_gates(host, handle, &def.deactive_requirements, def.deactive_probability, context)
            }
            _ => Err(Gate::NotActive),
        };
        if let Err(gate) = passed {
            self.record(host, handle, TraceEvent::NotDeactivated(gate));
            return false;
        }
        self.finish_activation(host, handle, context);
        true
    }

    fn pass_gates(
        &mut self,
        host: &H,
        handle: EffectHandle,
        requirements: &[String],
        chance: f64,
        context: &Cx<'_, H>,
    ) -> Result<(), Gate> {
        let effect = &self.store[handle];
        for id in requirements.iter().map(|id| bare_id(id)) {
            let holds = effect.definitions.requirement(id).is_some_and(|requirement| {
                let subject = if requirement.checks_owner { Some(effect.owner) } else { context.anchor() };
                requirement.holds(|| host.value(subject?, &requirement.key, self.sums()))
            });
            if !holds {
                return Err(Gate::Requirement(id.into()));
            }
        }
        if chance == 0.0 || chance == 1.0 {
            return Ok(());
        }
        if chance == EffectDef::NEVER {
            return Err(Gate::Probability);
        }
        let drawn = ((self.generator)() >> 11) as f64 / (1u64 << 53) as f64;
        self.record(host, handle, TraceEvent::Rolled { drawn, chance });
        if drawn < chance { Ok(()) } else { Err(Gate::Probability) }
    }

    /// Deactivates, then cools, waits or ends as the effect's logic says.
    fn finish_activation(&mut self, host: &mut H, handle: EffectHandle, context: &Cx<'_, H>) {
        self.switch_off(host, handle, context);
        let def = &self.store[handle].def;
        let can_never_return = def.active_condition == names::ON_START && !def.restarts_itself();
        if def.logic == Logic::OnlyActiveOnce || can_never_return {
            self.end(host, handle, context);
        } else if def.cooldown_time > 0.0 {
            self.store.enter(handle, State::Cooling);
        }
    }

    fn switch_off(&mut self, host: &mut H, handle: EffectHandle, context: &Cx<'_, H>) {
        let was_active = self.store[handle].is_active();
        self.store.enter(handle, State::Waiting);
        if was_active {
            self.run_hooks(host, handle, Step::Deactive, context);
            self.release_dependants(handle);
        }
    }

    fn end(&mut self, host: &mut H, handle: EffectHandle, context: &Cx<'_, H>) {
        self.run_hooks(host, handle, Step::End, context);
        self.release_dependants(handle);
        self.store.remove(handle);
    }

    fn release_dependants(&mut self, handle: EffectHandle) {
        for dependant in mem::take(&mut self.store[handle].dependants) {
            self.queue.push(self.store[handle].def.clone(), Command::Release(dependant), &self.store);
        }
    }

    /// The kind hears first, then the host, then views.
    fn run_hooks(&mut self, host: &mut H, handle: EffectHandle, step: Step, context: &Cx<'_, H>) {
        self.record(host, handle, TraceEvent::Step(step));
        let kind = self.kinds.get_mut(&self.store[handle].def.kind);
        let mut hook = Hook { handle, context, store: &mut self.store, queue: &mut self.queue, errors: Vec::new() };
        if let Some(kind) = kind {
            match step {
                Step::Start => kind.on_start(host, &mut hook),
                Step::Active => kind.on_active(host, &mut hook),
                Step::Trigger => kind.on_trigger(host, &mut hook),
                Step::Deactive => kind.on_deactive(host, &mut hook),
                Step::CooldownEnd => kind.on_cooldown_end(host, &mut hook),
                Step::End => kind.on_end(host, &mut hook),
            }
        }
        match step {
            Step::Start => host.on_start(&mut hook),
            Step::Active => host.on_active(&mut hook),
            Step::Deactive => host.on_deactive(&mut hook),
            Step::End => host.on_end(&mut hook),
            Step::Trigger | Step::CooldownEnd => {}
        }
        hook.errors.into_iter().for_each(|error| host.on_error(error));
        if step != Step::Trigger {
            self.tell_views(host, handle, step);
        }
    }

    fn tell_views(&mut self, host: &mut H, handle: EffectHandle, step: Step) {
        let Some(views) = &mut self.views else { return };
        let effect = &self.store[handle];
        for view in effect.def.views.iter().filter_map(|id| effect.definitions.view(bare_id(id))) {
            if let Err(cause) = views.on_step(host, step, effect, view) {
                let (effect, view) = (effect.def.name().into(), view.id.clone());
                host.on_error(EffectError::View { effect, view, cause: cause.to_string() });
            }
        }
    }

    fn record(&mut self, host: &H, handle: EffectHandle, event: TraceEvent) {
        if let Some(trace) = &mut self.trace {
            let effect = &self.store[handle];
            let owner = host.display_name(effect.owner);
            trace.push(TraceEntry { owner, effect: effect.def.name().into(), handle: Some(handle), event });
        }
    }
}
