//! Edges: found once in a compact form, counted, and then written out in order.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{dispatch, i32x8, prelude::*};
use visiplex_runtime::{Error, Result, Run, filled, ones, pieces};

use crate::degrees::{count_block, count_tile};
use crate::rays::{self, LEAF, Terrain, Tile};
use crate::rule::{Direction, Rule};
use crate::series::Series;
use crate::skyline::{self, BLOCK, Block};

/// The edges whose earlier end lies in one block of rows.
#[derive(Default)]
struct Part {
    /// Packets rise.
    tiles: Vec<Tile>,
    block: Option<Block>,
    /// The edges that leave `block`.
    leaving: Vec<[u32; 2]>,
    count: usize,
}

/// The edges of a graph, in a few bits each.
pub struct Links {
    parts: Vec<Part>,
    rows: usize,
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
                "the graph has more edges than the limit of {}. Ask only for degrees, which need \
                 no edge list, shorten the edges with max_span=, or raise max_edges=.",
                with_commas(most)
            )))
        };
        let mut parts = Vec::from_iter(pieces(0..series.len(), BLOCK).map(|_| Part::default()));
        if rule.is_skyline() {
            let (_, between) = skyline::solve(series, &mut parts, run, &|block, part| {
                let near = block.near.iter().map(|byte| byte.count_ones()).sum::<u32>();
                part.count = near as usize + block.far.len();
                part.block = Some(block);
                Ok(())
            })?;
            for link in between {
                let part = &mut parts[link[0] as usize / BLOCK];
                part.leaving.push(link);
                part.count += 1;
            }
            admit(parts.iter().map(|part| part.count).sum())?;
        } else {
            for tile in find_tiles(series, rule, &admit, run)?.into_iter().flatten() {
                let part = &mut parts[tile.leaf as usize * LEAF / BLOCK];
                part.tiles
                    .try_reserve(1)
                    .map_err(|_| Error::Memory(size_of_val(&part.tiles[..])))?;
                part.tiles.push(tile);
                part.count += tile.bits.count_ones() as usize;
            }
        }
        Ok(Self { parts, rows: series.len() })
    }

    /// The number of edges.
    pub fn count(&self) -> usize {
        self.parts.iter().map(|part| part.count).sum()
    }

    /// Writes `[earlier, later]` for each edge, sorted.
    pub fn write(&self, run: Run, out: &mut [[i64; 2]]) -> Result<()> {
        self.sort(run, out, |earlier, later| [earlier as i64, later as i64]).map(drop)
    }

    pub(crate) fn adjacency(&self, run: Run) -> Result<Adjacency> {
        let (mut ends, mut starts) = (filled(self.count(), 0)?, filled(self.rows + 1, 0)?);
        let counts = self.sort(run, &mut ends, |_, later| later as u32)?;
        for (row, count) in counts.into_iter().flatten().take(self.rows).enumerate() {
            starts[row + 1] = starts[row] + count as usize;
        }
        Ok(Adjacency { starts, ends })
    }

    /// Writes `entry(earlier, later)` for each edge in order. Returns the future degrees by block.
    fn sort<T: Send>(
        &self,
        run: Run,
        mut out: &mut [T],
        entry: impl Fn(usize, usize) -> T + Sync,
    ) -> Result<Vec<Vec<i32>>> {
        let shares =
            self.parts.iter().filter_map(|part| Some((part, out.split_off_mut(..part.count)?)));
        run.map(shares.zip(pieces(0..self.rows, BLOCK)), |((part, out), rows)| {
            let counts = part.future_degrees(rows.start, rows.len(), run);
            let mut total = 0;
            let start = |&count: &i32| {
                total += count as usize;
                total - count as usize
            };
            let mut next = Vec::from_iter(counts.iter().map(start));
            dispatch!(run.level, _simd => part.for_each(#[inline(always)] |earlier, later| {
                let place = &mut next[earlier - rows.start];
                out[*place] = entry(earlier, later);
                *place += 1;
            }));
            Ok(counts)
        })
    }
}

/// The tiles that hold an edge, with rising packets. `admit` hears of each handful of edges.
fn find_tiles(
    series: &Series,
    rule: &Rule,
    admit: &(impl Fn(usize) -> Result<()> + Sync),
    run: Run,
) -> Result<Vec<Vec<Tile>>> {
    let terrain = Terrain::new(series, rule.kind, run)?;
    let ground = terrain.ground(series);
    run.map(pieces(0..series.len(), rays::TASK), |viewers| {
        admit(0)?;
        let mut kept = Vec::<Tile>::new();
        rays::cast(&ground, rule, viewers, run, |tiles| {
            kept.try_reserve(tiles.len()).map_err(|_| Error::Memory(size_of_val(tiles)))?;
            kept.extend(tiles.iter().filter(|tile| tile.bits != 0));
            admit(tiles.iter().map(|tile| tile.bits.count_ones() as usize).sum())
        })?;
        kept.sort_unstable_by_key(|tile| tile.packet);
        Ok(kept)
    })
}

impl Part {
    fn future_degrees(&self, start: usize, rows: usize, run: Run) -> Vec<i32> {
        let mut counts = vec![0; rows.next_multiple_of(LEAF)];
        dispatch!(run.level, simd => {
            if let Some(block) = &self.block {
                count_block(simd, block, Direction::Future, &mut counts[..rows]);
            }
            let leaves = counts.as_chunks_mut::<LEAF>().0;
            for tile in &self.tiles {
                let leaf = &mut leaves[tile.leaf as usize - start / LEAF];
                *leaf = *(count_tile(simd, tile.bits).1 + i32x8::load_array(simd, *leaf));
            }
        });
        self.leaving.iter().for_each(|link| counts[link[0] as usize - start] += 1);
        counts
    }

    /// Calls `visit(earlier, later)` for each edge. For any one `earlier`, `later` rises.
    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        for tile in &self.tiles {
            for (earlier, later) in tile.edges() {
                visit(earlier, later);
            }
        }
        let Some(block) = &self.block else { return };
        for (word, &near) in block.near.as_chunks().0.iter().enumerate() {
            for bit in ones(u64::from_le_bytes(near)) {
                let later = word * 8 + bit / 8;
                visit(block.row(later - 1 - bit % 8), block.row(later));
            }
        }
        for &[earlier, later] in &block.far {
            visit(block.row(earlier as usize), block.row(later as usize));
        }
        for &[earlier, later] in &self.leaving {
            visit(earlier as usize, later as usize);
        }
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
