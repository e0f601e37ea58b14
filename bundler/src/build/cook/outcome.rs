//! How tasks have ended, and which of their results are worth shipping.

use super::tasks::Task;
use crate::build::cache::{Made, Memo};
use crate::scan::paths;

#[derive(Clone)]
pub(super) enum Outcome {
    Made(Memo),
    Failed(String),
    /// It has not been cooked. In the end that means that it belongs to another shard.
    Pending,
}

pub(super) struct Finished<'a> {
    pub task: Task<'a>,
    pub outcome: Outcome,
    /// Why the source, a part of it or one of its variants was not converted.
    pub reason: Option<String>,
}

impl Outcome {
    pub fn memo(&self) -> Option<&Memo> {
        if let Self::Made(memo) = self { Some(memo) } else { None }
    }

    pub fn first_output(&self) -> Option<&Made> {
        self.outputs().next()
    }

    fn outputs(&self) -> impl Iterator<Item = &Made> {
        self.memo().into_iter().flat_map(|memo| &memo.outputs).map(|(made, _)| made)
    }
}

impl<'a> Finished<'a> {
    pub fn new(task: Task<'a>, outcome: Outcome) -> Self {
        let part = || outcome.first_output()?.kept_part.clone();
        Self { reason: outcome.memo().and_then(|memo| memo.kept.clone()).or_else(part), task, outcome }
    }
}

/// Drops the linear copies and the variants that add nothing. `all` is in the planner's order.
pub(super) fn prune(all: &mut Vec<Finished<'_>>) {
    // Only KTX2 states a colour space. If it cannot serve one of the two uses, it serves neither.
    all.dedup_by(|copy, color| {
        let is_ktx = |it: &Finished<'_>| it.outcome.first_output().is_some_and(|made| made.ktx.is_some());
        let is_dropped = copy.task.is_linear_copy && !(is_ktx(color) && is_ktx(copy));
        if is_dropped && is_ktx(color) {
            (color.outcome, color.reason) = (copy.outcome.clone(), copy.reason.take());
        }
        is_dropped
    });
    let (mut fallback, mut is_dropped) = (0, vec![false; all.len()]);
    for place in 0..all.len() {
        let Finished { task, outcome, reason } = &all[place];
        let Some(variant) = task.variant else {
            fallback = if task.is_linear_copy { fallback } else { place };
            continue;
        };
        is_dropped[place] = match outcome {
            _ if task.is_linear_copy => is_dropped[place - 1],
            Outcome::Made(memo) => memo.outputs.is_empty() || outcome.outputs().eq(all[fallback].outcome.outputs()),
            Outcome::Failed(_) => matches!(all[fallback].outcome, Outcome::Failed(_)),
            Outcome::Pending => true,
        };
        if let Some(reason) = reason.as_ref().filter(|_| is_dropped[place] && all[fallback].reason.is_none()) {
            all[fallback].reason = Some(format!("it has no variant `{}`, since {reason}", variant.values.join(", ")));
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    all.retain(|_| is_dropped.next() == Some(false));
}

pub(super) fn output_name(first: &str, made: &Made) -> String {
    if made.suffix.is_empty() { first.to_owned() } else { paths::without_extension(first).to_owned() + &made.suffix }
}

/// An output's format, if that is not the one that `name` says.
pub(super) fn converted_format<'a>(name: &str, made: &'a Made) -> Option<&'a str> {
    (!made.format.is_empty() && !paths::has_extension(name, &made.format)).then_some(&made.format)
}
