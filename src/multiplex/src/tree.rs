//! The maximum spanning tree of a graph of layers.

use petgraph::algo::min_spanning_tree;
use petgraph::data::Element;
use petgraph::graph::UnGraph;

/// The indices of the edges in the maximum spanning forest, heaviest first.
/// Of equal edges the earlier one wins. An edge whose weight is NaN does not exist.
pub fn spanning_tree(edges: &[[u32; 2]], weights: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..edges.len()).filter(|&edge| !weights[edge].is_nan()).collect();
    order.sort_by(|&a, &b| (weights[b] + 0.0).total_cmp(&(weights[a] + 0.0)));
    // Ranks stand in for weights, so the library meets no tie.
    let ranked =
        order.iter().enumerate().map(|(rank, &edge)| (edges[edge][0], edges[edge][1], rank));
    min_spanning_tree(&UnGraph::<(), usize>::from_edges(ranked))
        .filter_map(|element| match element {
            Element::Edge { weight: rank, .. } => Some(order[rank]),
            Element::Node { .. } => None,
        })
        .collect()
}

/// The node of highest degree in the maximum spanning forest, the first of equals, and its degree.
pub fn hub(edges: &[[u32; 2]], weights: &[f64]) -> Option<(u32, usize)> {
    let mut ends: Vec<_> =
        spanning_tree(edges, weights).into_iter().flat_map(|edge| edges[edge]).collect();
    ends.sort_unstable();
    ends.chunk_by(u32::eq).rev().map(|same| (same[0], same.len())).max_by_key(|&(_, degree)| degree)
}
