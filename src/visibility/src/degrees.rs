//! Degrees, counted without ever holding the edges.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{dispatch, i32x8, prelude::*, u8x16, u8x32, u64x2};
use visiplex_runtime::{Result, Run, pieces};

use crate::horizontal::{self, Block, NEAR};
use crate::natural;
use crate::prepared::{LEAF, Preparation, Prepared};
use crate::rule::{Direction, Rule};
use crate::series::Series;
use crate::sweep::{self, Tile, Tree};

/// Writes the degree of each row into `out`. That of a missing row is zero.
pub fn degrees(
    series: &Series,
    rule: &Rule,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    assert_eq!(series.len(), out.len(), "one degree a row");
    if !rule.is_plain_horizontal() {
        let preparation = Preparation::new(series, rule.kind, run)?;
        let prepared = preparation.prepared(series);
        if natural::serves(&prepared, rule, 0) {
            return natural::degrees(&prepared, Vec::new(), direction, run, out).map(drop);
        }
        let tree = Tree::over(&prepared, run)?;
        out.fill(0);
        return count_rays(&prepared, &tree, rule, 0..series.len(), direction, run, out);
    }
    let mut slots: Vec<_> = out.chunks_mut(horizontal::BLOCK).collect();
    let between = horizontal::solve(series, &mut slots, run, &|block, out| {
        dispatch!(run.level, simd => count_block(simd, block, direction, out));
    })?;
    count_links(&between, direction, out);
    Ok(())
}

#[inline(always)]
fn count_links(links: &[[u32; 2]], direction: Direction, out: &mut [i32]) {
    let (past, future) = direction.counts();
    for &[earlier, later] in links {
        out[earlier as usize] += future;
        out[later as usize] += past;
    }
}

#[inline(always)]
pub(crate) fn count_block<S: Simd>(simd: S, block: &Block, direction: Direction, out: &mut [i32]) {
    let (past, future) = direction.counts();
    for (group, out) in out[..block.len].chunks_mut(32).enumerate() {
        let near = &block.near[group * 32..][..32 + NEAR];
        let mut seen_by = u8x32::splat(simd, 0);
        for ahead in 1..=NEAR {
            seen_by |= u8x32::from_slice(simd, &near[ahead..][..32]) & (1 << (ahead - 1));
        }
        let sees = u8x32::from_slice(simd, &near[..32]);
        let counts = (sees & (past * 255) as u8).count_ones()
            + (seen_by & (future * 255) as u8).count_ones();
        match <&mut [i32; 32]>::try_from(&mut *out) {
            Ok(out) => *out = counts.map(i32::from),
            Err(_) => out.iter_mut().zip(*counts).for_each(|(out, count)| *out = count.into()),
        }
    }
    count_links(&block.far, direction, out);
    if let Some(gaps) = &block.gaps {
        gaps.reopen(simd, out);
    }
}

/// Adds the degrees from the rays of `viewers` to `out`, which ends where they do.
/// To count future degrees it must start at row 0.
pub(crate) fn count_rays(
    prepared: &Prepared,
    tree: &Tree,
    rule: &Rule,
    viewers: Range<usize>,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    let (offset, out) = (viewers.end - out.len(), Mutex::new(out));
    run.each(pieces(viewers, sweep::TASK), |viewers| {
        sweep::cast(prepared, tree, rule, viewers, run, count_tiles(&out, offset, direction, run))
    })
}

/// Adds tiles to `out`, which starts at row `offset`. A ray may land anywhere in the past, so
/// threads share all of it. They hold the lock for a small share of their time.
pub(crate) fn count_tiles(
    out: &Mutex<&mut [i32]>,
    offset: usize,
    direction: Direction,
    run: Run,
) -> impl Fn(&[Tile]) -> Result<()> {
    move |tiles| {
        let mut out = out.lock().unwrap_or_else(PoisonError::into_inner);
        dispatch!(run.level, simd => for tile in tiles {
            let (by_lane, by_row) = count_tile(simd, tile.bits);
            if direction != Direction::Future {
                add(simd, &mut out, (tile.packet as usize * LEAF).wrapping_sub(offset), by_lane);
            }
            if direction != Direction::Past {
                add(simd, &mut out, tile.leaf as usize * LEAF, by_row);
            }
        });
        Ok(())
    }
}

/// Adds a leaf's counts from `first` on. The leaf may stick out of `out` at either end.
#[inline(always)]
fn add<S: Simd>(simd: S, out: &mut [i32], first: usize, counts: i32x8<S>) {
    #[cold]
    fn add_some(out: &mut [i32], first: usize, counts: [i32; LEAF]) {
        for (lane, count) in counts.into_iter().enumerate() {
            if let Some(out) = out.get_mut(first.wrapping_add(lane)) {
                *out += count;
            }
        }
    }
    match out.get_mut(first..).and_then(|rest| rest.first_chunk_mut::<LEAF>()) {
        Some(whole) => *whole = *(i32x8::load_array(simd, *whole) + counts),
        None => add_some(out, first, *counts),
    }
}

/// The set bits of a tile in each lane, and in each row.
#[inline(always)]
pub(crate) fn count_tile<S: Simd>(simd: S, bits: u64) -> (i32x8<S>, i32x8<S>) {
    // Swapping ever larger blocks across the diagonal transposes the 8 × 8 bits.
    let mut flipped = bits;
    for (shift, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0xcccc_0000_cccc), (28, 0xf0f0_f0f0)] {
        let moved = (flipped ^ flipped >> shift) & mask;
        flipped ^= moved ^ moved << shift;
    }
    let bytes: u8x16<S> = u64x2::load_array(simd, [flipped.to_le(), bits.to_le()]).bitcast();
    let (by_lane, by_row) = bytes.count_ones().widen();
    let (lanes, rows) = by_lane.combine(by_row).widen();
    (lanes.bitcast(), rows.bitcast())
}
