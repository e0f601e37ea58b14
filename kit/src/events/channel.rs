//! What the bus keeps for each event type or name.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use baler_common::Handle;
use baler_common::internal::Arena;

use super::SubscriptionId;
use crate::Value;
use crate::roster::Roster;

/// Says which event is meant: `EventKey::of::<Died>()`, or a name such as `"door_opened"`.
#[derive(Debug, Clone, Copy)]
pub struct EventKey<'a> {
    pub(crate) name: &'a str,
    type_id: Option<TypeId>,
}

impl EventKey<'_> {
    /// The key of the typed event `E`.
    pub fn of<E: Any>() -> Self {
        Self { name: type_name::<E>(), type_id: Some(TypeId::of::<E>()) }
    }
}

impl<'a> From<&'a str> for EventKey<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, type_id: None }
    }
}

/// An event of any kind, as a listener that is attached to several hears it.
#[derive(Debug, Clone, Copy)]
pub struct AnyEvent<'a> {
    pub(super) name: &'a str,
    pub(super) payload: &'a dyn Any,
}

impl<'a> AnyEvent<'a> {
    /// The name of a named event, or the Rust path of a typed one.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// The event, if it is the typed event `E`.
    pub fn get<E: Any>(self) -> Option<&'a E> {
        self.payload.downcast_ref()
    }

    /// The arguments of a named event. A typed one has none.
    pub fn args(self) -> &'a [Value] {
        self.get::<Args>().map_or(&[], |args| &args.0)
    }
}

/// The payload of every named event.
pub(super) struct Args(pub Vec<Value>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ChannelId(usize);

pub(super) struct Channel {
    pub name: Rc<str>,
    pub typed: bool,
    pub subscribers: Roster<SubscriptionId>,
    pub sent: u64,
    /// Made by the first send that has to wait.
    parked: Option<Rc<dyn Parked>>,
}

#[derive(Default)]
pub(super) struct Channels {
    all: Vec<Channel>,
    by_type: HashMap<TypeId, ChannelId>,
    by_name: HashMap<Rc<str>, ChannelId>,
}

impl Channels {
    pub fn find(&self, key: EventKey) -> Option<ChannelId> {
        match key.type_id {
            Some(type_id) => self.by_type.get(&type_id).copied(),
            None => self.by_name.get(key.name).copied(),
        }
    }

    pub fn find_or_add(&mut self, key: EventKey) -> ChannelId {
        self.find(key).unwrap_or_else(|| {
            let (id, name) = (ChannelId(self.all.len()), Rc::<str>::from(key.name));
            match key.type_id {
                Some(type_id) => self.by_type.insert(type_id, id),
                None => self.by_name.insert(name.clone(), id),
            };
            let typed = key.type_id.is_some();
            self.all.push(Channel { name, typed, subscribers: Roster::default(), sent: 0, parked: None });
            id
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (ChannelId, &Channel)> {
        (0..).map(ChannelId).zip(&self.all)
    }

    /// Stores a payload among others of its type, which spares each one a box.
    pub fn park<E: Any>(&mut self, key: EventKey, payload: E) -> Letter {
        let channel = self.find_or_add(key);
        let parked = self[channel].parked.get_or_insert_with(|| Rc::new(RefCell::new(Arena::<E, ()>::new()))).clone();
        let arena: &RefCell<Arena<E, ()>> = (&*parked as &dyn Any).downcast_ref().expect("one type for each channel");
        let slot = arena.borrow_mut().insert(payload);
        Letter { channel, parked, slot }
    }
}

impl Index<ChannelId> for Channels {
    type Output = Channel;

    fn index(&self, id: ChannelId) -> &Channel {
        &self.all[id.0]
    }
}

impl IndexMut<ChannelId> for Channels {
    fn index_mut(&mut self, id: ChannelId) -> &mut Channel {
        &mut self.all[id.0]
    }
}

/// An event that waits for delivery. Dropping the letter drops the payload.
pub(super) struct Letter {
    pub channel: ChannelId,
    parked: Rc<dyn Parked>,
    slot: Handle<()>,
}

impl Letter {
    pub fn open(self, mut read: impl FnMut(&dyn Any)) {
        self.parked.take(self.slot, &mut read);
    }
}

impl Drop for Letter {
    fn drop(&mut self) {
        self.parked.take(self.slot, &mut |_| {});
    }
}

trait Parked: Any {
    fn take(&self, slot: Handle<()>, read: &mut dyn FnMut(&dyn Any));
}

impl<E: Any> Parked for RefCell<Arena<E, ()>> {
    fn take(&self, slot: Handle<()>, read: &mut dyn FnMut(&dyn Any)) {
        let payload = self.borrow_mut().remove(slot);
        if let Some(payload) = payload {
            read(&payload);
        }
    }
}
