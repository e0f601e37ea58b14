//! Tells the add-on which files to keep out of an export that has no updater, such as one for the web.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use baler_manifest::godot::GAME_LABEL;
use foldhash::HashSet;
use serde::Serialize;

use crate::Error;
use crate::build::{self, Options, Preview, describe_conflict};
use crate::engines::godot::Pack;

#[derive(Serialize)]
pub(crate) struct Downloads {
    /// The labels that the export then lacks.
    labels: Vec<String>,
    files: Vec<String>,
    /// The other files that cannot load without one of those, each with the message that says so.
    conflicts: BTreeMap<String, String>,
}

pub(crate) fn find(project: &Path) -> Result<Downloads, Error> {
    let options = Options { engine_pack: Some(Arc::new(Pack::default())), ..Options::new(project) };
    build::preview(&options, |Preview { graph, .. }| {
        let labels = &graph.names.labels;
        let shipped: HashSet<_> = labels.iter().filter(|(label, _)| label == GAME_LABEL).map(|it| it.1).collect();
        let withheld = graph.assets.entries().filter(|(id, asset)| asset.owner.is_none() && !shipped.contains(id));
        let withheld: HashSet<_> = withheld.map(|(id, _)| id).collect();
        let conflicts = shipped.iter().filter_map(|&from| {
            let to = *graph.strong.row(from).iter().find(|to| withheld.contains(to))?;
            Some((graph.path(from).to_owned(), describe_conflict(graph.path(from), graph.path(to), GAME_LABEL)))
        });
        let sorted = |mut names: Vec<String>| {
            names.sort_unstable();
            names.dedup();
            names
        };
        Ok(Downloads {
            labels: sorted(labels.iter().filter(|it| withheld.contains(&it.1)).map(|it| it.0.clone()).collect()),
            files: sorted(withheld.iter().map(|&id| graph.path(id).to_owned()).collect()),
            conflicts: conflicts.collect(),
        })
    })
}
