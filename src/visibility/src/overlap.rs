//! How many of their edges the layers of a multiplex share.

use visiplex_runtime::{Result, Run, collected, filled, pieces, reserve, resize};

use crate::edges::Links;
use crate::rule::Rule;
use crate::series::Series;

/// Rows whose edges are compared at a time.
const BLOCK: usize = 2048;

/// Edge overlap. A layer that lacks one end of an edge has no say about that edge.
pub struct Overlap {
    /// The share of the layers that have an edge, over the edges that any has: Σ|E| / (M·|∪E|).
    pub mean: f64,
    /// The same for each two layers, as a square matrix. Empty unless asked for.
    pub pairs: Vec<f64>,
}

/// Compares the graphs of series that have the same rows.
pub fn edge_overlap(
    layers: &[Series],
    rule: &Rule,
    by_pair: bool,
    most_edges: usize,
    run: Run,
) -> Result<Overlap> {
    let graphs =
        run.map(layers, |layer| Links::find(layer, rule, most_edges, run)?.adjacency(run))?;
    let (count, rows) = (layers.len(), layers.first().map_or(0, Series::len));
    let complete = run.map(layers, |layer| Ok(layer.missing() == 0))?;
    let (mut held, mut possible) = (0, 0);
    // For layers a and b: the edges that both have, and those of a that b could have.
    let mut tallies = filled(if by_pair { count * count } else { 0 }, [0u64; 2])?;
    let mut numbers = filled(rows, usize::MAX)?;
    for block in pieces(0..rows, BLOCK) {
        let (mut union, mut has) = (Vec::new(), vec![Vec::<u64>::new(); count]);
        for row in block {
            run.check()?;
            for (graph, has) in graphs.iter().zip(&mut has) {
                for later in graph.after(row).iter().map(|&later| later as usize) {
                    if union.get(numbers[later]) != Some(&(row, later)) {
                        numbers[later] = union.len();
                        reserve(&mut union, 1)?;
                        union.push((row, later));
                    }
                    resize(has, has.len().max(numbers[later] / 64 + 1), 0)?;
                    has[numbers[later] / 64] |= 1 << (numbers[later] % 64);
                }
            }
        }
        let could_have = run.map(layers.iter().zip(&complete), |(layer, &complete)| {
            let word = |edges: &[(usize, usize)]| match complete {
                true => u64::MAX >> (64 - edges.len()),
                false => edges.iter().rev().fold(0, |word, &(a, b)| {
                    word << 1 | u64::from(layer.is_present(a) && layer.is_present(b))
                }),
            };
            collected(union.chunks(64).map(word))
        })?;
        held += has.iter().map(|has| shared(has, has)).sum::<u64>();
        possible += could_have.iter().map(|could| shared(could, could)).sum::<u64>();
        run.map(tallies.chunks_mut(count.max(1)).zip(&has), |(tallies, ours)| {
            fearless_simd::dispatch!(run.level, _simd => {
                for ((tally, theirs), could) in tallies.iter_mut().zip(&has).zip(&could_have) {
                    *tally = [tally[0] + shared(ours, theirs), tally[1] + shared(ours, could)];
                }
            });
            Ok(())
        })?;
    }
    let pair = |cell: usize| {
        let ([both, ours], [_, theirs]) =
            (tallies[cell], tallies[cell % count * count + cell / count]);
        (ours + theirs) as f64 / (2 * (ours + theirs - both)) as f64
    };
    Ok(Overlap {
        mean: held as f64 / possible as f64,
        pairs: collected((0..tallies.len()).map(pair))?,
    })
}

#[inline(always)]
fn shared(a: &[u64], b: &[u64]) -> u64 {
    a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum()
}
