//! Phase 4: decides which assets share a bundle. A plan is a pure function of the graph, the rules and an earlier release.
//!
//! What always holds:
//! - each asset is in exactly one bundle, and a sidecar is in its owner's unless that one is raw;
//! - bundles form no cycle;
//! - unless pinned, assets share a bundle only if the same labels and variant values need them.

mod compact;
mod cut;
mod figures;
mod fold;
mod hash;
mod loose;
mod names;
mod nodes;
mod parts;
mod pins;
mod previous;
mod reach;
mod result;

use baler_manifest::Manifest;
pub(crate) use figures::Figures;
use loose::Loose;
use nodes::Nodes;
use parts::Part;
use previous::PreviousLayout;
use reach::Reach;
pub(crate) use result::{Plan, PlannedBundle};

use super::link::Graph;
use crate::Error;
use crate::settings::{Rules, Strategy};

/// The steps that the modules name are those of "Plan" in `docs/architecture.md`.
pub(crate) fn plan(graph: &Graph<'_>, rules: Rules, previous: Option<&Manifest>) -> Result<Plan, Error> {
    let (nodes, roots) = Nodes::collapse(graph, &pins::settle(graph)?);
    let previous = PreviousLayout::new(graph, previous);
    let (parts, figures) = divide(graph, &nodes, &previous, rules);
    Ok(Plan { bundles: names::name(graph, &nodes, &previous, parts), roots, figures })
}

/// The sets of roots are most of a plan's memory, and do not outlive this.
fn divide(graph: &Graph<'_>, nodes: &Nodes, previous: &PreviousLayout<'_>, rules: Rules) -> (Vec<Part>, Figures) {
    let reach = Reach::new(graph, nodes);
    let classes = match rules.strategy {
        Strategy::PerAsset => fold::apart(nodes),
        Strategy::InDegree => fold::by_in_degree(nodes, &reach),
        Strategy::Shared | Strategy::Compact | Strategy::Web => fold::by_roots(nodes, &reach),
    };
    let loose = Loose::new(graph, nodes, &reach, rules.strategy);
    let parts = parts::gather(nodes, &classes, &loose);
    let mut parts = cut::cut(graph, nodes, previous, parts, |node| loose.limit(node, rules.max_bundle_size));
    if matches!(rules.strategy, Strategy::Compact | Strategy::Web) {
        let stays_apart = |node| nodes.is_loose(node) || loose.listed_alternative(node).is_some();
        parts = compact::merge(graph, nodes, &reach, previous, parts, rules, stays_apart);
    }

    let figures = Figures::measure(graph, nodes, &reach, &parts);
    (parts, figures)
}
