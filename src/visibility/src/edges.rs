//! Edges: found once in a compact form, counted, and then written out in order.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{dispatch, i32x8, prelude::*};
use visiplex_runtime::{Error, Result, Run, filled, ones, pieces, reserve};

use crate::degrees::{count_block, count_tile};
use crate::horizons::{self, Admit, Fan, NEAR};
use crate::rays::{self, Tile, Tree};
use crate::rule::{Direction, Rule};
use crate::series::Series;
use crate::skyline::{self, BLOCK, Block};
use crate::terrain::{Ground, LEAF, Terrain};

/// The edges whose earlier end lies in one block of rows, in the form that a kernel gave them.
#[derive(Default)]
struct Part {
    /// From rays. Packets rise.
    tiles: Vec<Tile>,
    /// From the skyline: the edges within the block, and those that leave it.
    block: Option<Block>,
    leaving: Vec<[u32; 2]>,
    /// From horizons: the short edges of each row, and the long ones.
    near: Vec<u16>,
    fans: Vec<Fan>,
}

/// The edges of a graph, in a few bits each.
pub struct Links {
    parts: Vec<Part>,
    /// The later ends of all fans.
    laters: Vec<u32>,
    /// For each part, the number of edges from each row to later ones.
    counts: Vec<Vec<i32>>,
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
                "the graph has more edges than the limit of {}. Ask only for degrees, which need \
                 no edge list, shorten the edges with max_span=, or raise max_edges=.",
                with_commas(most)
            )))
        };
        let mut parts = Vec::from_iter(pieces(0..series.len(), BLOCK).map(|_| Part::default()));
        let mut laters = Vec::new();
        if rule.is_skyline() {
            find_skyline(series, &admit, run, &mut parts)?;
        } else {
            let terrain = Terrain::new(series, rule.kind, run)?;
            let ground = terrain.ground(series);
            if horizons::serves(&ground, rule) {
                laters = find_fans(&ground, &admit, run, &mut parts)?;
            } else {
                find_tiles(&ground, rule, &admit, run, &mut parts)?;
            }
        }
        let blocks = parts.iter().zip(pieces(0..series.len(), BLOCK));
        let counts = run.map(blocks, |(part, rows)| Ok(part.future_degrees(rows, run)))?;
        Ok(Self { parts, laters, counts, count: count.into_inner() })
    }

    /// The number of edges.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Writes `[earlier, later]` for each edge, sorted.
    pub fn write(&self, run: Run, out: &mut [[i64; 2]]) -> Result<()> {
        self.sort(run, out, |earlier, later| [earlier as i64, later as i64])
    }

    pub(crate) fn adjacency(&self, run: Run) -> Result<Adjacency> {
        let mut ends = filled(self.count, 0)?;
        self.sort(run, &mut ends, |_, later| later as u32)?;
        let mut starts = filled(self.counts.iter().map(Vec::len).sum::<usize>() + 1, 0)?;
        for (row, &count) in self.counts.iter().flatten().enumerate() {
            starts[row + 1] = starts[row] + count as usize;
        }
        Ok(Adjacency { starts, ends })
    }

    /// Writes `entry(earlier, later)` for each edge in order.
    fn sort<T: Send>(
        &self,
        run: Run,
        mut out: &mut [T],
        entry: impl Fn(usize, usize) -> T + Sync,
    ) -> Result<()> {
        let total = |counts: &Vec<i32>| counts.iter().map(|&count| count as usize).sum();
        let shares = self.counts.iter().filter_map(|counts| out.split_off_mut(..total(counts)));
        run.each(self.parts.iter().zip(&self.counts).zip(shares).enumerate(), |(number, ((part, counts), out))| {
            let (first, mut total) = (number * BLOCK, 0);
            let start = |&count: &i32| {
                total += count as usize;
                total - count as usize
            };
            let mut next = Vec::from_iter(counts.iter().map(start));
            dispatch!(run.level, _simd => part.for_each(first, &self.laters, #[inline(always)] |earlier, later| {
                let place = &mut next[earlier - first];
                out[*place] = entry(earlier, later);
                *place += 1;
            }));
            Ok(())
        })
    }
}

fn find_skyline(series: &Series, admit: &Admit, run: Run, parts: &mut [Part]) -> Result<()> {
    let keep = |block: &mut Block, part: &mut Part| part.block = Some(std::mem::take(block));
    let between = skyline::solve(series, parts, run, &keep)?;
    between.iter().for_each(|&link| parts[link[0] as usize / BLOCK].leaving.push(link));
    let within = run.map(parts.iter().filter_map(|part| part.block.as_ref()), |block| {
        Ok(block.near.iter().map(|byte| byte.count_ones()).sum::<u32>() as usize + block.far.len())
    })?;
    admit(between.len() + within.into_iter().sum::<usize>())
}

/// Returns the later ends of the fans.
fn find_fans(ground: &Ground, admit: &Admit, run: Run, parts: &mut [Part]) -> Result<Vec<u32>> {
    let (found, mut laters, mut row) = (horizons::edges(ground, admit, run)?, Vec::new(), 0);
    reserve(&mut laters, found.iter().map(|some| some.laters.len()).sum())?;
    for some in found {
        for rows in pieces(row..row + some.near.len(), BLOCK) {
            parts[rows.start / BLOCK].near.extend(&some.near[rows.start - row..rows.end - row]);
        }
        row += some.near.len();
        for fans in
            some.fans.chunk_by(|a, b| a.earlier as usize / BLOCK == b.earlier as usize / BLOCK)
        {
            let part = &mut parts[fans[0].earlier as usize / BLOCK];
            reserve(&mut part.fans, fans.len())?;
            part.fans
                .extend(fans.iter().map(|&fan| Fan { first: laters.len() + fan.first, ..fan }));
        }
        laters.extend(some.laters);
    }
    Ok(laters)
}

fn find_tiles(
    ground: &Ground,
    rule: &Rule,
    admit: &Admit,
    run: Run,
    parts: &mut [Part],
) -> Result<()> {
    let tree = Tree::over(ground, run)?;
    let found = run.map(pieces(0..ground.heights.len(), rays::TASK), |viewers| {
        admit(0)?;
        let mut kept = Vec::<Tile>::new();
        rays::cast(ground, &tree, rule, viewers, run, |tiles| {
            reserve(&mut kept, tiles.len())?;
            kept.extend(tiles.iter().filter(|tile| tile.bits != 0));
            admit(tiles.iter().map(|tile| tile.bits.count_ones() as usize).sum())
        })?;
        kept.sort_unstable_by_key(|tile| tile.packet);
        Ok(kept)
    })?;
    found.into_iter().flatten().try_for_each(|tile| {
        let tiles = &mut parts[tile.leaf as usize * LEAF / BLOCK].tiles;
        reserve(tiles, 1).map(|()| tiles.push(tile))
    })
}

impl Part {
    fn future_degrees(&self, rows: Range<usize>, run: Run) -> Vec<i32> {
        let mut counts = vec![0; rows.len().next_multiple_of(LEAF)];
        dispatch!(run.level, simd => {
            if let Some(block) = &self.block {
                count_block(simd, block, Direction::Future, &mut counts[..rows.len()]);
            }
            for (count, word) in counts.iter_mut().zip(&self.near) {
                *count = word.count_ones() as i32;
            }
            for fan in &self.fans {
                counts[fan.earlier as usize - rows.start] += fan.bits.count_ones() as i32;
            }
            let leaves = counts.as_chunks_mut::<LEAF>().0;
            for tile in &self.tiles {
                let leaf = &mut leaves[tile.leaf as usize - rows.start / LEAF];
                *leaf = *(count_tile(simd, tile.bits).1 + i32x8::load_array(simd, *leaf));
            }
        });
        self.leaving.iter().for_each(|link| counts[link[0] as usize - rows.start] += 1);
        counts.truncate(rows.len());
        counts
    }

    /// Calls `visit(earlier, later)` for each edge. For any one `earlier`, `later` rises.
    #[inline(always)]
    fn for_each(&self, first: usize, laters: &[u32], mut visit: impl FnMut(usize, usize)) {
        for tile in &self.tiles {
            for (earlier, later) in tile.edges() {
                visit(earlier, later);
            }
        }
        // Four rows to a loop, as the end of each loop is mispredicted.
        for (group, words) in self.near.chunks(4).enumerate() {
            for bit in
                ones(words.iter().rev().fold(0, |bits, &word| bits << NEAR | u64::from(word)))
            {
                let earlier = first + 4 * group + bit / NEAR;
                visit(earlier, earlier + 1 + bit % NEAR);
            }
        }
        for fan in &self.fans {
            for later in fan.ends(laters) {
                visit(fan.earlier as usize, later);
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
