//! A manifest as a sorted set of facts about names, so that two differ only by what changed.

use crate::manifest::{AssetDraft, BundleDraft, Draft};
use crate::{BundleKind, Cause, Manifest};

const ASSET: u8 = 0;
const BUNDLE: u8 = 1;
/// Strong references, weak references and owners.
const FIRST_LINK: u8 = 2;
/// Labels, addresses, variants' names and values, names resolved at load, and formats.
const FIRST_NAMING: u8 = 5;

/// All that a manifest says, apart from its assets' hashes and sizes, is facts of this shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fact<'a> {
    pub kind: u8,
    /// An asset's path, or for [`BUNDLE`] a bundle's name.
    pub subject: &'a str,
    /// The asset's bundle, another asset's path, or a name.
    pub object: &'a str,
    pub flags: u8,
}

type Links = Vec<(u32, u32)>;
type Namings<'a> = Vec<(&'a str, u32)>;

fn tables<'d, 'a>(draft: &'d mut Draft<'a>) -> ([&'d mut Links; 3], [&'d mut Namings<'a>; 7]) {
    let Draft {
        assets: _,
        bundles: _,
        strong,
        weak,
        owners,
        labels,
        addresses,
        variant_names,
        variant_values,
        late_strong,
        late_weak,
        formats,
    } = draft;
    ([strong, weak, owners], [labels, addresses, variant_names, variant_values, late_strong, late_weak, formats])
}

/// A manifest's facts, sorted.
pub(super) fn of(manifest: &Manifest) -> Vec<Fact<'_>> {
    let mut draft = manifest.draft();
    let (assets, bundles) = (std::mem::take(&mut draft.assets), std::mem::take(&mut draft.bundles));
    let path = |asset: u32| assets[asset as usize].path;
    let mut facts = Vec::new();
    let mut add = |kind, subject, object, flags| facts.push(Fact { kind, subject, object, flags });
    for asset in &assets {
        let flags = u8::from(asset.is_root) | u8::from(asset.is_declared) << 1;
        add(ASSET, asset.path, bundles[asset.bundle as usize].name, flags);
    }
    for bundle in &bundles {
        add(
            BUNDLE,
            bundle.name,
            "",
            u8::from(bundle.is_merged) | u8::from(bundle.is_cut) << 1 | (bundle.kind as u8) << 2,
        );
    }
    let (links, namings) = tables(&mut draft);
    for (pairs, kind) in links.into_iter().zip(FIRST_LINK..) {
        pairs.iter().for_each(|&(from, to)| add(kind, path(from), path(to), 0));
    }
    for (pairs, kind) in namings.into_iter().zip(FIRST_NAMING..) {
        pairs.iter().for_each(|&(name, asset)| add(kind, path(asset), name, 0));
    }
    facts.sort();
    facts
}

/// The draft that sorted `facts` make, with no hashes or sizes.
pub(super) fn draft<'a>(facts: &[Fact<'a>]) -> Result<Draft<'a>, Cause> {
    const UNKNOWN: Cause = Cause::Damaged("it names an asset, bundle or fact that does not exist");
    let of_kind =
        |kind| &facts[facts.partition_point(|fact| fact.kind < kind)..facts.partition_point(|fact| fact.kind <= kind)];
    let (assets, bundles) = (of_kind(ASSET), of_kind(BUNDLE));
    let find = |among: &[Fact<'_>], name: &str| {
        among.binary_search_by(|fact| fact.subject.cmp(name)).map(|index| index as u32).map_err(|_| UNKNOWN)
    };
    let mut draft = Draft::default();
    for &Fact { kind, subject, object, flags } in facts {
        let (first, second) = (flags & 1 != 0, flags & 2 != 0);
        match kind {
            ASSET => {
                let bundle = find(bundles, object)?;
                let asset =
                    AssetDraft { path: subject, bundle, is_root: first, is_declared: second, ..Default::default() };
                draft.assets.push(asset);
            }
            BUNDLE => {
                let kind = BundleKind::from_code(flags >> 2);
                draft.bundles.push(BundleDraft { name: subject, kind, is_merged: first, is_cut: second });
            }
            FIRST_LINK..FIRST_NAMING => {
                let link = (find(assets, subject)?, find(assets, object)?);
                tables(&mut draft).0[usize::from(kind - FIRST_LINK)].push(link);
            }
            _ => {
                let table = tables(&mut draft).1.into_iter().nth(usize::from(kind - FIRST_NAMING));
                table.ok_or(UNKNOWN)?.push((object, find(assets, subject)?));
            }
        }
    }
    Ok(draft)
}
