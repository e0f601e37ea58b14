//! Graph algorithms that the planner and the inspector share. None recurses, so a graph may be of any depth.

mod inherited;
mod order;
mod run_set;

pub(crate) use inherited::Inherited;
pub(crate) use order::{components, post_order_numbers};
pub(crate) use run_set::RunSet;
