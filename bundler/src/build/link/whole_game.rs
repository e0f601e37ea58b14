//! Ties a whole game's parts to their files, and says which assets get bundles of their own.

use baler_manifest::STARTUP_LABEL;
use baler_manifest::whole_game::{OWN_FOLDER, TREE_FILE, Tree, part_name};

use super::catalog::Catalog;
use super::declared::Declared;
use super::graph::{Graph, Group};
use crate::scan::Links;

pub(super) fn link_parts(catalog: &Catalog<'_>, links: &mut Links, declared: &mut Declared) {
    for (name, _, artifact) in catalog.artifacts() {
        let parts = (0..).map_while(|number| catalog.find(&part_name(artifact.name, number)));
        links.strong.extend(parts.map(|part| (name, part)));
    }
    // Every install needs it, whichever labels it has.
    if let Some(tree) = catalog.find(TREE_FILE) {
        declared.facts[tree as usize].is_root = true;
        declared.names.labels.push((STARTUP_LABEL.to_owned(), tree));
    }
}

/// An edit to a large file then makes one new bundle, and a player's settings spoil no bundle of the game's data.
pub(super) fn pin(graph: &mut Graph<'_>, tree: &Tree) {
    let editable = graph.groups.len() as u32;
    graph.groups.push(Group { name: "editable", is_raw: false });
    for id in graph.assets.ids() {
        let asset = &mut graph.assets[id];
        if let Some(name) = asset.path.strip_prefix(OWN_FOLDER) {
            asset.group = Some(graph.groups.len() as u32);
            graph.groups.push(Group { name, is_raw: false });
        } else if tree.editable.contains(asset.path) && !asset.is_entry {
            asset.group = Some(editable);
        }
    }
}
