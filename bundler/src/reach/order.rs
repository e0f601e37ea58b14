//! Orders in which to visit a graph's vertices.

use baler_manifest::format::{Lists, Number};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// The strongly connected components of the vertices that have edges, targets before their referrers.
pub(crate) fn components<V: Number>(edges: &Lists<V>) -> Vec<Vec<V>> {
    let mut graph = DiGraph::<V, ()>::default();
    let mut indexes = vec![None; edges.rows()];
    for (from, to) in edges.pairs() {
        let [from, to] =
            [from, to].map(|vertex| *indexes[vertex.index()].get_or_insert_with(|| graph.add_node(vertex)));
        graph.add_edge(from, to, ());
    }
    // Unlike `tarjan_scc`, this does not recurse.
    let components = kosaraju_scc(&graph).into_iter();
    components.map(|component| component.into_iter().map(|index| graph[index]).collect()).collect()
}

/// Numbers the `chosen` vertices in the order in which a depth-first walk leaves them.
///
/// In a tree, all that lies below a vertex then has consecutive numbers, which a `RunSet` stores in little room.
pub(crate) fn post_order_numbers<V: Number>(
    edges: &Lists<V>,
    starts: impl Iterator<Item = V>,
    chosen: impl Fn(V) -> bool,
) -> Vec<Option<u32>> {
    let mut numbers = vec![None; edges.rows()];
    let mut seen = vec![false; edges.rows()];
    let mut first_visit = |vertex: V| !std::mem::replace(&mut seen[vertex.index()], true);
    let (mut path, mut next) = (Vec::new(), 0..);
    for start in starts {
        path.extend(first_visit(start).then(|| (start, edges.row(start).iter())));
        while let Some((vertex, rest)) = path.last_mut() {
            if let Some(&child) = rest.find(|&&child| first_visit(child)) {
                path.push((child, edges.row(child).iter()));
            } else {
                numbers[vertex.index()] = if chosen(*vertex) { next.next() } else { None };
                path.pop();
            }
        }
    }
    numbers
}
