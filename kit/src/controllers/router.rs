use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;

use baler_common::internal::{Arena, Guards};
use baler_common::{Guard, Handle};

use super::{Codec, Outbox, Protocol, Transport};
use crate::BoxError;

/// Names one handler.
pub type RouteId = Handle<RouteKind>;
/// Removes its handler when dropped.
pub type Route = Guard<RouteId>;

pub enum RouteKind {}

/// The protocol has a handler already.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{refused}` cannot handle protocol {id}, because `{holder}` does")]
#[non_exhaustive]
pub struct RouteTaken {
    /// The protocol.
    pub id: u32,
    /// The controller that handles it.
    pub holder: String,
    /// The controller that asked to.
    pub refused: String,
}

/// Why an incoming message reached no handler. Later messages are not affected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DispatchError {
    /// The id has no handler.
    #[error("protocol {0} has no handler")]
    Unhandled(u32),
    /// The bytes are not a message of this protocol.
    #[error("cannot decode a message of protocol {id}: {source}")]
    #[non_exhaustive]
    Decode {
        /// The protocol.
        id: u32,
        /// What the codec reported.
        source: BoxError,
    },
}

type Decoding<C> = Box<dyn FnMut(&mut C, &[u8], &Outbox) -> Result<(), BoxError>>;

struct Handler<C> {
    id: u32,
    owner: String,
    call: Decoding<C>,
}

/// Hands each incoming message to the one handler of its id, with the game's context `C`. It has
/// all the methods of its [`Outbox`] too.
pub struct Router<C> {
    handlers: Arena<Handler<C>, RouteKind>,
    by_id: HashMap<u32, RouteId>,
    guards: Guards<RouteId>,
    outbox: Outbox,
    unhandled: u64,
}

impl<C> Router<C> {
    /// A router with no handlers, which sends through `transport`.
    pub fn new(transport: impl Transport + 'static) -> Self {
        let outbox = Outbox::new(transport);
        Self { handlers: Arena::new(), by_id: HashMap::new(), guards: Guards::new(), outbox, unhandled: 0 }
    }

    /// A handle for sending, for listeners or the game's context to keep.
    pub fn outbox(&self) -> Outbox {
        self.outbox.clone()
    }

    /// Makes `handler` the one for a protocol, until the guard is dropped. `owner` names it in errors.
    pub fn route<M, K: Codec<M>>(
        &mut self,
        owner: &str,
        protocol: Protocol<M, K>,
        mut handler: impl FnMut(&mut C, M, &Outbox) + 'static,
    ) -> Result<Route, RouteTaken> {
        let id = protocol.id();
        if let Some(holder) = self.live_route(id).and_then(|route| self.handlers.get(route)) {
            return Err(RouteTaken { id, holder: holder.owner.clone(), refused: owner.to_owned() });
        }
        let call: Decoding<C> =
            Box::new(move |context, bytes, outbox| K::decode(bytes).map(|message| handler(context, message, outbox)));
        let route = self.handlers.insert(Handler { id, owner: owner.to_owned(), call });
        self.by_id.insert(id, route);
        Ok(self.guards.issue(route))
    }

    /// Removes a handler whose guard was detached. Returns `false` if it was gone already.
    pub fn remove(&mut self, route: RouteId) -> bool {
        let Some(handler) = self.handlers.remove(route) else { return false };
        self.by_id.remove(&handler.id);
        !self.guards.is_dropped(route)
    }

    /// Decodes a message and calls its handler.
    pub fn dispatch(&mut self, context: &mut C, id: u32, bytes: &[u8]) -> Result<(), DispatchError> {
        let Some(handler) = self.live_route(id).and_then(|route| self.handlers.get_mut(route)) else {
            self.unhandled += 1;
            return Err(DispatchError::Unhandled(id));
        };
        (handler.call)(context, bytes, &self.outbox).map_err(|source| DispatchError::Decode { id, source })
    }

    /// How many messages have come for ids with no handler.
    pub fn unhandled_count(&self) -> u64 {
        self.unhandled
    }

    /// Drops the handlers whose guards have gone, and with them whatever they hold.
    pub(crate) fn remove_unguarded(&mut self) {
        while let Some(route) = self.guards.pop_dropped() {
            self.remove(route);
        }
    }

    fn live_route(&mut self, id: u32) -> Option<RouteId> {
        self.remove_unguarded();
        self.by_id.get(&id).copied()
    }
}

impl<C> Deref for Router<C> {
    type Target = Outbox;

    fn deref(&self) -> &Outbox {
        &self.outbox
    }
}

impl<C> fmt::Debug for Router<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let live = self.handlers.iter().filter(|(route, _)| !self.guards.is_dropped(*route));
        f.debug_map().entries(live.map(|(_, handler)| (handler.id, &handler.owner))).finish()
    }
}
