//! Why an asset ships: the roots that load it, and what makes each of those a root.

use baler_manifest::Asset;
use foldhash::HashMap;
use serde::{Serialize, Serializer};

use super::Inspection;
use super::links::{Direction, Link, Links, Node};
use super::place::Origin;
use crate::notes::Provenance;

#[derive(Serialize)]
pub(crate) struct Why<'a> {
    pub asset: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cooked: Option<Provenance>,
    /// A shortest chain from each root, shortest first.
    pub chains: Chains<'a>,
    /// The root of each chain.
    pub roots: Vec<Root<'a>>,
}

/// Chains share their ends, and are spelt out one at a time: together they can be the square of the build.
pub(crate) struct Chains<'a> {
    roots: Vec<Asset<'a>>,
    /// Each asset's next step towards the goal.
    next: HashMap<Asset<'a>, Option<Asset<'a>>>,
}

#[derive(Serialize)]
pub(crate) struct Root<'a> {
    pub path: &'a str,
    pub origin: Origin,
    /// What refers to it weakly, by its path or by its variants' name.
    pub weak_referrers: Vec<&'a str>,
    /// What refers to its variants' name strongly.
    pub late_referrers: Vec<&'a str>,
}

impl<'a> Why<'a> {
    pub fn new(inspection: &Inspection<'a>, goal: Asset<'a>) -> Self {
        let mut next = HashMap::from_iter([(goal, None)]);
        let (mut found, mut done) = (vec![goal], 0);
        while let Some(&asset) = found.get(done) {
            done += 1;
            for referrer in asset.dependents().chain(asset.owner()) {
                next.entry(referrer).or_insert_with(|| {
                    found.push(referrer);
                    Some(asset)
                });
            }
        }
        found.retain(|asset| asset.is_root());

        let links = Links::new(inspection.manifest);
        let root = |&root: &Asset<'a>| {
            let late = root.variant_name().map(|name| links.of(Node::Late(name), Direction::Reverse));
            let late_by = |wanted| late.iter().flatten().filter(move |it| it.0 == wanted).map(|it| it.1.name());
            Some(Root {
                path: root.path(),
                origin: Origin::of(root)?,
                weak_referrers: root.weak_dependents().map(Asset::path).chain(late_by(Link::Weak)).collect(),
                late_referrers: late_by(Link::Strong).collect(),
            })
        };
        Self {
            asset: goal.path(),
            cooked: inspection.provenance(goal).cloned(),
            roots: found.iter().filter_map(root).collect(),
            chains: Chains { roots: found, next },
        }
    }

    pub fn truncate(&mut self, most: usize) {
        self.roots.truncate(most);
        self.chains.roots.truncate(most);
    }
}

impl<'a> Chains<'a> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Vec<&'a str>> {
        let chain = |&root| std::iter::successors(Some(root), |asset| self.next[asset]).map(Asset::path).collect();
        self.roots.iter().map(chain)
    }
}

impl Serialize for Chains<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
