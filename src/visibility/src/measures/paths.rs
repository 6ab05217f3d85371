//! The mean length of the shortest paths, by breadth-first search from many sources at once
//! (Then et al., 2014).
//!
//! Each source has a bit. Consecutive samples lie a few steps apart, so their searches reach any
//! other node at nearly the same level, and one visit serves most of them.

use std::array::from_fn;

use visiplex_runtime::{Error, Result, Run, filled, pieces, reserve};

use super::graph::Graph;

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
    let (neighbours, nodes, run) = (Neighbours::of(graph)?, &graph.nodes, graph.run);
    let searches =
        run.map(pieces(0..nodes.len(), 64 * WORDS), |some| neighbours.search(&nodes[some], run))?;
    let sum = |part: usize| searches.iter().map(|search| search[part] as f64).sum::<f64>();
    Ok(sum(0) / sum(1))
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

    /// The total length of the shortest paths from some rows, and their number.
    fn search(&self, sources: &[u32], run: Run) -> Result<[u64; 2]> {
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
        let (mut level, mut length, mut paths) = (0, 0, 0);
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
                    (length, paths) = (length + level * count, paths + count);
                    frontier.push((row, new));
                }
            }
        }
        Ok([length, paths])
    }
}
