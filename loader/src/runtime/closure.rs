//! Finds all that loads with some assets, in whichever mounts and variants their names lead to.

use super::view::{Located, View};
use crate::Error;

/// Where a reference leads.
#[derive(Clone, Copy)]
pub(crate) enum Edge<R> {
    /// To an asset that the caller has already.
    Resident(R),
    /// To this place in [`Closure::assets`].
    New(usize),
}

/// The assets that a load needs, without those that are resident.
pub(crate) struct Closure<'a, R> {
    pub roots: Vec<Edge<R>>,
    pub assets: Vec<Located<'a>>,
    places: foldhash::HashMap<&'a str, usize>,
    edges: Vec<Edge<R>>,
    /// Where each asset's edges end.
    ends: Vec<usize>,
}

impl<'a, R: Copy> Closure<'a, R> {
    /// `resident` looks a path up among the assets that need no loading.
    pub fn of(view: &'a View, roots: &[Located<'a>], resident: impl Fn(&str) -> Option<R>) -> Result<Self, Error> {
        let (assets, places, edges, ends) = Default::default();
        let mut closure = Self { roots: Vec::new(), assets, places, edges, ends };
        closure.roots = roots.iter().map(|&root| closure.edge_to(root, &resident)).collect();
        while let Some(&next) = closure.assets.get(closure.ends.len()) {
            for need in view.needs(next) {
                let edge = closure.edge_to(need?, &resident);
                closure.edges.push(edge);
            }
            closure.ends.push(closure.edges.len());
        }
        Ok(closure)
    }

    /// In the order of [`View::needs`].
    pub fn edges_of(&self, place: usize) -> impl Iterator<Item = Edge<R>> {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.edges[start..self.ends[place]].iter().copied()
    }

    fn edge_to(&mut self, target: Located<'a>, resident: impl Fn(&str) -> Option<R>) -> Edge<R> {
        let path = target.asset.path();
        resident(path).map(Edge::Resident).unwrap_or_else(|| {
            Edge::New(*self.places.entry(path).or_insert_with(|| {
                self.assets.push(target);
                self.assets.len() - 1
            }))
        })
    }
}
