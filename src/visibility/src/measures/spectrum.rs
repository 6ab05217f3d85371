//! The largest eigenvalue of the adjacency matrix, by the Lanczos method.

use std::f64::consts::PI;

use visiplex_runtime::{Result, collected, filled};

use super::graph::Graph;

/// The eigenvalue is final once `CHECK_EVERY` steps raise it by less than this share.
const TOLERANCE: f64 = 1e-12;
const CHECK_EVERY: usize = 8;
/// Only graphs like a long path get this far, and their eigenvalue is then right to six digits.
const MOST_STEPS: usize = 512;

/// 4c(1 - c), where c places the largest eigenvalue between that of a path and that of a complete
/// graph (Kim and Wilhelm, 2008).
pub(super) fn graph_index_complexity(graph: &Graph) -> Result<f64> {
    if graph.nodes.len() < 3 {
        return Ok(f64::NAN);
    }
    let (path, complete) = (2.0 * (PI / (graph.size() + 1.0)).cos(), graph.size() - 1.0);
    let place = ((largest_eigenvalue(graph)? - path) / (complete - path)).clamp(0.0, 1.0);
    Ok(4.0 * place * (1.0 - place))
}

fn largest_eigenvalue(graph: &Graph) -> Result<f64> {
    // The leading eigenvector has no negative entry, so a positive start has a share of it.
    let mut current = collected(graph.degrees.iter().map(|&degree| f64::from(degree)))?;
    let (mut other, mut norm) = (filled(current.len(), 0.0)?, dot(&current, &current).sqrt());
    let (bound, mut tridiagonal, mut estimate) = (graph.distribution.max(), Vec::new(), 0.0);
    while norm > TOLERANCE * bound && tridiagonal.len() < MOST_STEPS {
        // `other` holds the previous basis vector, and becomes the next.
        current.iter_mut().for_each(|entry| *entry /= norm);
        other.iter_mut().for_each(|entry| *entry *= -norm);
        add_product(graph, &current, &mut other)?;
        let diagonal = dot(&current, &other);
        other.iter_mut().zip(&current).for_each(|(entry, own)| *entry -= diagonal * own);
        tridiagonal.push((diagonal, if tridiagonal.is_empty() { 0.0 } else { norm }));
        norm = dot(&other, &other).sqrt();
        (current, other) = (other, current);
        if tridiagonal.len().is_multiple_of(CHECK_EVERY) {
            if !has_eigenvalue_above(&tridiagonal, estimate * (1.0 + TOLERANCE)) {
                return Ok(estimate);
            }
            estimate = bisect(&tridiagonal, estimate, bound);
        }
    }
    Ok(bisect(&tridiagonal, estimate, bound))
}

/// Adds the adjacency matrix times `vector` to `out`.
fn add_product(graph: &Graph, vector: &[f64], out: &mut [f64]) -> Result<()> {
    for (row, &own) in vector.iter().enumerate() {
        graph.run.check()?;
        let mut sum = 0.0;
        for &later in graph.adjacency.after(row) {
            sum += vector[later as usize];
            out[later as usize] += own;
        }
        out[row] += sum;
    }
    Ok(())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The largest eigenvalue of a tridiagonal matrix, which lies from `low` to `high`.
fn bisect(tridiagonal: &[(f64, f64)], mut low: f64, mut high: f64) -> f64 {
    while high - low > TOLERANCE / 8.0 * high {
        let middle = low.midpoint(high);
        *(if has_eigenvalue_above(tridiagonal, middle) { &mut low } else { &mut high }) = middle;
    }
    high
}

/// Sturm's test. Each item is a diagonal entry, and the entry that joins it to the one before.
fn has_eigenvalue_above(tridiagonal: &[(f64, f64)], level: f64) -> bool {
    let mut pivot = 1.0;
    tridiagonal.iter().any(|(diagonal, beside)| {
        pivot = level - diagonal - beside * beside / pivot;
        pivot <= 0.0
    })
}
