use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use baler_common::Guard;
use baler_common::internal::{Arena, Cascade, Guards};
use baler_loader::{AssetHandle, Loader};

use super::definition::DeclarationKind;
use super::stack::Stack;
use super::{Declaration, DeclarationId, Layer, Placement, View, ViewDef, ViewError, ViewId};
use crate::{CascadeLimit, Value};

/// A handle to a [`ViewManager`](super::ViewManager) that does everything except call hooks, so it
/// is safe to use inside one. Clone it to keep it.
///
/// Its requests change the stack at once. Their hooks run when the current hook has returned or,
/// outside a hook, in the manager's next call.
pub struct Views<C> {
    shared: Rc<Shared<C>>,
}

struct Shared<C> {
    state: RefCell<State<C>>,
    declarations: Guards<DeclarationId>,
    views: Guards<ViewId>,
}

pub(super) struct State<C> {
    pub stack: Stack<C>,
    declared: Arena<Rc<ViewDef<C>>, DeclarationKind>,
    by_name: HashMap<Rc<str>, DeclarationId>,
    pub cascade: Cascade,
    pub in_hook: bool,
    pub cut: Option<CascadeLimit>,
}

impl<C> State<C> {
    fn new(loader: Loader) -> Self {
        let (declared, by_name, cascade) = Default::default();
        Self { stack: Stack::new(loader), declared, by_name, cascade, in_hook: false, cut: None }
    }

    /// Counts a hook's request about the view `name` against the cascade limit.
    fn admit(&mut self, name: &str) -> Result<(), CascadeLimit> {
        let outcome = if self.in_hook { self.cascade.spend(|| name.to_owned()) } else { Ok(()) };
        outcome.inspect_err(|cut| _ = self.cut.get_or_insert_with(|| cut.clone()))
    }

    fn admit_for(&mut self, id: ViewId) -> Result<&mut Stack<C>, ViewError> {
        let name = self.stack.live(id).ok_or(ViewError::Stale)?.def.name.clone();
        self.admit(&name)?;
        Ok(&mut self.stack)
    }

    /// Closes all views and forgets their names. The definitions are for dropping after the borrow.
    pub fn clear(&mut self) -> Vec<Rc<ViewDef<C>>> {
        self.stack.remove_all();
        let ids: Vec<_> = self.declared.iter().map(|(id, _)| id).collect();
        ids.into_iter().filter_map(|id| self.undeclare(id)).collect()
    }

    fn undeclare(&mut self, id: DeclarationId) -> Option<Rc<ViewDef<C>>> {
        let def = self.declared.remove(id)?;
        self.by_name.remove(&def.name);
        if let Some(view) = self.stack.find(&def.name) {
            self.stack.close(view, false);
        }
        Some(def)
    }
}

impl<C> Views<C> {
    pub(super) fn new(loader: Loader) -> Self {
        let state = RefCell::new(State::new(loader));
        Self { shared: Rc::new(Shared { state, declarations: Guards::new(), views: Guards::new() }) }
    }

    /// The only way to the state, so that no call can overlook a dropped guard.
    pub(super) fn state(&self) -> RefMut<'_, State<C>> {
        let Shared { state, declarations, views } = &*self.shared;
        loop {
            if let Some(id) = declarations.pop_dropped() {
                let _removed = state.borrow_mut().undeclare(id);
            } else if let Some(id) = views.pop_dropped() {
                state.borrow_mut().stack.close(id, false);
            } else {
                return state.borrow_mut();
            }
        }
    }

    /// Makes a view known by its name, until the guard is dropped.
    pub fn declare(&self, def: ViewDef<C>) -> Result<Declaration, ViewError> {
        if def.backdrop.is_some_and(|opacity| !(0.0..=1.0).contains(&opacity)) {
            return Err(ViewError::BadOpacity(def.name.to_string()));
        }
        let State { declared, by_name, .. } = &mut *self.state();
        if by_name.contains_key(&def.name) {
            return Err(ViewError::Duplicate(def.name.to_string()));
        }
        let name = def.name.clone();
        let id = declared.insert(Rc::new(def));
        by_name.insert(name, id);
        Ok(self.shared.declarations.issue(id))
    }

    /// Opens a view on top: at once if its assets are resident, else in the update that finds them
    /// loaded. One that is open already moves to the top and gets the new arguments.
    #[track_caller]
    pub fn open(&self, name: &str, args: impl Into<Value>) -> Result<ViewId, ViewError> {
        self.open_in(None, name, args.into())
    }

    /// Opens a view inside another, without touching the stack.
    #[track_caller]
    pub fn open_child(
        &self,
        parent: ViewId,
        name: &str,
        args: impl Into<Value>,
        placement: Placement,
    ) -> Result<ViewId, ViewError> {
        self.open_in(Some((parent, placement)), name, args.into())
    }

    #[track_caller]
    fn open_in(&self, parent: Option<(ViewId, Placement)>, name: &str, args: Value) -> Result<ViewId, ViewError> {
        let mut state = self.state();
        let def = state.by_name.get(name).and_then(|&id| state.declared.get(id)).cloned();
        let def = def.ok_or_else(|| ViewError::Unknown(name.to_owned()))?;
        state.admit(name)?;
        state.stack.open(def, args, parent)
    }

    /// Moves an open or loading view out of the stack, or out of its parent, into `parent`.
    pub fn add_child(&self, parent: ViewId, child: ViewId, placement: Placement) -> Result<(), ViewError> {
        let mut state = self.state();
        let stack = state.admit_for(child)?;
        stack.check_nesting(parent, Some(child))?;
        stack.reparent(child, Some((parent, placement)));
        Ok(())
    }

    /// Closes a view after its children, or cancels its loading. Returns `false` if it had closed.
    pub fn close(&self, id: ViewId) -> bool {
        self.state().admit_for(id).is_ok_and(|stack| stack.close(id, true))
    }

    /// Closes the topmost view that is not `Manual`. Returns `false` if there is none.
    pub fn back(&self) -> bool {
        self.top().is_some_and(|top| self.close(top))
    }

    /// A guard that closes the view, without its close effect, when dropped. Use it to tie the view
    /// to a scope.
    pub fn guard(&self, id: ViewId) -> Guard<ViewId> {
        self.shared.views.issue(id)
    }

    /// Hides or shows a view that stays open, with its close or open effect if `animate` is set. A
    /// view that a mode has hidden stays so. Returns `false` if it has closed.
    pub fn set_visible(&self, id: ViewId, visible: bool, animate: bool) -> bool {
        self.state().admit_for(id).map(|stack| stack.set_visible(id, visible, animate)).is_ok()
    }

    /// Changes whether a view blocks input. Returns `false` if it has closed.
    pub fn set_blocks_input(&self, id: ViewId, blocks: bool) -> bool {
        self.state().admit_for(id).map(|stack| stack.entry_mut(id).blocks_input = blocks).is_ok()
    }

    /// The view called `name`, if it is open or loading.
    pub fn find(&self, name: &str) -> Option<ViewId> {
        self.state().stack.find(name)
    }

    /// The view that [`back`](Self::back) would close.
    pub fn top(&self) -> Option<ViewId> {
        self.state().stack.top()
    }

    /// Whether the view has loaded and has not closed. It may be hidden.
    pub fn is_open(&self, id: ViewId) -> bool {
        self.state().stack.live(id).is_some_and(|entry| entry.loaded.is_some())
    }

    /// Whether the view waits for its assets.
    pub fn is_loading(&self, id: ViewId) -> bool {
        self.state().stack.live(id).is_some_and(|entry| entry.loaded.is_none())
    }

    /// Whether a visible view keeps input from the game, for input that the game polls.
    pub fn blocks_game_input(&self) -> bool {
        let stack = &self.state().stack;
        stack.visible().iter().any(|seen| stack.entry(seen.id).blocks_input)
    }

    /// What the engine is to draw, bottom first.
    pub fn layers(&self) -> Vec<Layer> {
        self.state().stack.layers()
    }

    /// One of a view's assets, or its background.
    pub fn asset(&self, id: ViewId, name: &str) -> Option<AssetHandle> {
        self.state().stack.entries.get(id)?.loaded.as_ref()?.1.find(name).cloned()
    }

    /// Lends a view's own value, for drawing it. It is `None` if the view is not a `V`, has not
    /// heard `open` yet, has closed, or is running a hook.
    pub fn with_view<V: View<C>, R>(&self, id: ViewId, read: impl FnOnce(&V) -> R) -> Option<R>
    where
        C: 'static,
    {
        let instance = self.state().stack.entries.get(id)?.loaded.as_ref()?.0.clone();
        let instance = instance.try_borrow().ok()?;
        (instance.view.as_deref()? as &dyn Any).downcast_ref().map(read)
    }
}

impl<C> Clone for Views<C> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone() }
    }
}

impl<C> fmt::Debug for Views<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.layers()).finish()
    }
}
