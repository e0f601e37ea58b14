//! Tasks that run once a frame, in four priorities.
//!
//! The game owns a [`Runner`], which calls the tasks. They are added and removed through
//! [`Tasks`], a cheap handle that each task is given too.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::time::Duration;
use std::{error, fmt};

use baler_common::internal::{Arena, Guards};
use baler_common::{Guard, Handle};

use crate::Frame;
use crate::roster::{Roster, Seat, Walk};

/// Names one task.
pub type TaskId = Handle<kind::Task>;
/// Removes its task when dropped.
pub type TaskGuard = Guard<TaskId>;

mod kind {
    pub enum Task {}
}

/// When in the frame a task runs. Tasks of one priority run in the order they were added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Priority {
    /// First.
    One,
    /// Second.
    Two,
    /// Third, and before views.
    Three,
    /// Last, and after views.
    Four,
}

/// Whether a task wants another frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Run again next frame.
    Continue,
    /// Leave the runner.
    Stop,
}

/// Work to do once a frame, with the game's context `C`. For a closure, use [`Tasks::add_fn`].
pub trait Update<C> {
    /// Does this frame's work.
    fn update(&mut self, context: &mut C, frame: Frame, tasks: &Tasks<C>) -> Flow;
}

impl<C, F: FnMut(&mut C, Frame, &Tasks<C>) -> Flow> Update<C> for F {
    fn update(&mut self, context: &mut C, frame: Frame, tasks: &Tasks<C>) -> Flow {
        self(context, frame, tasks)
    }
}

/// A task has this key already, and nothing was changed.
#[non_exhaustive]
pub struct AlreadyRegistered<T> {
    /// The key.
    pub key: String,
    /// The task that was turned away.
    pub task: T,
}

impl<T> fmt::Debug for AlreadyRegistered<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AlreadyRegistered").field("key", &self.key).finish_non_exhaustive()
    }
}

impl<T> fmt::Display for AlreadyRegistered<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a task is already registered as `{}`", self.key)
    }
}

impl<T> error::Error for AlreadyRegistered<T> {}

struct Entry<C> {
    key: String,
    priority: Priority,
    seat: Seat,
    task: Rc<RefCell<dyn Update<C>>>,
}

struct Table<C> {
    entries: Arena<Entry<C>, kind::Task>,
    by_key: HashMap<String, TaskId>,
    order: [Roster<TaskId>; 4],
}

impl<C> Table<C> {
    fn remove(&mut self, id: TaskId) -> Option<Entry<C>> {
        let entry = self.entries.remove(id)?;
        self.by_key.remove(&entry.key);
        self.order[entry.priority as usize].leave(entry.seat);
        Some(entry)
    }
}

/// A handle to a [`Runner`] that does everything except run tasks, so it is safe to use inside
/// one. Clone it to keep it.
pub struct Tasks<C> {
    shared: Rc<(RefCell<Table<C>>, Guards<TaskId>)>,
}

impl<C> Tasks<C> {
    fn table(&self) -> RefMut<'_, Table<C>> {
        let (table, guards) = &*self.shared;
        while let Some(id) = guards.pop_dropped() {
            // Dropped after the borrow ends, because a task's `Drop` may use this handle.
            let _removed = table.borrow_mut().remove(id);
        }
        table.borrow_mut()
    }

    /// Adds a task, which first runs in the next update that starts.
    pub fn add<T>(&self, key: &str, priority: Priority, task: T) -> Result<TaskGuard, AlreadyRegistered<T>>
    where
        T: Update<C> + 'static,
    {
        let Table { entries, by_key, order } = &mut *self.table();
        if by_key.contains_key(key) {
            return Err(AlreadyRegistered { key: key.to_owned(), task });
        }
        let task = Rc::new(RefCell::new(task));
        let id = entries.insert_with(|id| Entry {
            key: key.to_owned(),
            priority,
            seat: order[priority as usize].join(id),
            task,
        });
        by_key.insert(key.to_owned(), id);
        Ok(self.shared.1.issue(id))
    }

    /// Like [`add`](Self::add), and lets Rust infer a closure's parameter types.
    pub fn add_fn<F>(&self, key: &str, priority: Priority, task: F) -> Result<TaskGuard, AlreadyRegistered<F>>
    where
        F: FnMut(&mut C, Frame, &Tasks<C>) -> Flow + 'static,
    {
        self.add(key, priority, task)
    }

    /// Removes a task. Returns `false` if it was gone already.
    pub fn remove(&self, id: TaskId) -> bool {
        let removed = self.table().remove(id);
        removed.is_some()
    }

    /// Removes the task that has `key`. Returns `false` if there is none.
    pub fn remove_key(&self, key: &str) -> bool {
        let id = self.table().by_key.get(key).copied();
        id.is_some_and(|id| self.remove(id))
    }

    /// Whether a task has `key`.
    pub fn contains(&self, key: &str) -> bool {
        self.table().by_key.contains_key(key)
    }

    /// How many tasks there are, in all priorities.
    pub fn len(&self) -> usize {
        self.table().entries.len()
    }

    /// Whether there is no task.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The tasks' keys, in the order they run.
    pub fn keys(&self) -> Vec<String> {
        let table = self.table();
        let entries = table.order.iter().flat_map(Roster::iter).filter_map(|id| table.entries.get(id));
        entries.map(|entry| entry.key.clone()).collect()
    }

    /// Removes every task.
    pub fn clear(&self) {
        for key in self.keys() {
            self.remove_key(&key);
        }
    }
}

impl<C> Clone for Tasks<C> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone() }
    }
}

impl<C> fmt::Debug for Tasks<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.keys()).finish()
    }
}

/// Counts the frames that took longer than a threshold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlowFrames {
    /// A frame counts if its `dt` is strictly above this.
    pub threshold: Duration,
    /// How many have, since the last reset.
    pub count: u64,
}

impl SlowFrames {
    /// Starts counting from zero.
    pub fn reset(&mut self) {
        self.count = 0;
    }
}

/// Calls each task once a frame. It has all the methods of its [`Tasks`] handle too.
#[derive(Debug)]
pub struct Runner<C> {
    tasks: Tasks<C>,
    /// Frames above 100 ms, unless the threshold is changed.
    pub slow: SlowFrames,
    /// Frames above 500 ms, unless the threshold is changed.
    pub very_slow: SlowFrames,
}

/// The tasks that were registered when a frame began, by priority.
pub(crate) struct Pass {
    frame: Frame,
    walks: [Walk; 4],
}

impl<C> Runner<C> {
    /// A runner with no tasks.
    pub fn new() -> Self {
        let table = Table { entries: Arena::new(), by_key: HashMap::new(), order: Default::default() };
        let above = |millis| SlowFrames { threshold: Duration::from_millis(millis), count: 0 };
        let tasks = Tasks { shared: Rc::new((RefCell::new(table), Guards::new())) };
        Self { tasks, slow: above(100), very_slow: above(500) }
    }

    /// A handle to this runner, for other managers or the game's context to keep.
    pub fn handle(&self) -> Tasks<C> {
        self.tasks.clone()
    }

    /// Runs every task once, with `now` and `dt` as given.
    pub fn update(&mut self, context: &mut C, now: Duration, dt: Duration) {
        let mut pass = self.begin_frame(Frame::new(now, dt));
        self.run_through(context, &mut pass, Priority::Four);
    }

    pub(crate) fn begin_frame(&mut self, frame: Frame) -> Pass {
        for counter in [&mut self.slow, &mut self.very_slow] {
            counter.count += u64::from(frame.dt > counter.threshold);
        }
        Pass { frame, walks: self.table().order.each_ref().map(Roster::walk) }
    }

    /// Runs the tasks up to priority `last` that have not run in this pass.
    pub(crate) fn run_through(&mut self, context: &mut C, pass: &mut Pass, last: Priority) {
        for (priority, walk) in pass.walks[..=last as usize].iter_mut().enumerate() {
            loop {
                let table = self.table();
                let Some(id) = table.order[priority].next(walk) else { break };
                let task = table.entries.get(id).expect("the order lists only live tasks").task.clone();
                drop(table);
                if task.borrow_mut().update(context, pass.frame, &self.tasks) == Flow::Stop {
                    self.remove(id);
                }
            }
        }
    }
}

impl<C> Deref for Runner<C> {
    type Target = Tasks<C>;

    fn deref(&self) -> &Tasks<C> {
        &self.tasks
    }
}

impl<C> Drop for Runner<C> {
    fn drop(&mut self) {
        // Tasks may hold handles to this runner, which would otherwise keep each other alive.
        self.clear();
    }
}

impl<C> Default for Runner<C> {
    fn default() -> Self {
        Self::new()
    }
}
