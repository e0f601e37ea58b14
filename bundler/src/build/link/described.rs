//! Applies what an engine's index says of the folder that the engine has built.

use std::collections::BTreeSet;

use baler_manifest::STARTUP_LABEL;
use baler_manifest::format::closure;
use foldhash::{HashMap, HashSet};

use super::catalog::Catalog;
use super::declared::Declared;
use crate::engines::Description;
use crate::scan::Links;
use crate::warning::{Warning, WarningKind};

/// Baler's own labels start with this.
const RESERVED: &str = "baler:";

/// The catalog's number for each of the description's.
fn numbers(description: &Description, catalog: &Catalog<'_>) -> impl Fn(u32) -> Option<u32> + use<> {
    let numbers = Vec::from_iter(description.names.iter().map(|name| catalog.find(name)));
    move |file| numbers[file as usize]
}

pub(super) fn link(description: &Description, catalog: &Catalog<'_>, links: &mut Links) {
    let number = numbers(description, catalog);
    let pair = |&(from, to): &(u32, u32)| number(from).zip(number(to)).filter(|_| from != to);
    links.strong.extend(description.references.iter().filter_map(pair));
    links.owners.extend(description.sidecars.iter().filter_map(pair));
}

/// Returns a warning for each address that already means another file.
pub(super) fn declare(description: &Description, catalog: &Catalog<'_>, declared: &mut Declared) -> Vec<Warning> {
    let (Declared { facts, names }, number) = (declared, numbers(description, catalog));
    let roots = (0..description.names.len() as u32).filter(|file| !description.not_roots.contains(file));
    for name in roots.filter_map(&number) {
        facts[name as usize].is_root |= !facts[name as usize].is_sidecar;
    }

    for (label, files) in &description.labels {
        // An install keeps its labels as lines of text.
        let label = label.replace(char::is_control, " ");
        let label = if label.starts_with(RESERVED) { format!("engine:{label}") } else { label };
        names.labels.extend(files.iter().filter_map(|&file| Some((label.clone(), number(file)?))));
    }

    let with_label = HashSet::from_iter(names.labels.iter().map(|it| it.1));
    let files = (0..description.names.len() as u32).filter(|&it| number(it).is_some_and(|it| with_label.contains(&it)));
    let reached = closure(files, |file| description.references.range((file, 0)..=(file, u32::MAX)).map(|edge| edge.1));
    let unreached = description.unless_labelled.iter().filter(|file| !reached.contains(file));
    let startup = BTreeSet::from_iter(description.startup.iter().chain(unreached).filter_map(|&file| number(file)));
    names.labels.extend(startup.into_iter().map(|name| (STARTUP_LABEL.to_owned(), name)));

    let (taken, mut warnings) = (HashMap::from_iter(names.addresses.clone()), Vec::new());
    for (address, name) in description.addresses.iter().filter_map(|(it, &file)| Some((it, number(file)?))) {
        match catalog.find(address).or_else(|| taken.get(address).copied()).filter(|&other| other != name) {
            None => names.addresses.push((address.clone(), name)),
            Some(other) => {
                let message = format!("it holds `{address}`, but that name means the file `{}`", catalog.path(other));
                let hint = "load the asset through its bundle, or give it another address";
                warnings.push(Warning::new(WarningKind::NoAddress, catalog.path(name), message, hint));
            }
        }
    }
    warnings
}
