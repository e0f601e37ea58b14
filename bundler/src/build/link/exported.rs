//! What is particular to a build whose content comes from the engine's own export.

use baler_manifest::format::Lists;
use baler_manifest::godot::GAME_LABEL;

use super::catalog::Catalog;
use super::declared::Declared;
use super::shipping::Shipping;
use crate::build::cook::Origin;
use crate::error::Error;
use crate::scan::Links;
use crate::settings::Settings;

/// Takes the export's word on what travels together, and drops the references to and from what it left out.
pub(super) fn adjust_links(catalog: &Catalog<'_>, links: &mut Links) {
    let mut owners: foldhash::HashMap<u32, u32> = links.owners.iter().copied().collect();
    let mut is_absent = vec![false; catalog.names.len()];
    for (name, _, artifact) in catalog.artifacts() {
        is_absent[name as usize] = matches!(artifact.origin, Origin::NotExported);
        owners.extend(artifact.owner.and_then(|owner| Some((name, catalog.find(owner)?))));
    }
    // A file that the export holds for its own sake, such as a translation, outlives a source that it dropped.
    owners.retain(|&name, &mut owner| is_absent[name as usize] || !is_absent[owner as usize]);
    let carrier = |name: u32| std::iter::successors(Some(name), |it| owners.get(it).copied()).take(4).last();
    let carrier = |name: u32| carrier(name).unwrap_or(name);
    for edges in [&mut links.strong, &mut links.weak] {
        edges.iter_mut().for_each(|edge| *edge = (carrier(edge.0), carrier(edge.1)));
        edges.retain(|&(from, to)| from != to && !is_absent[from as usize] && !is_absent[to as usize]);
    }
    links.owners = owners.keys().filter(|&&it| !is_absent[it as usize]).map(|&name| (name, carrier(name))).collect();
    links.owners.sort_unstable();
}

/// Gives [`GAME_LABEL`] to each asset that does not load with a downloadable label.
pub(super) fn label_game(
    catalog: &Catalog<'_>,
    (links, shipping): (&Links, &Shipping),
    settings: &Settings,
    declared: &mut Declared,
) -> Result<(), Error> {
    let mut pending = Vec::new();
    for label in &settings.godot.downloadable {
        let before = pending.len();
        pending.extend(declared.names.labels.iter().filter(|(name, _)| *name == **label).map(|&(_, asset)| asset));
        if pending.len() == before || &**label == GAME_LABEL {
            let message = format!("`downloadable` names `{}`, which is no label of any `[[roots]]`", &**label);
            return Err(Error::Settings { path: settings.path.clone(), line: None, message });
        }
    }
    let needs = Lists::new(catalog.names.len(), links.strong.iter().copied());
    let mut is_downloadable = vec![false; catalog.names.len()];
    while let Some(name) = pending.pop() {
        if !std::mem::replace(&mut is_downloadable[name as usize], true) {
            pending.extend(needs.row(name));
        }
    }
    let is_games = |&name: &u32| {
        shipping.ships(name) && !is_downloadable[name as usize] && !declared.facts[name as usize].is_sidecar
    };
    let names: Vec<u32> = (0..catalog.names.len() as u32).filter(is_games).collect();
    declared.names.labels.extend(names.into_iter().map(|name| (GAME_LABEL.to_owned(), name)));
    Ok(())
}
