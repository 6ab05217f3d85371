//! Edges: found once in a compact form, counted, and then written out in order.

use std::sync::atomic::{AtomicUsize, Ordering};

use visiplex_runtime::{Error, Result, Run, filled, ones, pieces};

use crate::rays::{self, Terrain, Tile};
use crate::rule::Rule;
use crate::series::Series;
use crate::skyline::{self, Block};

enum Found {
    Tiles(Vec<Vec<Tile>>),
    Blocks(Vec<Block>, Vec<[u32; 2]>),
}

/// The edges of a graph, in a few bits each.
pub struct Links {
    found: Found,
    rows: usize,
    count: usize,
}

impl Links {
    /// Finds the edges, or gives up as soon as there are more than `most`.
    pub fn find(series: &Series, rule: &Rule, most: usize, run: Run) -> Result<Self> {
        let count = AtomicUsize::new(0);
        let admit = |more: usize| {
            if count.fetch_add(more, Ordering::Relaxed) + more <= most {
                return Ok(());
            }
            Err(Error::Input(format!(
                "the graph has more edges than the limit of {}. Ask only for degrees, which need no \
                 edge list, shorten the edges with max_span=, or raise max_edges=.",
                with_commas(most)
            )))
        };
        let found = if rule.is_skyline() {
            let mut slots = vec![(); series.len().div_ceil(skyline::BLOCK)];
            let (blocks, between) =
                skyline::solve(series, &mut slots, run, &|block, ()| Ok(block))?;
            for block in &blocks {
                let near =
                    block.near.as_chunks().0.iter().map(|&b| u64::from_le_bytes(b).count_ones());
                admit(near.sum::<u32>() as usize + block.far.len())?;
            }
            admit(between.len())?;
            Found::Blocks(blocks, between)
        } else {
            let terrain = Terrain::new(series, rule.kind, run)?;
            let ground = terrain.ground(series);
            Found::Tiles(run.map(pieces(0..series.len(), rays::TASK), |viewers| {
                admit(0)?;
                let mut kept = Vec::<Tile>::new();
                rays::cast(&ground, rule, viewers, run, |tiles| {
                    kept.try_reserve(tiles.len()).map_err(|_| Error::Memory(size_of_val(tiles)))?;
                    kept.extend(tiles.iter().filter(|tile| tile.bits != 0));
                    admit(tiles.iter().map(|tile| tile.bits.count_ones() as usize).sum())
                })?;
                kept.sort_unstable_by_key(|tile| tile.packet);
                Ok(kept)
            })?)
        };
        Ok(Self { found, rows: series.len(), count: count.into_inner() })
    }

    /// The number of edges.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Calls `visit(earlier, later)` for each edge. For any one `earlier`, `later` rises.
    #[inline(always)]
    pub(crate) fn for_each(&self, run: Run, mut visit: impl FnMut(usize, usize)) -> Result<()> {
        match &self.found {
            Found::Tiles(tasks) => {
                for tiles in tasks.iter().flat_map(|tiles| tiles.chunks(4096)) {
                    run.check()?;
                    tiles.iter().for_each(|tile| tile.edges().for_each(|(a, b)| visit(a, b)));
                }
            }
            Found::Blocks(blocks, between) => {
                for block in blocks {
                    run.check()?;
                    for (word, &near) in block.near.as_chunks().0.iter().enumerate() {
                        for bit in ones(u64::from_le_bytes(near)) {
                            let later = word * 8 + bit / 8;
                            visit(block.row(later - 1 - bit % 8), block.row(later));
                        }
                    }
                    for &[a, b] in &block.far {
                        visit(block.row(a as usize), block.row(b as usize));
                    }
                }
                between.iter().for_each(|&[a, b]| visit(a as usize, b as usize));
            }
        }
        Ok(())
    }

    /// Calls `put(index, earlier, later)` with the index of each edge in sorted order.
    /// Returns where the edges of each earlier row start, and their total.
    #[inline(always)]
    fn sort(&self, run: Run, mut put: impl FnMut(usize, usize, usize)) -> Result<Vec<usize>> {
        // Shifted by one, so that advancing a row's cursor leaves the start of the next row.
        let mut starts = filled(self.rows + 2, 0)?;
        self.for_each(run, |earlier, _| starts[earlier + 2] += 1)?;
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        self.for_each(run, |earlier, later| {
            put(starts[earlier + 1], earlier, later);
            starts[earlier + 1] += 1;
        })?;
        starts.pop();
        Ok(starts)
    }

    /// Writes `[earlier, later]` for each edge, sorted.
    pub fn write(&self, run: Run, out: &mut [[i64; 2]]) -> Result<()> {
        self.sort(run, |index, earlier, later| out[index] = [earlier as i64, later as i64])?;
        Ok(())
    }

    pub(crate) fn adjacency(&self, run: Run) -> Result<Adjacency> {
        let mut ends = filled(self.count, 0)?;
        let starts = self.sort(run, |index, _, later| ends[index] = later as u32)?;
        Ok(Adjacency { starts, ends })
    }
}

/// The later neighbours of each row.
pub(crate) struct Adjacency {
    starts: Vec<usize>,
    ends: Vec<u32>,
}

impl Adjacency {
    /// The later rows that `row` sees, rising.
    #[inline(always)]
    pub(crate) fn after(&self, row: usize) -> &[u32] {
        &self.ends[self.starts[row]..self.starts[row + 1]]
    }
}

fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
