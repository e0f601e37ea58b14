//! What must hold of every plan, on random graphs.

use std::collections::{BTreeMap, BTreeSet};

use baler::{Error, Manifest, Strategy};
use baler_manifest::{Asset, BundleKind};
use proptest::prelude::*;
use proptest::strategy::Strategy as _;

use crate::STRATEGIES;
use crate::support::{Project, seeded, undated};

#[derive(Debug, Clone)]
struct Spec {
    /// Padding, and whether there is a sidecar. Leaves with one padding of over 4,096 are twins.
    assets: Vec<(usize, bool)>,
    /// From, to, weak.
    edges: Vec<(usize, usize, bool)>,
    labelled: Vec<(usize, u8)>,
    /// Group 2 is raw.
    pinned: Vec<(usize, u8)>,
    max_size: u64,
}

fn name(asset: usize) -> String {
    format!("d{}/{asset}.ref", asset % 3)
}

fn specs(most_pins: usize) -> impl proptest::strategy::Strategy<Value = Spec> {
    (2..60usize).prop_flat_map(move |count| {
        let asset = (prop_oneof![6 => 0..600usize, 2 => Just(4200), 1 => Just(5000)], prop::bool::weighted(0.15));
        // Mostly downwards, as in a game, with a few edges back that make cycles.
        let edge = (0..count, 0..count, 0..40u8).prop_map(|(a, b, kind)| match kind {
            0 => (a.max(b), a.min(b), false),
            _ => (a.min(b), a.max(b), kind < 4),
        });
        (
            prop::collection::vec(asset, count),
            prop::collection::vec(edge, 0..count * 2),
            prop::collection::vec((0..count, 0..2u8), 0..4),
            prop::collection::vec((0..count, 0..3u8), 0..=most_pins),
            prop_oneof![Just(1500), Just(12_000), Just(1 << 20)],
        )
            .prop_map(|(assets, edges, labelled, pinned, max_size)| Spec {
                assets,
                edges,
                labelled,
                pinned,
                max_size,
            })
    })
}

impl Spec {
    fn write(&self) -> Project {
        let project = Project::new();
        for (asset, &(padding, has_sidecar)) in self.assets.iter().enumerate() {
            let mut text = if padding > 4096 { String::new() } else { format!("{asset}\n") };
            for &(_, to, weak) in self.edges.iter().filter(|edge| edge.0 == asset) {
                text += &format!("{} {}\n", if weak { '~' } else { '>' }, name(to));
            }
            text += &if text.is_empty() { String::new() } else { format!("{asset}\n") };
            project.write(&name(asset), text + &"x".repeat(padding));
            if has_sidecar {
                project.write(&(name(asset) + ".meta"), format!("guid: {:032x}", 0xabc000 + asset));
            }
        }
        let mut settings = format!("[build]\nmax_bundle_size = {}\n", self.max_size);
        for &(asset, label) in &self.labelled {
            settings += &format!("[[roots]]\ninclude = '{}'\nlabels = 'l{label}'\n", name(asset));
        }
        for group in 0..3 {
            let members: Vec<String> = self.pinned.iter().filter(|pin| pin.1 == group).map(|pin| name(pin.0)).collect();
            settings += &format!("[[groups]]\nname = 'g{group}'\ninclude = {members:?}\nraw = {}\n", group == 2);
        }
        project.settings(&settings);
        project
    }

    fn pin(&self, path: &str) -> Option<u8> {
        self.pinned.iter().filter(|pin| name(pin.0) == path).map(|pin| pin.1).min()
    }

    /// Whether two pinned bundles would need each other, or a raw asset is in a cycle.
    fn forces_a_cycle(&self) -> bool {
        let count = self.assets.len();
        let vertex = |asset: usize| self.pin(&name(asset)).filter(|&g| g < 2).map_or(asset, |g| count + g as usize);
        let mut reaches = vec![vec![false; count + 2]; count + 2];
        for &(from, to, _) in self.edges.iter().filter(|edge| !edge.2 && vertex(edge.0) != vertex(edge.1)) {
            reaches[vertex(from)][vertex(to)] = true;
        }
        for via in 0..count + 2 {
            let onward = reaches[via].clone();
            for row in reaches.iter_mut().filter(|row| row[via]) {
                row.iter_mut().zip(&onward).for_each(|(reaches, onward)| *reaches |= onward);
            }
        }
        let raw_in_cycle = (0..count).any(|asset| self.pin(&name(asset)) == Some(2) && reaches[asset][asset]);
        raw_in_cycle || reaches[count][count + 1] && reaches[count + 1][count]
    }
}

fn closure(asset: Asset<'_>) -> Vec<Asset<'_>> {
    asset.all_dependencies().chain([asset]).collect()
}

fn has_edges(asset: &Asset<'_>) -> bool {
    asset.dependencies().len() + asset.dependents().len() > 0
}

fn distinct_size<'a>(assets: impl Iterator<Item = Asset<'a>>) -> u64 {
    let owners = assets.filter(|asset| asset.owner().is_none());
    owners.map(|asset| (asset.hash(), asset.size())).collect::<BTreeMap<_, _>>().values().sum()
}

fn over_fetch(manifest: &Manifest) -> f64 {
    let (mut needed, mut fetched) = (0, 0);
    // Roots in one cycle, or with one content, are one root.
    let roots = manifest.assets().filter(|asset| asset.is_root() && has_edges(asset));
    let contents = |root: Asset| closure(root).iter().map(|asset| asset.hash()).collect::<BTreeSet<_>>();
    for root in roots.map(|root| (contents(root), root)).collect::<BTreeMap<_, _>>().into_values() {
        needed += distinct_size(closure(root).into_iter());
        let bundles: BTreeMap<_, _> = closure(root).iter().map(|it| (it.bundle().index(), it.bundle())).collect();
        fetched += bundles.values().map(|bundle| distinct_size(bundle.assets())).sum::<u64>();
    }
    if needed == 0 { 1.0 } else { fetched as f64 / needed as f64 }
}

fn check(spec: &Spec, manifest: &Manifest) {
    let strong = spec.edges.iter().filter(|edge| !edge.2 && edge.0 != edge.1);
    let found = manifest.assets().flat_map(|from| from.dependencies().map(move |to| (from.path(), to.path())));
    assert_eq!(
        found.map(|(from, to)| (from.to_owned(), to.to_owned())).collect::<BTreeSet<_>>(),
        strong.map(|edge| (name(edge.0), name(edge.1))).collect::<BTreeSet<_>>()
    );
    assert_eq!(manifest.assets().len(), spec.assets.len() + spec.assets.iter().filter(|asset| asset.1).count());
    let reached: BTreeSet<_> =
        manifest.assets().filter(|it| it.is_root()).flat_map(closure).map(Asset::index).collect();
    assert_eq!(reached.len(), spec.assets.len());

    // What labels need, by content, since twins are one node.
    let mut labels: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for root in manifest.assets() {
        closure(root)
            .iter()
            .for_each(|asset| labels.entry((asset.hash(), asset.bundle().index())).or_default().extend(root.labels()));
    }
    for bundle in manifest.bundles() {
        let referred = bundle.assets().flat_map(Asset::dependencies).map(|it| it.bundle()).filter(|it| *it != bundle);
        assert!(
            referred
                .map(|it| it.index())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .eq(bundle.dependencies().map(|it| it.index()))
        );
        assert!(bundle.all_dependencies().all(|it| it.dependencies().all(|further| further != bundle)));

        let owners: Vec<Asset> = bundle.assets().filter(|asset| asset.owner().is_none()).collect();
        let is_one_node =
            |a: &Asset, b: &Asset| a.hash() == b.hash() || closure(*a).contains(b) && closure(*b).contains(a);
        assert!(bundle.source_size() <= spec.max_size || owners.iter().all(|it| is_one_node(it, &owners[0])));
        if bundle.kind() != BundleKind::Group {
            assert!(owners.iter().map(|it| &labels[&(it.hash(), bundle.index())]).collect::<BTreeSet<_>>().len() <= 1);
        }
        for asset in owners {
            match spec.pin(asset.path()) {
                Some(2) => assert_eq!((bundle.kind(), bundle.assets().len()), (BundleKind::Raw, 1)),
                Some(group) => assert!(bundle.name().starts_with(&format!("g{group}"))),
                None => {}
            }
            assert!(bundle.kind() == BundleKind::Raw || asset.sidecars().all(|sidecar| sidecar.bundle() == bundle));
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn plans_keep_their_promises(spec in specs(0)) {
        let project = spec.write();
        let reports = STRATEGIES.map(|strategy| project.builder().strategy(strategy).build(project.out()).unwrap());
        reports.iter().for_each(|report| check(&spec, &report.manifest));
        let [per_asset, in_degree, shared, compact, web] = &reports;
        for report in [per_asset, in_degree, shared] {
            prop_assert_eq!((over_fetch(&report.manifest), report.over_fetch), (1.0, 1.0));
        }
        prop_assert!(over_fetch(&compact.manifest) <= 1.1);
        prop_assert!((over_fetch(&compact.manifest) - compact.over_fetch).abs() < 1e-9);
        prop_assert!(compact.bundles <= shared.bundles && in_degree.bundles <= per_asset.bundles);
        // `web` differs from `compact` only in labels and in loose assets, which it keeps with their own folder.
        let linked = |manifest: &Manifest| {
            let bundles = manifest.bundles().filter(|bundle| bundle.kind() != BundleKind::Loose);
            BTreeSet::from_iter(bundles.map(|bundle| Vec::from_iter(bundle.assets().map(|it| it.path().to_owned()))))
        };
        prop_assert!(linked(&web.manifest).len() <= linked(&shared.manifest).len());
        prop_assert!(!spec.labelled.is_empty() || linked(&web.manifest) == linked(&compact.manifest));
        prop_assert!(spec.max_size < 1 << 20 || shared.bundles <= in_degree.bundles);
    }

    #[test]
    fn pins_fail_only_when_they_force_a_cycle(spec in specs(6)) {
        let project = spec.write();
        for strategy in STRATEGIES {
            match project.builder().strategy(strategy).build(project.out()) {
                Ok(report) => {
                    prop_assert!(!spec.forces_a_cycle());
                    check(&spec, &report.manifest);
                }
                Err(error) => assert!(matches!(error, Error::PinnedCycle { .. }) && spec.forces_a_cycle()),
            }
        }
    }

    #[test]
    fn any_previous_build_leaves_the_promises_whole(old in specs(0), new in specs(0)) {
        let (earlier, project) = (old.write(), new.write());
        earlier.builder().strategy(Strategy::Compact).build(earlier.out()).unwrap();
        for (strategy, most) in [(Strategy::Shared, 1.0), (Strategy::Compact, 1.1)] {
            let manifest = project.builder().strategy(strategy).previous(earlier.out()).build(project.out()).unwrap().manifest;
            check(&new, &manifest);
            prop_assert!(over_fetch(&manifest) <= most);
        }
    }

    #[test]
    fn the_bytes_depend_on_no_folder_or_thread_count(spec in specs(0)) {
        let [one, many] = [1, 5].map(|jobs| {
            let project = spec.write();
            project.builder().strategy(Strategy::Compact).jobs(jobs).build(project.out()).unwrap();
            undated(&project.out())
        });
        prop_assert!(one == many);
    }
}
