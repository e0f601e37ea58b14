//! Values that tell their observers when they change, and bindings between them.
//!
//! A view model is a plain struct of [`Property`] fields. A view observes or binds them and keeps
//! the guards in its scope, so the model never knows the view.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::{any, fmt};

use baler_common::internal::{Arena, CommandQueue, Guards};
use baler_common::{Guard, Handle};

use crate::roster::{Roster, Seat};
use crate::{CascadeLimit, Scope};

/// Names one observer of one property.
pub type ObserverId = Handle<kind::Observer>;
/// Stops observing when dropped.
pub type Observer = Guard<ObserverId>;

mod kind {
    pub enum Observer {}
}

type Callback<T> = Rc<RefCell<dyn FnMut(&Change<T>) -> Result<(), CascadeLimit>>>;

struct Change<T> {
    old: T,
    new: T,
    /// The two-way binding that made the change, and so must not carry it back.
    origin: Option<Rc<()>>,
}

struct State<T> {
    observers: Arena<(Seat, Callback<T>), kind::Observer>,
    order: Roster<ObserverId>,
    /// Changes that observers made, which wait until the current one has reached everyone.
    follow_ups: CommandQueue<Change<T>>,
}

impl<T> State<T> {
    fn remove(&mut self, id: ObserverId) -> Option<Callback<T>> {
        let (seat, callback) = self.observers.remove(id)?;
        self.order.leave(seat);
        Some(callback)
    }
}

struct Shared<T> {
    value: RefCell<T>,
    state: RefCell<State<T>>,
    guards: Guards<ObserverId>,
    notifying: Cell<bool>,
}

/// A value that tells its observers when it changes.
///
/// Observers get no context, because properties usually live in it. One that needs to set a
/// property captures a [`WeakProperty`].
pub struct Property<T> {
    shared: Rc<Shared<T>>,
}

/// Refers to a [`Property`] without keeping it alive.
pub struct WeakProperty<T> {
    shared: Weak<Shared<T>>,
}

impl<T> Property<T> {
    /// A property with no observers.
    pub fn new(value: T) -> Self {
        let state = State { observers: Arena::new(), order: Roster::default(), follow_ups: CommandQueue::new() };
        let (value, state) = (RefCell::new(value), RefCell::new(state));
        Self { shared: Rc::new(Shared { value, state, guards: Guards::new(), notifying: Cell::new(false) }) }
    }

    /// A reference for an observer to capture.
    pub fn downgrade(&self) -> WeakProperty<T> {
        WeakProperty { shared: Rc::downgrade(&self.shared) }
    }

    /// Changes the value and tells nobody.
    pub fn set_silent(&self, value: T) {
        self.shared.value.replace(value);
    }

    /// Sets how many changes observers may make as a result of one; 1,024 to begin with.
    pub fn set_cascade_limit(&self, limit: usize) {
        self.state().follow_ups.set_limit(limit);
    }

    /// Removes an observer whose guard was detached. Returns `false` if it was gone already.
    pub fn unobserve(&self, id: ObserverId) -> bool {
        let removed = self.state().remove(id);
        removed.is_some()
    }

    fn state(&self) -> RefMut<'_, State<T>> {
        while let Some(id) = self.shared.guards.pop_dropped() {
            let _removed = self.shared.state.borrow_mut().remove(id);
        }
        self.shared.state.borrow_mut()
    }
}

impl<T: Clone + PartialEq + 'static> Property<T> {
    /// A copy of the value.
    pub fn get(&self) -> T {
        self.shared.value.borrow().clone()
    }

    /// Changes the value and, if it differs, tells the observers. Returns whether it differed.
    ///
    /// Called by an observer, it changes the value at once, and the observers hear of it after the
    /// current change has reached them all.
    pub fn set(&self, value: T) -> Result<bool, CascadeLimit> {
        self.set_from(value, None)
    }

    /// Calls `observer` with the old and the new value after each change.
    pub fn observe(&self, mut observer: impl FnMut(&T, &T) + 'static) -> Observer {
        self.add(move |change| {
            observer(&change.old, &change.new);
            Ok(())
        })
    }

    /// Like [`observe`](Self::observe), after one call with the current value as both old and new.
    pub fn observe_now(&self, mut observer: impl FnMut(&T, &T) + 'static) -> Observer {
        let value = self.get();
        observer(&value, &value);
        self.observe(observer)
    }

    /// Keeps `target` equal to `map` of this value, from now until the guard is dropped.
    pub fn bind<U: Clone + PartialEq + 'static>(
        &self,
        target: &Property<U>,
        map: impl Fn(&T) -> U + 'static,
    ) -> Result<Observer, CascadeLimit> {
        target.set(map(&self.get()))?;
        Ok(self.forward(target, map, None))
    }

    /// Keeps two properties in step until the scope is dropped, starting from this one's value. A
    /// change is never carried back to where it came from, so the maps need not be exact inverses.
    pub fn bind_two_way<U: Clone + PartialEq + 'static>(
        &self,
        other: &Property<U>,
        there: impl Fn(&T) -> U + 'static,
        back: impl Fn(&U) -> T + 'static,
    ) -> Result<Scope, CascadeLimit> {
        let origin = Some(Rc::new(()));
        other.set_from(there(&self.get()), origin.clone())?;
        let mut binding = Scope::new();
        binding.hold(self.forward(other, there, origin.clone()));
        binding.hold(other.forward(self, back, origin));
        Ok(binding)
    }

    fn forward<U: Clone + PartialEq + 'static>(
        &self,
        target: &Property<U>,
        map: impl Fn(&T) -> U + 'static,
        origin: Option<Rc<()>>,
    ) -> Observer {
        let (source, target) = (self.downgrade(), target.downgrade());
        self.add(move |change| {
            let is_echo = matches!((&change.origin, &origin), (Some(a), Some(b)) if Rc::ptr_eq(a, b));
            match (source.upgrade(), target.upgrade()) {
                // The latest value, because `change` may have been overtaken while it waited.
                (Some(source), Some(target)) if !is_echo => {
                    target.set_from(map(&source.get()), origin.clone()).map(drop)
                }
                _ => Ok(()),
            }
        })
    }

    fn add(&self, callback: impl FnMut(&Change<T>) -> Result<(), CascadeLimit> + 'static) -> Observer {
        let State { observers, order, .. } = &mut *self.state();
        self.shared.guards.issue(observers.insert_with(|id| (order.join(id), Rc::new(RefCell::new(callback)))))
    }

    fn set_from(&self, new: T, origin: Option<Rc<()>>) -> Result<bool, CascadeLimit> {
        if *self.shared.value.borrow() == new {
            return Ok(false);
        }
        let change = Change { old: self.shared.value.replace(new.clone()), new, origin };
        if self.shared.notifying.replace(true) {
            self.state().follow_ups.push(change);
            return Ok(true);
        }
        let _notifying = Notifying(self);
        self.state().follow_ups.begin_cause();
        let mut outcome = self.notify(&change);
        loop {
            let next = self.state().follow_ups.pop(|_| any::type_name::<Self>().to_owned())?;
            let Some(change) = next else { return outcome.map(|()| true) };
            outcome = outcome.and(self.notify(&change));
        }
    }

    fn notify(&self, change: &Change<T>) -> Result<(), CascadeLimit> {
        let mut walk = self.state().order.walk();
        let mut outcome = Ok(());
        loop {
            let state = self.state();
            let next = state.order.next(&mut walk).and_then(|id| state.observers.get(id));
            let Some(callback) = next.map(|(_, callback)| callback.clone()) else { return outcome };
            drop(state);
            outcome = outcome.and(callback.borrow_mut()(change));
        }
    }
}

/// Ends a round of notifications, also after a cut or an observer's panic.
struct Notifying<'a, T>(&'a Property<T>);

impl<T> Drop for Notifying<'_, T> {
    fn drop(&mut self) {
        self.0.shared.notifying.set(false);
        let _discarded: Vec<_> = self.0.state().follow_ups.discard().collect();
    }
}

impl<T> WeakProperty<T> {
    /// The property, unless it has been dropped.
    pub fn upgrade(&self) -> Option<Property<T>> {
        Some(Property { shared: self.shared.upgrade()? })
    }
}

impl<T> fmt::Debug for WeakProperty<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WeakProperty").finish_non_exhaustive()
    }
}

impl<T> Clone for WeakProperty<T> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone() }
    }
}

impl<T: Default> Default for Property<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: fmt::Debug> fmt::Debug for Property<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Property").field(&self.shared.value.borrow()).finish()
    }
}
