//! What the plan phase gives.

use baler_manifest::BundleKind;

use super::figures::Figures;
use crate::build::index::{AssetId, BundleId, IndexVec};

pub(crate) struct Plan {
    /// Sorted by name.
    pub bundles: IndexVec<BundleId, PlannedBundle>,
    /// Whether each asset is a root.
    pub roots: IndexVec<AssetId, bool>,
    pub figures: Figures,
}

pub(crate) struct PlannedBundle {
    pub name: String,
    pub kind: BundleKind,
    pub is_merged: bool,
    pub is_cut: bool,
    /// Sorted.
    pub assets: Vec<AssetId>,
}
