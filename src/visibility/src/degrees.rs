//! Degrees, counted without ever holding the edges.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{dispatch, prelude::*, u8x32, u64x8};
use visiplex_runtime::{Result, Run, pieces};

use crate::rays::{self, FIRST_LANE, Ground, LEAF, Terrain, Tile};
use crate::rule::{Direction, Rule};
use crate::series::Series;
use crate::skyline::{self, Block, NEAR};

/// Writes the degree of each row into `out`, which must hold zeros. A missing row keeps its zero.
pub fn degrees(
    series: &Series,
    rule: &Rule,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    assert_eq!(series.len(), out.len(), "one degree a row");
    if !rule.is_skyline() {
        let terrain = Terrain::new(series, rule.kind, run)?;
        return count_rays(&terrain.ground(series), rule, 0..series.len(), direction, run, out);
    }
    let mut slots: Vec<_> = out.chunks_mut(skyline::BLOCK).collect();
    let (_, between) = skyline::solve(series, &mut slots, run, &|block, out| {
        dispatch!(run.level, simd => count_block(simd, &block, direction, out));
        Ok(())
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
fn count_block<S: Simd>(simd: S, block: &Block, direction: Direction, out: &mut [i32]) {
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
    if let Some(rows) = &block.rows {
        let counts = out[..block.len].to_vec();
        out.fill(0);
        rows.iter().zip(counts).for_each(|(&row, count)| out[usize::from(row)] = count);
    }
}

/// Adds the degrees from the rays of `viewers` to `out`, which ends where they do.
/// To count future degrees it must start at row 0.
pub(crate) fn count_rays(
    ground: &Ground,
    rule: &Rule,
    viewers: Range<usize>,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    let offset = viewers.end - out.len();
    // A ray may land anywhere in the past. Threads hold this for a small share of their time.
    let out = Mutex::new(out);
    run.map(pieces(viewers, rays::TASK), |viewers| {
        rays::cast(ground, rule, viewers, run, |tiles| {
            dispatch!(run.level, simd => {
                let mut counts = Vec::with_capacity(tiles.len() / 2 + 1);
                if direction != Direction::Future {
                    for packet in tiles.chunk_by(|a, b| a.packet == b.packet) {
                        counts.push((packet[0].packet as usize * LEAF, count_lanes(simd, packet)));
                    }
                }
                let mut out = out.lock().unwrap_or_else(PoisonError::into_inner);
                for (first, counts) in counts {
                    add(&mut out, first.wrapping_sub(offset), counts);
                }
                if direction != Direction::Past {
                    for tile in tiles {
                        add(&mut out, tile.leaf as usize * LEAF, count_bytes(tile.bits));
                    }
                }
            });
            Ok(())
        })
    })?;
    Ok(())
}

/// Adds a leaf's counts from `first` on. The leaf may stick out of `out` at either end.
#[inline(always)]
fn add(out: &mut [i32], first: usize, counts: [i32; LEAF]) {
    if let Some(whole) = out.get_mut(first..).and_then(|rest| rest.first_chunk_mut::<LEAF>()) {
        *whole = std::array::from_fn(|lane| whole[lane] + counts[lane]);
        return;
    }
    for (lane, count) in counts.into_iter().enumerate() {
        if let Some(out) = out.get_mut(first.wrapping_add(lane)) {
            *out += count;
        }
    }
}

/// How many rows each lane sees in these tiles.
#[inline(always)]
fn count_lanes<S: Simd>(simd: S, tiles: &[Tile]) -> [i32; LEAF] {
    let lanes = u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    let mut totals = u64x8::splat(simd, 0);
    // A lane counts in eight bytes, whose sum must fit one.
    for some in tiles.chunks(31) {
        let mut bytes = u64x8::splat(simd, 0);
        for tile in some {
            bytes += (u64x8::splat(simd, tile.bits) >> lanes) & FIRST_LANE;
        }
        for shift in [32, 16, 8] {
            bytes += bytes >> shift;
        }
        totals += bytes & 0xff;
    }
    totals.map(|total| total as i32)
}

/// The number of set bits in each byte.
#[inline(always)]
fn count_bytes(bits: u64) -> [i32; LEAF] {
    let pairs = bits - (bits >> 1 & (0x55 * FIRST_LANE));
    let nibbles = (pairs & (0x33 * FIRST_LANE)) + (pairs >> 2 & (0x33 * FIRST_LANE));
    ((nibbles + (nibbles >> 4)) & (0x0f * FIRST_LANE)).to_le_bytes().map(i32::from)
}
