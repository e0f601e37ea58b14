use std::any::Any;
use std::collections::HashSet;
use std::mem;
use std::ops::Deref;
use std::time::Duration;

use baler_common::internal::Cascade;
use baler_loader::Loader;

use super::stack::{Hook, SharedInstance, Stack};
use super::{View, ViewContext, ViewEffect, ViewError, ViewId, Views};
use crate::{CascadeLimit, Frame, Value};

/// How far an input came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputOutcome {
    /// This view used it.
    Consumed(ViewId),
    /// No view used it, and this one kept it from going further.
    Blocked(ViewId),
    /// It is the game's.
    PassedThrough,
}

/// Calls views' hooks, with the game's context `C`. It has all the methods of its [`Views`] handle
/// too. Dropping it releases every view and calls no hook.
#[derive(Debug)]
pub struct ViewManager<C> {
    views: Views<C>,
}

impl<C: 'static> ViewManager<C> {
    /// A manager with no views, which loads their assets through `loader`.
    pub fn new(loader: &Loader) -> Self {
        Self { views: Views::new(loader.clone()) }
    }

    /// A handle to this manager, for other managers or the game's context to keep.
    pub fn handle(&self) -> Views<C> {
        self.views.clone()
    }

    /// Sets the open effect of views that declare nothing about it. There is none to begin with.
    pub fn set_open_effect(&mut self, effect: impl Into<Option<ViewEffect>>) {
        self.state().stack.default_open_effect = effect.into();
    }

    /// Sets how many requests hooks may make as a result of one call; 1,024 to begin with.
    pub fn set_cascade_limit(&mut self, limit: usize) {
        self.state().cascade = Cascade::new(limit);
    }

    /// [`Views::open`], followed by its hooks.
    #[track_caller]
    pub fn open(&mut self, context: &mut C, name: &str, args: impl Into<Value>) -> Result<ViewId, ViewError> {
        let id = self.views.open(name, args)?;
        self.flush(context)?;
        Ok(id)
    }

    /// [`Views::close`], followed by its hooks.
    pub fn close(&mut self, context: &mut C, id: ViewId) -> Result<bool, CascadeLimit> {
        let closed = self.views.close(id);
        self.flush(context).map(|()| closed)
    }

    /// [`Views::back`], followed by its hooks.
    pub fn back(&mut self, context: &mut C) -> Result<bool, CascadeLimit> {
        let closed = self.views.back();
        self.flush(context).map(|()| closed)
    }

    /// Runs the hooks that requests through handles have left owing.
    pub fn flush(&mut self, context: &mut C) -> Result<(), CascadeLimit> {
        self.run_cause(context, |_| ())
    }

    /// Ends effects, opens the views whose assets have come, and updates the visible ones that ask
    /// for it, bottom first. Returns what went wrong, such as a view whose assets did not load.
    #[must_use = "a view that fails to load is reported only here"]
    pub fn update(&mut self, context: &mut C, now: Duration, dt: Duration) -> Vec<ViewError> {
        self.set_now(now);
        self.state().stack.end_effects();
        let mut errors = Vec::from_iter(self.flush(context).err().map(ViewError::from));
        // Counted first, because hooks may start further loads for as long as they like.
        let entries = self.state().stack.entries.len();
        for _ in 0..entries {
            let Some(loaded) = self.state().stack.poll_loading() else { break };
            errors.extend(loaded.err());
            errors.extend(self.flush(context).err().map(ViewError::from));
        }

        let visible = self.state().stack.visible();
        for seen in visible {
            if self.state().stack.live(seen.id).is_some_and(|entry| entry.shown && entry.def.updates) {
                let outcome =
                    self.call(context, seen.id, |view, context, ui| view.update(context, Frame::new(now, dt), ui));
                errors.extend(outcome.err().map(ViewError::from));
            }
        }
        errors
    }

    /// Offers input of the game's own type to the visible views, top first, until one consumes or
    /// blocks it. A view that plays an effect is not offered it, and still blocks.
    pub fn input(&mut self, context: &mut C, input: &dyn Any) -> Result<InputOutcome, CascadeLimit> {
        self.flush(context)?;
        let visible = self.state().stack.visible();
        for seen in visible.into_iter().rev() {
            // Read before the hook, so that the press that closes a dialog does not fall through it.
            let blocks = self.state().stack.entries.get(seen.id).filter(|entry| entry.shown).map(|it| it.blocks_input);
            let Some(blocks) = blocks else { continue };
            if !seen.animating && self.call(context, seen.id, |view, context, ui| view.input(context, input, ui))? {
                return Ok(InputOutcome::Consumed(seen.id));
            }
            if blocks {
                return Ok(InputOutcome::Blocked(seen.id));
            }
        }
        Ok(InputOutcome::PassedThrough)
    }

    /// Closes every view, top first and without effects, and runs their hooks, which can open no more.
    pub fn shutdown(mut self, context: &mut C) -> Result<(), CascadeLimit> {
        self.close_for_good(context)
    }

    pub(crate) fn close_for_good(&mut self, context: &mut C) -> Result<(), CascadeLimit> {
        let _declared = self.state().clear();
        self.flush(context)
    }

    pub(crate) fn set_now(&mut self, now: Duration) {
        self.state().stack.now = now;
    }

    /// Calls one hook of a live view, as a cause of its own.
    fn call<R: Default>(
        &self,
        context: &mut C,
        id: ViewId,
        hook: impl FnOnce(&mut dyn View<C>, &mut C, &mut ViewContext<C>) -> R,
    ) -> Result<R, CascadeLimit> {
        let instance = self.state().stack.live(id).and_then(|entry| Some(entry.loaded.as_ref()?.0.clone()));
        self.run_cause(context, |context| {
            instance.map(|it| it.borrow_mut().call(self, |view, ui| hook(view, context, ui))).unwrap_or_default()
        })
    }

    fn run_cause<R>(&self, context: &mut C, cause: impl FnOnce(&mut C) -> R) -> Result<R, CascadeLimit> {
        let _in_hook = InHook::begin(&self.views);
        let result = cause(context);
        let mut owed = Vec::new();
        loop {
            let hook = self.state().stack.hooks.pop_front();
            if let Some(hook) = hook {
                self.run_hook(context, hook);
                continue;
            }
            // Only now that all requests are in, so that no view is shown and hidden by one of them.
            let Some((instance, show)) = next_visibility_change(&mut self.state().stack, &mut owed) else { break };
            instance
                .borrow_mut()
                .call(self, |view, ui| if show { view.show(context, ui) } else { view.hide(context, ui) });
        }
        self.state().cut.take().map_or(Ok(result), Err)
    }

    fn run_hook(&self, context: &mut C, hook: Hook<C>) {
        match hook {
            Hook::Open(instance, args) => instance.borrow_mut().call(self, |view, ui| {
                ui.scope.clear();
                view.open(context, &args, ui);
            }),
            Hook::Close { instance, was_shown } => instance.borrow_mut().call(self, |view, ui| {
                if was_shown {
                    view.hide(context, ui);
                }
                view.close(context, ui);
            }),
        }
    }
}

/// The next view to hear `hide` or, once none is left, `show`. `owed` keeps the rest, last first.
fn next_visibility_change<C>(stack: &mut Stack<C>, owed: &mut Vec<ViewId>) -> Option<(SharedInstance<C>, bool)> {
    if mem::take(&mut stack.changed) {
        let visible: Vec<_> = stack.visible().iter().map(|seen| seen.id).collect();
        *owed = visible.iter().rev().copied().filter(|&id| !stack.entry(id).shown).collect();
        let visible: HashSet<_> = visible.into_iter().collect();
        let hidden = stack.everyone().into_iter().filter(|id| stack.entry(*id).shown && !visible.contains(id));
        owed.extend(hidden);
    }
    let entry = stack.entries.get_mut(owed.pop()?)?;
    entry.shown = !entry.shown;
    Some((entry.loaded.as_ref()?.0.clone(), entry.shown))
}

/// Marks the span in which requests count against the cascade limit, also if a hook panics.
struct InHook<'a, C>(&'a Views<C>);

impl<'a, C> InHook<'a, C> {
    fn begin(views: &'a Views<C>) -> Self {
        let mut state = views.state();
        state.in_hook = true;
        state.cascade.begin_cause();
        Self(views)
    }
}

impl<C> Drop for InHook<'_, C> {
    fn drop(&mut self) {
        self.0.state().in_hook = false;
    }
}

impl<C> Deref for ViewManager<C> {
    type Target = Views<C>;

    fn deref(&self) -> &Views<C> {
        &self.views
    }
}

impl<C> Drop for ViewManager<C> {
    fn drop(&mut self) {
        // Handles may outlive the manager, and must not keep its views' assets resident.
        let _declared = self.state().clear();
        let _released = mem::take(&mut self.state().stack.hooks);
    }
}
