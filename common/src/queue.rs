use std::collections::VecDeque;
use std::{error, fmt};

/// One cause led to more follow-ups than its manager allows, which almost always means a loop.
/// The rest were discarded, and the manager is still usable.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CascadeLimit {
    /// What asked for the first follow-up that was discarded.
    pub culprit: String,
    /// How many follow-ups one cause may have.
    pub limit: usize,
}

impl fmt::Display for CascadeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { culprit, limit } = self;
        write!(f, "more than {limit} follow-ups from one cause, cut at `{culprit}`; look for a loop")
    }
}

impl error::Error for CascadeLimit {}

/// Counts the follow-ups of one cause: an outside call, a deferred delivery or a timer's expiry.
#[derive(Debug, Clone)]
pub struct Cascade {
    limit: usize,
    spent: usize,
}

impl Cascade {
    /// The limit that managers start with.
    pub const DEFAULT_LIMIT: usize = 1024;

    /// A counter that allows `limit` follow-ups for each cause.
    pub const fn new(limit: usize) -> Self {
        Self { limit, spent: 0 }
    }

    /// Starts counting for a new cause.
    pub fn begin_cause(&mut self) {
        self.spent = 0;
    }

    /// Counts one follow-up, or refuses it if the limit has been spent.
    pub fn spend(&mut self, culprit: impl FnOnce() -> String) -> Result<(), CascadeLimit> {
        if self.spent >= self.limit {
            return Err(CascadeLimit { culprit: culprit(), limit: self.limit });
        }
        self.spent += 1;
        Ok(())
    }
}

impl Default for Cascade {
    fn default() -> Self {
        Self::new(Self::DEFAULT_LIMIT)
    }
}

/// What callbacks have asked of their manager, first in, first out, under a [`Cascade`] limit.
/// It allocates only to grow.
///
/// ```
/// # use baler_common::internal::CommandQueue;
/// let mut queue = CommandQueue::new();
/// queue.begin_cause();
/// queue.push("echo");
/// let cut = loop {
///     match queue.pop(|command| command.to_string()) {
///         Ok(Some(command)) => queue.push(command),
///         Ok(None) => unreachable!("each echo asks for another"),
///         Err(cut) => break cut,
///     }
/// };
/// assert_eq!((cut.culprit.as_str(), cut.limit), ("echo", 1024));
/// assert_eq!(queue.discard().count(), 1);
/// ```
#[derive(Debug)]
pub struct CommandQueue<C> {
    commands: VecDeque<C>,
    cascade: Cascade,
}

impl<C> CommandQueue<C> {
    /// An empty queue with the default limit.
    pub const fn new() -> Self {
        Self { commands: VecDeque::new(), cascade: Cascade::new(Cascade::DEFAULT_LIMIT) }
    }

    /// How many commands one cause may lead to.
    pub fn limit(&self) -> usize {
        self.cascade.limit
    }

    /// Sets how many commands one cause may lead to.
    pub fn set_limit(&mut self, limit: usize) {
        self.cascade.limit = limit;
    }

    /// Starts counting for a new cause.
    pub fn begin_cause(&mut self) {
        self.cascade.begin_cause();
    }

    /// Adds a command at the back.
    pub fn push(&mut self, command: C) {
        self.commands.push_back(command);
    }

    /// Takes the oldest command and counts it. Past the limit it stays queued and `culprit` names
    /// it in the error; the manager then calls [`discard`](Self::discard).
    pub fn pop(&mut self, culprit: impl FnOnce(&C) -> String) -> Result<Option<C>, CascadeLimit> {
        let Some(next) = self.commands.front() else { return Ok(None) };
        self.cascade.spend(|| culprit(next))?;
        Ok(self.commands.pop_front())
    }

    /// Empties the queue, yielding the commands so that handles reserved for them can be freed.
    pub fn discard(&mut self) -> impl Iterator<Item = C> {
        self.commands.drain(..)
    }

    /// The waiting commands, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &C> {
        self.commands.iter()
    }

    /// How many commands are waiting.
    pub fn len(&self) -> usize {
        self.commands.len()
    }

    /// Whether no command is waiting.
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }
}

impl<C> Default for CommandQueue<C> {
    fn default() -> Self {
        Self::new()
    }
}
