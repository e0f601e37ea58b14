//! One frame of a runtime.

use std::any::Any;
use std::mem;
use std::time::Duration;

use baler_loader::level::{CurrentLevel, LevelEvent, LevelManager, LevelOwner, TicketStatus};

use super::manager::Step;
use super::{Context, Game, Runtime, RuntimeError};
use crate::runner::Priority;
use crate::views::InputOutcome;
use crate::{CascadeLimit, Frame};

impl<G: Game> Runtime<G> {
    /// Runs one frame: the loader, incoming messages, deferred events, game state, levels, tasks of
    /// priority 1 to 3, views, tasks of priority 4, effects, audio and pools. Returns what has
    /// failed since the last update; a failure stops nothing else.
    #[must_use = "these are errors that nothing else reports"]
    pub fn update(&mut self, now: Duration, dt: Duration) -> Vec<RuntimeError> {
        // Every manager learns the time first, so that what any stage starts counts from this frame.
        self.cx.frame = Frame::new(now, dt);
        self.events.begin_frame(now);
        self.views.set_now(now);
        self.cx.audio.set_now(now);

        let stages = [
            Self::run_loader,
            Self::dispatch_messages,
            Self::deliver_deferred,
            Self::change_state,
            Self::switch_levels,
            Self::run_tasks_and_views,
            Self::tick_effects,
            Self::update_audio,
            Self::keep_up_pools,
        ];
        for stage in stages {
            stage(self);
            self.settle();
        }
        mem::take(&mut self.cx.errors)
    }

    /// Offers input to the views, as [`ViewManager::input`](crate::views::ViewManager::input) does,
    /// and delivers the events that they send.
    pub fn input(&mut self, input: &dyn Any) -> Result<InputOutcome, CascadeLimit> {
        let outcome = self.views.input(&mut self.cx, input);
        self.settle();
        outcome
    }

    fn run_loader(&mut self) {
        self.cx.loader.update(self.loader_steps);
    }

    fn dispatch_messages(&mut self) {
        self.router.remove_unguarded();
        while let Some((id, bytes)) = self.inbox.pop_front() {
            let outcome = self.router.dispatch(&mut self.cx, id, &bytes);
            self.cx.report(outcome.err());
            self.settle();
        }
    }

    fn deliver_deferred(&mut self) {
        let outcome = self.events.deliver_due(&mut self.cx);
        self.cx.report(outcome.err());
    }

    fn change_state(&mut self) {
        for _ in 0..self.cx.state.waiting() {
            let old = self.cx.state.current();
            self.cx.attempt(|cx| G::exit_state(cx, old));
            let Some(change) = self.cx.state.advance() else { break };
            self.cx.attempt(|cx| G::enter_state(cx, change.to));
            self.cx.events.emit(change);
            self.settle();
        }
    }

    fn switch_levels(&mut self) {
        let now = self.cx.frame.now;
        for event in LevelManager::update_in(&mut self.cx, now) {
            if let LevelEvent::Ended(_, TicketStatus::Failed(error)) | LevelEvent::TableRefused(error) = &event {
                self.cx.report([error.clone()]);
            }
            self.cx.events.emit(event);
        }
    }

    fn run_tasks_and_views(&mut self) {
        let frame = self.cx.frame;
        let mut pass = self.runner.begin_frame(frame);
        self.runner.run_through(&mut self.cx, &mut pass, Priority::Three);
        self.settle();
        let errors = self.views.update(&mut self.cx, frame.now, frame.dt);
        self.cx.report(errors);
        self.settle();
        self.runner.run_through(&mut self.cx, &mut pass, Priority::Four);
    }

    fn tick_effects(&mut self) {
        self.effects.iter().for_each(|part| part(&mut self.cx, Step::Update));
    }

    fn update_audio(&mut self) {
        let errors = self.cx.audio.update(self.cx.frame.now);
        self.cx.report(errors);
    }

    fn keep_up_pools(&mut self) {
        self.pools.iter().for_each(|part| part(&mut self.cx, Step::Update));
    }

    /// Delivers queued events and runs owed view hooks until neither leads to more. A loop through
    /// both managers is one that neither sees, so it is bounded here.
    pub(super) fn settle(&mut self) {
        let mut cascade = self.events.allowance_for_posted();
        loop {
            let outcomes = [self.events.flush(&mut self.cx), self.views.flush(&mut self.cx)];
            self.cx.report(outcomes.into_iter().filter_map(Result::err));
            match self.events.charge_posted(&mut cascade) {
                Ok(0) => return,
                Ok(_) => {}
                Err(cut) => return self.cx.report([cut]),
            }
        }
    }
}

impl<G: Game> LevelOwner for Context<G> {
    fn levels(&mut self) -> &mut LevelManager {
        &mut self.levels
    }

    fn enter(&mut self, level: &mut CurrentLevel) {
        self.attempt(|cx| G::enter_level(cx, level));
    }

    fn exit(&mut self, level: &mut CurrentLevel) {
        self.attempt(|cx| G::exit_level(cx, level));
    }
}
