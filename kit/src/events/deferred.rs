//! Events that wait for a later update.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::{Rc, Weak};
use std::time::Duration;

use baler_common::internal::Arena;
use baler_common::{Guard, Handle, Scope};

use super::channel::{Args, Letter};
use super::handle::Shared;
use super::{EventKey, Events};
use crate::Value;

/// Names an event that waits for a later update.
pub type DeferredId = Handle<DeferredKind>;

pub enum DeferredKind {}

/// The deferred events that are tied to one scope.
pub(super) type GroupId = Handle<BTreeSet<DeferredId>>;

/// Delivery order: next-frame events, which have no deadline, then by deadline; ties by submission.
type Turn = (Option<Duration>, u64);

struct Pending {
    letter: Letter,
    turn: Turn,
    groups: Vec<GroupId>,
}

#[derive(Default)]
pub(super) struct Schedule {
    now: Duration,
    submitted: u64,
    pending: Arena<Pending, DeferredKind>,
    waiting: BTreeMap<Turn, DeferredId>,
    /// What the current update delivers. They stay pending until then, so they can be cancelled.
    due: VecDeque<DeferredId>,
    groups: Arena<BTreeSet<DeferredId>>,
}

impl Schedule {
    fn add(&mut self, letter: Letter, delay: Option<Duration>) -> DeferredId {
        self.submitted += 1;
        let turn = (delay.map(|delay| self.now.saturating_add(delay)), self.submitted);
        let id = self.pending.insert(Pending { letter, turn, groups: Vec::new() });
        self.waiting.insert(turn, id);
        id
    }

    pub fn advance(&mut self, now: Duration) {
        self.now = now;
        while let Some(first) = self.waiting.first_entry().filter(|first| first.key().0 <= Some(now)) {
            self.due.push_back(first.remove());
        }
    }

    pub fn take_due(&mut self) -> Option<Letter> {
        loop {
            let id = self.due.pop_front()?;
            if let Some(letter) = self.take(id) {
                return Some(letter);
            }
        }
    }

    fn take(&mut self, id: DeferredId) -> Option<Letter> {
        let pending = self.pending.remove(id)?;
        self.waiting.remove(&pending.turn);
        for group in pending.groups {
            if let Some(members) = self.groups.get_mut(group) {
                members.remove(&id);
            }
        }
        Some(pending.letter)
    }

    pub fn cancel_group(&mut self, group: GroupId) -> Vec<Letter> {
        self.groups.remove(group).into_iter().flatten().filter_map(|id| self.take(id)).collect()
    }

    pub fn cancel_all(&mut self) -> Vec<Letter> {
        let ids: Vec<_> = self.pending.iter().map(|(id, _)| id).collect();
        ids.into_iter().filter_map(|id| self.take(id)).collect()
    }

    pub fn letters(&self) -> impl Iterator<Item = &Letter> {
        self.pending.iter().map(|(_, pending)| &pending.letter)
    }
}

/// A scope holds one of these for each bus, however many events are tied to it over its life.
struct ScopeTie<C> {
    bus: Weak<Shared<C>>,
    group: Guard<GroupId>,
}

impl<C> Events<C> {
    /// The time of the bus's latest update, from which delays count.
    pub fn now(&self) -> Duration {
        self.registry().schedule.now
    }

    /// Delivers a typed event on the next update.
    pub fn emit_next_frame<E: Any>(&self, event: E) -> DeferredId {
        self.defer(EventKey::of::<E>(), event, None)
    }

    /// Delivers a named event on the next update.
    pub fn fire_next_frame(&self, name: &str, args: impl Into<Vec<Value>>) -> DeferredId {
        self.defer(name.into(), Args(args.into()), None)
    }

    /// Delivers a typed event on the first later update that is `delay` or more after the latest.
    pub fn emit_after<E: Any>(&self, delay: Duration, event: E) -> DeferredId {
        self.defer(EventKey::of::<E>(), event, Some(delay))
    }

    /// Delivers a named event on the first later update that is `delay` or more after the latest.
    pub fn fire_after(&self, delay: Duration, name: &str, args: impl Into<Vec<Value>>) -> DeferredId {
        self.defer(name.into(), Args(args.into()), Some(delay))
    }

    /// Discards a deferred event. Returns `true` only if that prevented its delivery.
    pub fn cancel(&self, id: DeferredId) -> bool {
        let letter = self.registry().schedule.take(id);
        letter.is_some()
    }

    /// Cancels a deferred event if it still waits when `scope` ends.
    pub fn tie(&self, id: DeferredId, scope: &mut Scope)
    where
        C: 'static,
    {
        let Schedule { pending, groups, .. } = &mut self.registry().schedule;
        let Some(pending) = pending.get_mut(id) else { return };
        let bus = Rc::downgrade(&self.shared);
        let known = scope.held::<ScopeTie<C>>().find(|tie| tie.bus.ptr_eq(&bus)).map(|tie| tie.group.handle());
        let group = known.unwrap_or_else(|| {
            let group = groups.insert(BTreeSet::new());
            scope.hold(ScopeTie { bus, group: self.shared.groups.issue(group) });
            group
        });
        if groups.get_mut(group).is_some_and(|members| members.insert(id)) {
            pending.groups.push(group);
        }
    }

    fn defer(&self, key: EventKey, payload: impl Any, delay: Option<Duration>) -> DeferredId {
        let mut registry = self.registry();
        let letter = registry.channels.park(key, payload);
        registry.schedule.add(letter, delay)
    }
}
