//! The bus's state. Nothing here runs or drops the game's code: whatever is removed is handed
//! back, so that it is dropped after the registry's borrow has ended.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::panic::Location;
use std::rc::Rc;

use baler_common::internal::{Arena, CommandQueue};
use baler_common::{Guard, Handle};

use super::channel::{ChannelId, Channels, Letter};
use super::debugger::Exposed;
use super::deferred::Schedule;
use super::{AnyEvent, Events};
use crate::roster::Seat;

/// Names one subscription.
pub type SubscriptionId = Handle<SubscriptionKind>;
/// Unsubscribes when dropped.
pub type Subscription = Guard<SubscriptionId>;
/// Names a listener that can be attached to several events.
pub type ListenerId = Handle<ListenerKind>;

pub enum SubscriptionKind {}
pub enum ListenerKind {}

pub(super) type Callback<C> = Rc<RefCell<dyn FnMut(&mut C, AnyEvent<'_>, &Events<C>)>>;

#[derive(Default)]
pub(super) struct Options {
    pub tag: Option<String>,
    pub label: Option<String>,
    pub once: bool,
    pub listener: Option<ListenerId>,
    /// Where the listing says it was made, if not at the call.
    pub made_at: Option<&'static Location<'static>>,
}

pub(super) struct Subscriber<C> {
    pub callback: Callback<C>,
    pub options: Options,
    pub location: &'static Location<'static>,
    channel: ChannelId,
    seat: Seat,
}

pub(super) struct Listener<C> {
    pub callback: Callback<C>,
    pub attached: BTreeMap<ChannelId, SubscriptionId>,
}

pub(super) struct Registry<C> {
    pub channels: Channels,
    pub subscribers: Arena<Subscriber<C>, SubscriptionKind>,
    pub listeners: Arena<Listener<C>, ListenerKind>,
    pub tagged: HashMap<String, BTreeSet<SubscriptionId>>,
    pub exposed: BTreeMap<String, Exposed>,
    pub schedule: Schedule,
    /// Sends made through a handle while no listener ran. Each is a cause of its own.
    pub posted: VecDeque<Letter>,
    /// Sends made by listeners.
    pub follow_ups: CommandQueue<Letter>,
    pub dispatching: bool,
}

impl<C> Registry<C> {
    pub fn new() -> Self {
        Self {
            channels: Channels::default(),
            subscribers: Arena::new(),
            listeners: Arena::new(),
            tagged: HashMap::new(),
            exposed: BTreeMap::new(),
            schedule: Schedule::default(),
            posted: VecDeque::new(),
            follow_ups: CommandQueue::new(),
            dispatching: false,
        }
    }

    #[track_caller]
    pub fn subscribe(&mut self, channel: ChannelId, callback: Callback<C>, options: Options) -> SubscriptionId {
        let location = options.made_at.unwrap_or(Location::caller());
        self.subscribers.insert_with(|id| {
            if let Some(tag) = &options.tag {
                self.tagged.entry(tag.clone()).or_default().insert(id);
            }
            if let Some(listener) = options.listener.and_then(|listener| self.listeners.get_mut(listener)) {
                listener.attached.insert(channel, id);
            }
            Subscriber { callback, options, location, channel, seat: self.channels[channel].subscribers.join(id) }
        })
    }

    pub fn unsubscribe(&mut self, id: SubscriptionId) -> Option<Subscriber<C>> {
        let subscriber = self.subscribers.remove(id)?;
        self.channels[subscriber.channel].subscribers.leave(subscriber.seat);
        if let Some(tag) = &subscriber.options.tag
            && let Some(tagged) = self.tagged.get_mut(tag)
            && tagged.remove(&id)
            && tagged.is_empty()
        {
            self.tagged.remove(tag);
        }
        if let Some(listener) = subscriber.options.listener.and_then(|listener| self.listeners.get_mut(listener)) {
            listener.attached.remove(&subscriber.channel);
        }
        Some(subscriber)
    }

    pub fn post(&mut self, letter: Letter) {
        if self.dispatching { self.follow_ups.push(letter) } else { self.posted.push_back(letter) }
    }
}
