//! Puts the graph, the plan and the hashes together.

use baler_manifest::format::{AssetDraft, BundleDraft, Codec, Draft};
use baler_manifest::{Cause, Hash, Manifest};

use crate::build::index::{AssetId, BundleId, IndexVec};
use crate::build::link::Graph;
use crate::build::plan::Plan;

pub(super) fn manifest(
    graph: &Graph<'_>,
    plan: &Plan,
    hashes: &IndexVec<AssetId, Hash>,
    codec: &Codec,
) -> Result<Manifest, Cause> {
    let mut bundle_of: IndexVec<AssetId, _> = vec![BundleId::default(); graph.assets.len()].into();
    for (id, bundle) in plan.bundles.entries() {
        bundle.assets.iter().for_each(|&asset| bundle_of[asset] = id);
    }

    let assets = graph.assets.entries().map(|(id, asset)| AssetDraft {
        path: asset.path,
        size: asset.size,
        hash: hashes[id],
        bundle: bundle_of[id].into(),
        is_root: plan.roots[id],
        is_declared: asset.is_declared,
    });
    let bundles = plan.bundles.iter().map(|bundle| BundleDraft {
        name: &bundle.name,
        kind: bundle.kind,
        is_merged: bundle.is_merged,
        is_cut: bundle.is_cut,
    });
    let draft = Draft {
        assets: assets.collect(),
        bundles: bundles.collect(),
        strong: numbers(graph.strong.pairs()),
        weak: numbers(graph.weak.iter().copied()),
        owners: numbers(graph.assets.entries().filter_map(|(id, asset)| Some((id, asset.owner?)))),
        labels: borrow(&graph.names.labels),
        addresses: borrow(&graph.names.addresses),
        variant_names: borrow(&graph.names.variant_names),
        variant_values: borrow(&graph.names.variant_values),
        late_strong: borrow(&graph.names.late_strong),
        late_weak: borrow(&graph.names.late_weak),
        formats: graph.products().filter_map(|(id, product)| Some((product.converted_format()?, id.into()))).collect(),
    };
    draft.finish_with(codec)
}

fn borrow(pairs: &[(String, AssetId)]) -> Vec<(&str, u32)> {
    pairs.iter().map(|(name, asset)| (name.as_str(), u32::from(*asset))).collect()
}

fn numbers(pairs: impl Iterator<Item = (AssetId, AssetId)>) -> Vec<(u32, u32)> {
    pairs.map(|(from, to)| (from.into(), to.into())).collect()
}
