//! What the merger knows of a part, or of several that it has merged.

use std::rc::Rc;

use crate::reach::RunSet;

#[derive(Clone, Default)]
pub(super) struct Cluster {
    pub is_movable: bool,
    pub tags: u32,
    /// Whether it is fetched with all else that has its tags, so that no merge of it wastes a byte.
    pub loads_by_label: bool,
    pub roots: Rc<RunSet>,
    pub root_count: u64,
    pub size: u64,
    /// The bytes that count as fetched.
    pub weight: u64,
    /// How many of its assets one earlier bundle held, and which.
    pub earlier: Option<(usize, u32)>,
}
