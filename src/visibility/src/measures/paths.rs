//! The lengths of the shortest paths, by breadth-first search from many sources at once
//! (Then et al., 2014).
//!
//! Each source has a bit. Consecutive samples lie a few steps apart, so their searches reach any
//! other node at nearly the same level, and one visit serves most of them.

use std::array::from_fn;
use std::sync::{Mutex, PoisonError};

use visiplex_runtime::{Error, Result, Run, collected, filled, reserve};

use super::graph::Graph;
use crate::rule::{Kind, Rule};
use crate::series::Series;

/// The most nodes × edges.
const MOST_WORK: f64 = 2e11;
const WORDS: usize = 4;
/// A bit for each source of one search.
type Sources = [u64; WORDS];

/// The mean over the pairs of nodes that a path joins.
pub(super) fn mean_path_length(graph: &Graph) -> Result<f64> {
    if graph.size() * graph.edges as f64 > MOST_WORK {
        return Err(Error::Input(format!(
            "mean_path_length takes nodes × edges up to {MOST_WORK:e}, but this graph has {} nodes \
             and {} edges. Measure it in windows, with every=.",
            graph.nodes.len(),
            graph.edges
        )));
    }
    let totals = path_totals(graph)?;
    let sum = |part: usize| totals.iter().map(|total| total[part] as f64).sum::<f64>();
    Ok(sum(0) / sum(1))
}

/// For each row of a plain graph, one over its mean distance to the other nodes. Zero if it has none.
pub fn closeness(series: &Series, kind: Kind, run: Run) -> Result<Vec<f64>> {
    let totals = path_totals(&Graph::new(series, &Rule::plain(kind), 1.0, usize::MAX, run)?)?;
    collected(totals.iter().map(|&[length, paths]| paths as f64 / length.max(1) as f64))
}

/// For each row, the total length of the shortest paths to it, and their number.
fn path_totals(graph: &Graph) -> Result<Vec<[u64; 2]>> {
    let (neighbours, rows, run) = (Neighbours::of(graph)?, graph.degrees.len(), graph.run);
    let totals = Mutex::new(filled(rows, [0; 2])?);
    run.each(graph.nodes.chunks(64 * WORDS), |sources| {
        let found = neighbours.search(sources, run)?;
        let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals
            .as_flattened_mut()
            .iter_mut()
            .zip(found.as_flattened())
            .for_each(|(total, more)| *total += more);
        Ok(())
    })?;
    Ok(totals.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// The neighbours of each row, on both sides.
struct Neighbours {
    starts: Vec<usize>,
    rows: Vec<u32>,
}

impl Neighbours {
    fn of(graph: &Graph) -> Result<Self> {
        // Until row r is filled, `starts[r + 1]` is its next free place.
        let mut starts = filled(graph.degrees.len() + 2, 0)?;
        for (row, &degree) in graph.degrees.iter().enumerate() {
            starts[row + 2] = starts[row + 1] + degree as usize;
        }
        let mut rows = filled(2 * graph.edges, 0)?;
        for &earlier in &graph.nodes {
            graph.run.check()?;
            for &later in graph.adjacency.after(earlier as usize) {
                for (from, to) in [(earlier, later), (later, earlier)] {
                    rows[starts[from as usize + 1]] = to;
                    starts[from as usize + 1] += 1;
                }
            }
        }
        starts.pop();
        Ok(Self { starts, rows })
    }

    /// Like [`path_totals`], for the paths from some rows.
    fn search(&self, sources: &[u32], run: Run) -> Result<Vec<[u64; 2]>> {
        const NONE: Sources = [0; WORDS];
        let rows = self.starts.len() - 1;
        // For each row, the sources that have reached it, and those that did so in this level.
        let (mut reached, mut arrived) = (filled(rows, NONE)?, filled(rows, NONE)?);
        let (mut frontier, mut touched) = (Vec::new(), Vec::new());
        for (bit, &row) in sources.iter().enumerate() {
            reached[row as usize][bit / 64] = 1 << (bit % 64);
            frontier.push((row as usize, reached[row as usize]));
        }
        reserve(&mut touched, rows)?;
        let (mut level, mut totals) = (0, filled(rows, [0; 2])?);
        while !frontier.is_empty() {
            level += 1;
            for (row, sources) in frontier.drain(..) {
                run.check()?;
                for &other in &self.rows[self.starts[row]..self.starts[row + 1]] {
                    let arrivals = &mut arrived[other as usize];
                    if *arrivals == NONE {
                        touched.push(other as usize);
                    }
                    *arrivals = from_fn(|word| arrivals[word] | sources[word]);
                }
            }
            reserve(&mut frontier, touched.len())?;
            for row in touched.drain(..) {
                let new: Sources = from_fn(|word| arrived[row][word] & !reached[row][word]);
                arrived[row] = NONE;
                if new != NONE {
                    reached[row] = from_fn(|word| reached[row][word] | new[word]);
                    let count = u64::from(new.iter().map(|word| word.count_ones()).sum::<u32>());
                    totals[row] = [totals[row][0] + level * count, totals[row][1] + count];
                    frontier.push((row, new));
                }
            }
        }
        Ok(totals)
    }
}
