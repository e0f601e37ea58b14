use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use baler_common::internal::Guards;

use super::channel::Args;
use super::deferred::GroupId;
use super::registry::{Listener, Registry};
use super::{AnyEvent, EventKey, Listen, ListenerId, Subscription, SubscriptionId};
use crate::Value;

/// A handle to an [`EventBus`](super::EventBus) that does everything except call listeners, so it
/// is safe to use inside one. Clone it to keep it. `C` is the game's context.
pub struct Events<C> {
    pub(super) shared: Rc<Shared<C>>,
}

pub(super) struct Shared<C> {
    registry: RefCell<Registry<C>>,
    pub subscriptions: Guards<SubscriptionId>,
    pub groups: Guards<GroupId>,
}

impl<C> Events<C> {
    pub(super) fn new() -> Self {
        let registry = RefCell::new(Registry::new());
        Self { shared: Rc::new(Shared { registry, subscriptions: Guards::new(), groups: Guards::new() }) }
    }

    /// The only way to the registry, so that no call can overlook a dropped guard.
    pub(super) fn registry(&self) -> RefMut<'_, Registry<C>> {
        let Shared { registry, subscriptions, groups } = &*self.shared;
        loop {
            if let Some(id) = subscriptions.pop_dropped() {
                let _removed = registry.borrow_mut().unsubscribe(id);
            } else if let Some(group) = groups.pop_dropped() {
                let _cancelled = registry.borrow_mut().schedule.cancel_group(group);
            } else {
                return registry.borrow_mut();
            }
        }
    }

    /// Calls `listener` for each event of type `E`, until the guard is dropped.
    #[track_caller]
    pub fn subscribe<E: Any>(&self, listener: impl FnMut(&mut C, &E, &Events<C>) + 'static) -> Subscription {
        self.listen().subscribe(listener)
    }

    /// Calls `listener` with the arguments of each event called `name`, until the guard is dropped.
    #[track_caller]
    pub fn on(&self, name: &str, listener: impl FnMut(&mut C, &[Value], &Events<C>) + 'static) -> Subscription {
        self.listen().on(name, listener)
    }

    /// Starts a subscription that has a tag, a label or `once`, or that attaches a listener id.
    pub fn listen(&self) -> Listen<'_, C> {
        Listen::new(self)
    }

    /// Keeps a listener for [`Listen::attach`], until [`remove_listener`](Self::remove_listener).
    pub fn register(&self, listener: impl FnMut(&mut C, AnyEvent<'_>, &Events<C>) + 'static) -> ListenerId {
        let listener = Listener { callback: Rc::new(RefCell::new(listener)), attached: BTreeMap::new() };
        self.registry().listeners.insert(listener)
    }

    /// Queues a typed event. Sent by a listener, it is delivered once the current event has reached
    /// everyone; otherwise at the start of the bus's next send, `flush` or `update`.
    pub fn emit<E: Any>(&self, event: E) {
        self.post(EventKey::of::<E>(), event);
    }

    /// Queues a named event, as [`emit`](Self::emit) does a typed one.
    pub fn fire(&self, name: &str, args: impl Into<Vec<Value>>) {
        self.post(name.into(), Args(args.into()));
    }

    fn post(&self, key: EventKey, payload: impl Any) {
        let mut registry = self.registry();
        let letter = registry.channels.park(key, payload);
        registry.post(letter);
    }

    /// Whether a send of `event` would reach anyone.
    pub fn has_listeners<'a>(&self, event: impl Into<EventKey<'a>>) -> bool {
        let channels = &self.registry().channels;
        channels.find(event.into()).is_some_and(|channel| !channels[channel].subscribers.is_empty())
    }

    /// Removes one subscription. Like every removal, it returns how many were removed.
    pub fn unsubscribe(&self, id: SubscriptionId) -> usize {
        let removed = self.registry().unsubscribe(id);
        usize::from(removed.is_some())
    }

    /// Detaches a registered listener from all its events, and forgets it.
    pub fn remove_listener(&self, id: ListenerId) -> usize {
        let listener = self.registry().listeners.remove(id);
        listener.map_or(0, |listener| self.remove_where(|_| listener.attached.values().copied().collect()))
    }

    /// Removes the subscriptions that carry `tag`, to whichever event.
    pub fn remove_tag(&self, tag: &str) -> usize {
        self.remove_where(|registry| registry.tagged.get(tag).into_iter().flatten().copied().collect())
    }

    /// Removes the subscriptions to one event.
    pub fn remove_event<'a>(&self, event: impl Into<EventKey<'a>>) -> usize {
        let event = event.into();
        self.remove_where(|Registry { channels, .. }| {
            channels.find(event).map(|channel| channels[channel].subscribers.iter().collect()).unwrap_or_default()
        })
    }

    /// Removes every subscription, and keeps the events that wait.
    pub fn remove_all(&self) -> usize {
        self.remove_where(|registry| registry.subscribers.iter().map(|(id, _)| id).collect())
    }

    /// Removes every subscription and listener, and discards the events that wait. Returns how many
    /// subscriptions there were.
    pub fn clear(&self) -> usize {
        let removed = self.remove_all();
        let mut registry = self.registry();
        let ids: Vec<_> = registry.listeners.iter().map(|(id, _)| id).collect();
        let _listeners: Vec<_> = ids.into_iter().map(|id| registry.listeners.remove(id)).collect();
        let mut letters = registry.schedule.cancel_all();
        letters.extend(registry.posted.drain(..));
        letters.extend(registry.follow_ups.discard());
        drop(registry);
        removed
    }

    fn remove_where(&self, select: impl FnOnce(&Registry<C>) -> Vec<SubscriptionId>) -> usize {
        let mut registry = self.registry();
        let removed: Vec<_> = select(&registry).into_iter().filter_map(|id| registry.unsubscribe(id)).collect();
        drop(registry);
        removed.len()
    }
}

impl<C> Clone for Events<C> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone() }
    }
}

impl<C> fmt::Debug for Events<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.listing().fmt(f)
    }
}
