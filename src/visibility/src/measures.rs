//! Numbers that describe a whole graph.

use visiplex_runtime::{Result, Run, filled};

use crate::edges::{Adjacency, Links};
use crate::rule::Rule;
use crate::series::Series;

/// The names of the measures, in the order of their values.
pub const MEASURES: [&str; 17] = [
    "nodes",
    "edges",
    "mean_degree",
    "max_degree",
    "degree_entropy",
    "tail_slope",
    "irreversibility",
    "clustering",
    "assortativity",
    "motif_none",
    "motif_02",
    "motif_13",
    "motif_02_13",
    "motif_03",
    "motif_02_03",
    "motif_13_03",
    "motif_02_13_03",
];

/// The tail is fitted only where at least this many nodes lie beyond, as the rest is noise.
const LEAST_IN_TAIL: f64 = 5.0;

/// Every measure of one graph. One that is not defined for it is NaN.
pub fn measures(series: &Series, rule: &Rule, most_edges: usize, run: Run) -> Result<Vec<f64>> {
    let links = Links::find(series, rule, most_edges, run)?;
    let graph = links.adjacency(run)?;
    let nodes: Vec<_> = (0..series.len()).filter(|&row| series.is_present(row)).collect();
    let mut degrees = filled(series.len(), 0)?;
    for &node in &nodes {
        degrees[node] += graph.after(node).len();
        graph.after(node).iter().for_each(|&later| degrees[later as usize] += 1);
    }
    let counts = histogram(nodes.iter().map(|&node| degrees[node]));
    let future = histogram(nodes.iter().map(|&node| graph.after(node).len()));
    let past = histogram(nodes.iter().map(|&node| degrees[node] - graph.after(node).len()));
    let (size, edges) = (nodes.len() as f64, links.count() as f64);
    let mut values = vec![size, edges];
    if !nodes.is_empty() {
        values.extend([2.0 * edges / size, (counts.len() - 1) as f64, entropy(&counts, size)]);
        values.extend([tail_slope(&counts, size), divergence(&past, &future)]);
        values.push(clustering(&graph, &degrees, run)? / size);
        values.push(assortativity(&graph, &degrees));
        values.extend(motifs(&graph, &nodes));
    }
    values.resize(MEASURES.len(), f64::NAN);
    Ok(values)
}

fn histogram(degrees: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut counts = Vec::new();
    for degree in degrees {
        counts.resize(counts.len().max(degree + 1), 0.0);
        counts[degree] += 1.0;
    }
    counts
}

fn entropy(counts: &[f64], total: f64) -> f64 {
    counts
        .iter()
        .filter(|&&count| count > 0.0)
        .map(|count| count / total * (total / count).ln())
        .sum()
}

/// The least-squares slope of ln P(K ≥ k) against k, from the commonest degree on.
fn tail_slope(counts: &[f64], total: f64) -> f64 {
    let commonest = (0..counts.len()).rev().max_by(|&a, &b| counts[a].total_cmp(&counts[b]));
    let (mut beyond, mut points) = (total, Vec::new());
    for (degree, count) in counts.iter().enumerate() {
        if Some(degree) >= commonest && *count > 0.0 && beyond >= LEAST_IN_TAIL {
            points.push((degree as f64, beyond.ln()));
        }
        beyond -= count;
    }
    let mean = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
    let covariance: f64 = points.iter().map(|(k, y)| (k - mean) * y).sum();
    covariance / points.iter().map(|(k, _)| (k - mean).powi(2)).sum::<f64>()
}

/// The Kullback-Leibler divergence of the future degrees' law from the past degrees'.
/// Half a count is added over their joint support, or it would often be infinite.
fn divergence(past: &[f64], future: &[f64]) -> f64 {
    let count = |counts: &[f64], degree: usize| counts.get(degree).copied().unwrap_or(0.0);
    let smoothed: Vec<_> = (0..past.len().max(future.len()))
        .map(|degree| (count(past, degree), count(future, degree)))
        .filter(|(past, future)| past + future > 0.0)
        .map(|(past, future)| (past + 0.5, future + 0.5))
        .collect();
    let total: f64 = smoothed.iter().map(|pair| pair.0).sum();
    smoothed.iter().map(|(past, future)| future / total * (future / past).ln()).sum()
}

/// The sum of the local clustering coefficients.
fn clustering(graph: &Adjacency, degrees: &[usize], run: Run) -> Result<f64> {
    let mut triangles = filled(degrees.len(), 0u64)?;
    let mut seen_from = filled(degrees.len(), usize::MAX)?;
    for a in 0..degrees.len() {
        let neighbours = graph.after(a);
        neighbours.iter().for_each(|&b| seen_from[b as usize] = a);
        for &b in neighbours {
            run.check()?;
            let within = |&&c: &&u32| c <= neighbours[neighbours.len() - 1];
            let mut closed = 0;
            for &c in graph.after(b as usize).iter().take_while(within) {
                let closes = u64::from(seen_from[c as usize] == a);
                triangles[c as usize] += closes;
                closed += closes;
            }
            triangles[a] += closed;
            triangles[b as usize] += closed;
        }
    }
    let local = |(&k, &closed): (&usize, &u64)| {
        2.0 * closed as f64 / (k * k.saturating_sub(1)).max(1) as f64
    };
    Ok(degrees.iter().zip(&triangles).map(local).sum())
}

/// The correlation between the degrees at the two ends of an edge.
fn assortativity(graph: &Adjacency, degrees: &[usize]) -> f64 {
    let ends: f64 = degrees.iter().map(|&k| k as f64).sum();
    let mean = degrees.iter().map(|&k| (k as f64).powi(2)).sum::<f64>() / ends;
    let (mut covariance, mut variance) = (0.0, 0.0);
    for (node, &degree) in degrees.iter().enumerate() {
        let own = degree as f64 - mean;
        let others = graph.after(node).iter().map(|&other| degrees[other as usize] as f64 - mean);
        covariance += 2.0 * own * others.sum::<f64>();
        variance += degree as f64 * own * own;
    }
    covariance / variance
}

/// The share of each pattern of edges among four consecutive nodes.
fn motifs(graph: &Adjacency, nodes: &[usize]) -> [f64; 8] {
    let linked = |a: usize, b: usize| graph.after(a).iter().take(3).any(|&seen| seen as usize == b);
    let mut counts = [0.0; 8];
    for four in nodes.windows(4) {
        let [ac, bd, ad] =
            [(0, 2), (1, 3), (0, 3)].map(|(a, b)| usize::from(linked(four[a], four[b])));
        counts[ac + 2 * bd + 4 * ad] += 1.0;
    }
    counts.map(|count| count / nodes.len().saturating_sub(3) as f64)
}
