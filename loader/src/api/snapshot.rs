//! What is resident and who holds it, for finding leaks.

use std::fmt;

use serde::Serialize;

use crate::runtime::{State, Target};

/// What a loader held at one moment. It serialises with serde, and prints as a report of who holds what.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// Sorted by path. A path appears again for each stale copy that is still held.
    pub assets: Vec<AssetSnapshot>,
    /// Sorted by name. A name appears once for each build that it is resident from.
    pub bundles: Vec<BundleSnapshot>,
    /// The size of the assets that are held or needed, read yet or not, with that of their values.
    pub held_bytes: u64,
    /// The size of the assets that only the memory budget keeps.
    pub cached_bytes: u64,
    /// How many requests have not ended.
    pub pending_requests: usize,
}

/// One resident asset.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AssetSnapshot {
    /// Its path.
    pub path: String,
    /// The name of its bundle.
    pub bundle: String,
    /// Its size, uncompressed.
    pub size: u64,
    /// What its decoders [say](crate::Decoding::set_value_size) that its values take.
    #[serde(skip_serializing_if = "is_zero")]
    pub value_size: u64,
    /// Its handles and requests, plus its held referrers. The assets of a cycle share one count.
    pub count: usize,
    /// Why it is here.
    pub state: Residency,
    /// As [`AssetHandle::is_stale`](crate::AssetHandle::is_stale).
    pub stale: bool,
    /// The latest [mark](crate::Loader::mark) when it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    /// The handles and requests that hold it directly.
    pub holders: Vec<Holder>,
}

/// Why an asset is resident.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Residency {
    /// Only pending requests need it.
    Loading,
    /// It is loaded, and something holds or needs it.
    Held,
    /// It is released, and stays until the memory budget needs its room.
    Cached,
}

/// One resident bundle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BundleSnapshot {
    /// Its name.
    pub name: String,
    /// Its resident assets, plus its streams.
    pub count: usize,
    /// Its streams.
    pub holders: Vec<Holder>,
}

/// The live holders that one place in the game's code made.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Holder {
    /// The place, as `file:line:column`.
    pub location: String,
    /// How many there are.
    pub count: usize,
}

fn is_zero(size: &u64) -> bool {
    *size == 0
}

impl Snapshot {
    /// Whether nothing is resident.
    pub fn is_empty(&self) -> bool {
        self.assets.is_empty() && self.bundles.is_empty()
    }

    /// The asset with this path.
    pub fn asset(&self, path: &str) -> Option<&AssetSnapshot> {
        self.assets.iter().find(|asset| asset.path == path)
    }

    pub(super) fn of(State { graph, requests, .. }: &State) -> Self {
        let mut by_target: foldhash::HashMap<Target, Vec<Holder>> = Default::default();
        for (&(target, _), &(site, count)) in &graph.holders {
            by_target.entry(target).or_default().push(Holder { location: site.to_string(), count });
        }
        by_target.values_mut().for_each(|holders| holders.sort());
        let mut holders = |target| by_target.remove(&target).unwrap_or_default();

        let mut snapshot = Self::default();
        for (id, node) in graph.nodes.iter() {
            let (state, total) = match graph.count(id) {
                0 => (Residency::Cached, &mut snapshot.cached_bytes),
                _ => (if node.complete { Residency::Held } else { Residency::Loading }, &mut snapshot.held_bytes),
            };
            *total += node.size + node.value_size;
            snapshot.assets.push(AssetSnapshot {
                path: node.content.path().to_owned(),
                bundle: node.content.asset().bundle().name().to_owned(),
                size: node.size,
                value_size: node.value_size,
                count: graph.count(id),
                state,
                stale: graph.is_stale(id),
                mark: node.mark.as_deref().map(str::to_owned),
                holders: holders(Target::Asset(id)),
            });
        }
        snapshot.bundles.extend(graph.bundles.resident.iter().map(|(id, resident)| BundleSnapshot {
            name: resident.bundle().name().to_owned(),
            count: resident.count,
            holders: holders(Target::Bundle(id)),
        }));
        snapshot.assets.sort_by(|a, b| (&a.path, a.stale).cmp(&(&b.path, b.stale)));
        snapshot.bundles.sort_by(|a, b| a.name.cmp(&b.name));
        snapshot.pending_requests = requests.tickets.iter().filter(|&(id, _)| requests.is_pending(id)).count();
        snapshot
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { assets, bundles, held_bytes, cached_bytes, .. } = self;
        write!(f, "assets: {}, bundles: {}, ", assets.len(), bundles.len())?;
        write!(f, "bytes held: {held_bytes}, bytes cached: {cached_bytes}")?;
        let assets = assets.iter().map(|asset| ("asset", &asset.path, &asset.holders, &asset.mark));
        for (kind, name, holders, mark) in
            assets.chain(bundles.iter().map(|bundle| ("bundle", &bundle.name, &bundle.holders, &None)))
        {
            for Holder { location, count } in holders {
                write!(f, "\n  {kind} `{name}`: {count} from {location}")?;
                mark.iter().try_for_each(|mark| write!(f, ", loaded under `{mark}`"))?;
            }
        }
        Ok(())
    }
}
