//! What a loose file takes on from the asset that it hides. A modder has no way to state these facts.

use baler_manifest::format::Draft;
use baler_manifest::{Asset, fold_case};

use super::Files;
use crate::Build;
use crate::build::whole_game::visible;

/// Gives a file the name of the asset that differs from it only by letter case, so that a mod works on every system.
pub(super) fn respell(found: &Files, below: &[Build]) -> Files {
    let mut named = Files::new();
    for (name, file) in found {
        let spellings = below
            .iter()
            .map(Build::manifest)
            .flat_map(|manifest| manifest.asset(name).map(Asset::path).into_iter().chain(manifest.variant_name(name)));
        let hidden = spellings.filter(|it| it == name || fold_case(it) == fold_case(name)).min_by_key(|it| it != name);
        let free = hidden.filter(|&it| !found.contains_key(it) && !named.contains_key(it));
        named.insert(free.unwrap_or(name).to_owned(), file.clone());
    }
    named
}

/// Gives the draft's asset at `index` the other names, the labels and the references of the one that it hides.
pub(super) fn facts<'a>(draft: &mut Draft<'a>, index: u32, below: &'a [Build]) {
    let path = draft.assets[index as usize].path;
    let hidden = below.iter().find_map(|build| build.manifest().exact_asset(path).filter(|it| it.path() == path));
    let Some(hidden) = hidden else { return };
    let own = |name| (name, index);
    draft.addresses.extend(hidden.addresses().map(own));
    draft.labels.extend(hidden.labels().map(own));
    draft.variant_names.extend(hidden.variant_name().map(own));
    draft.variant_values.extend(hidden.variant_pairs().map(own));
    let strong = visible(hidden.dependencies()).map(Asset::path).chain(hidden.late_dependencies());
    draft.late_strong.extend(strong.map(own));
    let weak = hidden.weak_dependencies().map(Asset::path).chain(hidden.late_weak_dependencies());
    draft.late_weak.extend(weak.map(own));
}
