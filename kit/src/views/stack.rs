//! The views' state. Nothing here runs the game's code: it only queues the hooks that are owed.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::mem;
use std::rc::Rc;
use std::time::Duration;

use baler_common::Handle;
use baler_common::internal::Arena;
use baler_loader::{AssetGroup, Loader, Request};

use super::view::Instance;
use super::{Mode, ViewDef, ViewEffect, ViewError};
use crate::{Scope, Value};

/// Names one view from its opening to its closing.
pub type ViewId = Handle<ViewKind>;

pub enum ViewKind {}

/// Where a child lies in its parent.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Placement {
    pub(super) position: [f32; 2],
    pub(super) z: i32,
}

impl Placement {
    /// At `position` from the parent, in the engine's units. A higher `z` draws above its siblings.
    pub const fn new(position: [f32; 2], z: i32) -> Self {
        Self { position, z }
    }
}

pub(super) type SharedInstance<C> = Rc<RefCell<Instance<C>>>;

pub(super) enum Hook<C> {
    Open(SharedInstance<C>, Value),
    Close { instance: SharedInstance<C>, was_shown: bool },
}

pub(super) struct Playing {
    pub effect: ViewEffect,
    pub started: Duration,
    pub leaving: bool,
}

pub(super) struct Entry<C> {
    pub def: Rc<ViewDef<C>>,
    /// `None` while it loads.
    pub loaded: Option<(SharedInstance<C>, Rc<AssetGroup>)>,
    pub parent: Option<(ViewId, Placement)>,
    /// In the order they were added.
    pub children: Vec<ViewId>,
    /// Whether it hides the stacked view beneath it. Nothing ever comes between a view and the one
    /// it hid, so this flag is all it needs to remember.
    pub hides_previous: bool,
    pub wants_visible: bool,
    pub blocks_input: bool,
    pub playing: Option<Playing>,
    /// Closed as far as callers can tell, and drawn until a close effect ends.
    pub closing: bool,
    /// Whether `show` was the last of `show` and `hide` that it heard.
    pub shown: bool,
}

impl<C> Entry<C> {
    /// Whether a root takes part in modes and `back`.
    pub fn is_stacked(&self) -> bool {
        self.def.mode != Mode::Manual && !self.closing
    }
}

struct Loading {
    id: ViewId,
    request: Request<AssetGroup>,
    args: Value,
}

pub(super) struct Stack<C> {
    loader: Loader,
    pub now: Duration,
    pub default_open_effect: Option<ViewEffect>,
    pub entries: Arena<Entry<C>, ViewKind>,
    pub by_name: HashMap<Rc<str>, ViewId>,
    /// The loaded views that have no parent, bottom first.
    pub roots: Vec<ViewId>,
    loading: Vec<Loading>,
    pub hooks: VecDeque<Hook<C>>,
    /// Whether what is visible may differ from what the views were told.
    pub changed: bool,
}

impl<C> Stack<C> {
    pub fn new(loader: Loader) -> Self {
        Self {
            loader,
            now: Duration::ZERO,
            default_open_effect: None,
            entries: Arena::new(),
            by_name: HashMap::new(),
            roots: Vec::new(),
            loading: Vec::new(),
            hooks: VecDeque::new(),
            changed: false,
        }
    }

    /// An entry that the stack's own lists name.
    pub fn entry(&self, id: ViewId) -> &Entry<C> {
        self.entries.get(id).expect("the stack lists only its entries")
    }

    pub fn entry_mut(&mut self, id: ViewId) -> &mut Entry<C> {
        self.changed = true;
        self.entries.get_mut(id).expect("the stack lists only its entries")
    }

    /// The entry of a caller's handle, if it is open or loading.
    pub fn live(&self, id: ViewId) -> Option<&Entry<C>> {
        self.entries.get(id).filter(|entry| !entry.closing)
    }

    pub fn find(&self, name: &str) -> Option<ViewId> {
        self.by_name.get(name).copied().filter(|&id| self.live(id).is_some())
    }

    pub fn top(&self) -> Option<ViewId> {
        self.roots.iter().rev().copied().find(|&id| self.entry(id).is_stacked())
    }

    #[track_caller]
    pub fn open(
        &mut self,
        def: Rc<ViewDef<C>>,
        args: Value,
        parent: Option<(ViewId, Placement)>,
    ) -> Result<ViewId, ViewError> {
        let existing = self.find(&def.name);
        if let Some((parent, _)) = parent {
            self.check_nesting(parent, existing)?;
        }
        if let Some(id) = existing {
            self.reparent(id, parent);
            match self.loading.iter_mut().find(|loading| loading.id == id) {
                Some(loading) => loading.args = args,
                None => self.enter(id, args),
            }
            return Ok(id);
        }

        let request = self.loader.request_all(def.assets.iter().map(String::as_str).chain(def.background.as_deref()));
        let assets = request.try_get().transpose().map_err(|source| load_error(&def, source))?;
        if let Some(&still_closing) = self.by_name.get(&def.name) {
            self.remove(still_closing);
        }
        let id = self.entries.insert(Entry {
            loaded: None,
            parent: None,
            children: Vec::new(),
            hides_previous: false,
            wants_visible: true,
            blocks_input: def.blocks_input,
            playing: None,
            closing: false,
            shown: false,
            def: def.clone(),
        });
        self.by_name.insert(def.name.clone(), id);
        self.reparent(id, parent);
        match assets {
            Some(assets) => self.finish_loading(id, assets, args),
            None => self.loading.push(Loading { id, request, args }),
        }
        Ok(id)
    }

    /// Opens or fails the earliest view whose loading has ended, if there is one.
    pub fn poll_loading(&mut self) -> Option<Result<(), ViewError>> {
        let (at, assets) = self.loading.iter().enumerate().find_map(|(at, it)| Some((at, it.request.try_get()?)))?;
        let Loading { id, args, .. } = self.loading.remove(at);
        Some(assets.map(|assets| self.finish_loading(id, assets, args)).map_err(|source| {
            let error = load_error(&self.entry(id).def, source);
            self.remove(id);
            error
        }))
    }

    fn finish_loading(&mut self, id: ViewId, assets: AssetGroup, args: Value) {
        let (entry, assets) = (self.entry_mut(id), Rc::new(assets));
        let instance = Instance { id, view: None, scope: Scope::new(), assets: assets.clone(), def: entry.def.clone() };
        entry.loaded = Some((Rc::new(RefCell::new(instance)), assets));
        // It may have been hidden while it loaded.
        let wants_visible = entry.wants_visible;
        self.enter(id, args);
        self.set_visible(id, wants_visible, false);
    }

    /// Puts a loaded view that is in no list of roots on top, or in its parent.
    fn enter(&mut self, id: ViewId, args: Value) {
        if self.entry(id).parent.is_none() {
            self.entry_mut(id).hides_previous = self.apply_mode(self.entry(id).def.mode);
            self.roots.push(id);
        }
        let playing = self.start_effect(id, false);
        let entry = self.entry_mut(id);
        (entry.wants_visible, entry.playing) = (true, playing);
        let hook = entry.loaded.as_ref().map(|(instance, _)| Hook::Open(instance.clone(), args));
        self.hooks.extend(hook);
    }

    /// Closes what `mode` closes, and says whether the new view is to hide the one then on top.
    fn apply_mode(&mut self, mode: Mode) -> bool {
        match (mode, self.top()) {
            (Mode::Return, Some(_)) => true,
            (Mode::Close, Some(previous)) => {
                let inherited = self.entry(previous).hides_previous;
                self.close(previous, true);
                inherited
            }
            (Mode::Single, _) => {
                while let Some(top) = self.top() {
                    self.close(top, true);
                }
                false
            }
            _ => false,
        }
    }

    pub fn close(&mut self, id: ViewId, animate: bool) -> bool {
        let Some(entry) = self.live(id) else { return false };
        // `shown` as well, because a view that `Single` has just uncovered must not flash up.
        let is_on_screen = || entry.shown && self.visible().iter().any(|seen| seen.id == id);
        match self.start_effect(id, true).filter(|_| animate && is_on_screen()) {
            Some(playing) => {
                self.hand_over_hiding(id);
                self.entry_mut(id).playing = Some(playing);
                for member in self.family(id) {
                    match self.entry(member).loaded {
                        Some(_) => self.entry_mut(member).closing = true,
                        None => self.remove(member),
                    }
                }
            }
            None => self.remove(id),
        }
        true
    }

    /// Closes a view and its descendants for good.
    pub fn remove(&mut self, id: ViewId) {
        self.reparent(id, None);
        for member in self.family(id) {
            let entry = self.entries.remove(member).expect("a family lists only entries");
            self.by_name.remove(&entry.def.name);
            match entry.loaded {
                Some((instance, _)) => self.hooks.push_back(Hook::Close { instance, was_shown: entry.shown }),
                None => self.loading.retain(|loading| loading.id != member),
            }
        }
    }

    /// A view and its descendants in closing order: children first, last added first.
    fn family(&self, id: ViewId) -> Vec<ViewId> {
        let (mut family, mut todo) = (Vec::new(), vec![id]);
        while let Some(member) = todo.pop() {
            family.push(member);
            todo.extend(self.entry(member).children.iter().rev());
        }
        family.reverse();
        family
    }

    /// Every view, bottom first, and each parent before its children.
    pub fn everyone(&self) -> Vec<ViewId> {
        let loading_roots = self.loading.iter().map(|loading| loading.id).filter(|&id| self.entry(id).parent.is_none());
        self.roots.iter().copied().chain(loading_roots).flat_map(|root| self.family(root).into_iter().rev()).collect()
    }

    pub fn check_nesting(&self, parent: ViewId, child: Option<ViewId>) -> Result<(), ViewError> {
        self.live(parent).ok_or(ViewError::Stale)?;
        let Some(child) = child else { return Ok(()) };
        let name = &self.live(child).ok_or(ViewError::Stale)?.def.name;
        let mut ancestors = std::iter::successors(Some(parent), |&id| Some(self.entry(id).parent?.0));
        if ancestors.any(|id| id == child) { Err(ViewError::Cycle(name.to_string())) } else { Ok(()) }
    }

    /// Takes a view out of the stack or its parent, and puts it in `parent` if there is one.
    pub fn reparent(&mut self, id: ViewId, parent: Option<(ViewId, Placement)>) {
        match mem::replace(&mut self.entry_mut(id).parent, parent) {
            Some((old, _)) => self.entry_mut(old).children.retain(|&child| child != id),
            None => {
                self.hand_over_hiding(id);
                self.roots.retain(|&root| root != id);
            }
        }
        if let Some((parent, _)) = parent {
            self.entry_mut(parent).children.push(id);
        }
    }

    /// If the view that leaves is hidden, its hider takes over whatever it hid.
    fn hand_over_hiding(&mut self, id: ViewId) {
        let duty = mem::take(&mut self.entry_mut(id).hides_previous);
        let stacked = self.roots.iter().copied().filter(|&root| self.entry(root).is_stacked());
        if let Some(above) = stacked.skip_while(|&root| root != id).nth(1) {
            self.entry_mut(above).hides_previous &= duty;
        }
    }

    pub fn set_visible(&mut self, id: ViewId, visible: bool, animate: bool) {
        if self.entry(id).wants_visible != visible {
            let playing = self.start_effect(id, !visible).filter(|_| animate && (visible || self.entry(id).shown));
            let entry = self.entry_mut(id);
            (entry.wants_visible, entry.playing) = (visible, playing);
        }
    }

    fn start_effect(&self, id: ViewId, leaving: bool) -> Option<Playing> {
        let def = &self.entry(id).def;
        let effect =
            if leaving { &def.close_effect } else { def.open_effect.as_ref().unwrap_or(&self.default_open_effect) };
        Some(Playing {
            effect: effect.clone().filter(|effect| !effect.duration.is_zero())?,
            started: self.now,
            leaving,
        })
    }

    /// Ends the effects whose time is up, and with them the views that were closing.
    pub fn end_effects(&mut self) {
        let is_over = |playing: &Playing| self.now.saturating_sub(playing.started) >= playing.effect.duration;
        let over = self.entries.iter().filter(|(_, entry)| entry.playing.as_ref().is_some_and(is_over));
        for id in over.map(|(id, _)| id).collect::<Vec<_>>() {
            let Some(entry) = self.entries.get_mut(id) else { continue };
            self.changed = true;
            if entry.playing.take_if(|playing| !(playing.leaving && entry.closing)).is_none() {
                self.remove(id);
            }
        }
    }

    /// Closes everything, top first, without effects.
    pub fn remove_all(&mut self) {
        while let Some(id) = self.roots.last().copied().or_else(|| Some(self.loading.last()?.id)) {
            self.remove(id);
        }
    }
}

fn load_error<C>(def: &ViewDef<C>, source: baler_loader::Error) -> ViewError {
    ViewError::Load { view: def.name.to_string(), source }
}
