//! The maximum spanning tree of a graph of layers.

use std::cmp::Ordering;

use visiplex_runtime::{Result, Run, collected};

/// An edge between two layers.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The numbers of its layers.
    pub ends: [usize; 2],
    /// Not NaN.
    pub weight: f64,
    /// Unique to the edge. Of equal weights, the earlier place counts as heavier.
    pub place: usize,
}

/// The maximum spanning forest, by Borůvka's algorithm: each component takes its heaviest edge to
/// another, until none has one. That lists the edges a few times, but never stores or sorts them.
pub fn spanning_forest<I: Iterator<Item = Edge>>(
    nodes: usize,
    edges: impl Fn() -> I,
    run: Run,
) -> Result<Vec<Edge>> {
    const NONE: Edge = Edge { ends: [0; 2], weight: f64::NEG_INFINITY, place: usize::MAX };
    let (mut forest, mut parents) = (Vec::new(), Vec::from_iter(0..nodes));
    while forest.len() + 1 < nodes {
        run.check()?;
        let components = Vec::from_iter((0..nodes).map(|node| root(&mut parents, node)));
        let mut heaviest = vec![NONE; nodes];
        edges().for_each(|edge| {
            let [a, b] = edge.ends.map(|end| components[end]);
            for component in [a, b] {
                let best = &mut heaviest[component];
                let heavier = edge.weight >= best.weight;
                if heavier & (a != b) && (edge.weight > best.weight || edge.place < best.place) {
                    *best = edge;
                }
            }
        });
        let before = forest.len();
        for edge in heaviest {
            let [a, b] = edge.ends.map(|end| root(&mut parents, end));
            if a != b {
                parents[a] = b;
                forest.push(edge);
            }
        }
        if forest.len() == before {
            break;
        }
    }
    Ok(forest)
}

fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}

/// The node with the most edges, the first of equals, and its degree.
pub(crate) fn hub(edges: &[Edge]) -> Option<(usize, usize)> {
    let mut ends = Vec::from_iter(edges.iter().flat_map(|edge| edge.ends));
    ends.sort_unstable();
    ends.chunk_by(usize::eq).rev().map(|same| (same[0], same.len())).max_by_key(|&(_, edges)| edges)
}

/// The places of the weights that are not NaN, from the heaviest down. Equals keep their order.
pub fn heaviest_first(weights: &[f64], run: Run) -> Result<Vec<usize>> {
    let known = weights.iter().copied().zip(0..).filter(|(weight, _)| !weight.is_nan());
    let mut keys = collected(known)?;
    run.sort_by(&mut keys, &|a, b| {
        b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal).then(a.1.cmp(&b.1))
    })?;
    collected(keys.into_iter().map(|(_, place)| place))
}
