use std::any::Any;
use std::fmt;

/// Keeps guards of any kind for an owner, such as a level or a view. Clearing or dropping the
/// scope drops them, last held first.
#[derive(Default)]
pub struct Scope {
    guards: Vec<Box<dyn Any>>,
}

impl Scope {
    /// An empty scope.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps `guard` until the scope ends. Any value will do: a subscription, an asset, a scope.
    pub fn hold(&mut self, guard: impl Any) {
        self.guards.push(Box::new(guard));
    }

    /// The held values of type `G`, oldest first. A manager can use this to keep one guard in a
    /// scope for many short-lived things, so that the scope does not grow with them.
    pub fn held<G: Any>(&self) -> impl Iterator<Item = &G> {
        self.guards.iter().filter_map(|guard| guard.downcast_ref())
    }

    /// Drops everything held. The scope can be used again.
    pub fn clear(&mut self) {
        while self.guards.pop().is_some() {}
    }

    /// How many guards are held.
    pub fn len(&self) -> usize {
        self.guards.len()
    }

    /// Whether nothing is held.
    pub fn is_empty(&self) -> bool {
        self.guards.is_empty()
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        self.clear();
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("len", &self.len()).finish()
    }
}
