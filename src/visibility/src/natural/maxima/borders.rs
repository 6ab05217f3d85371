//! The running maxima at the borders between blocks. They let each block be counted on its own,
//! and tell beforehand whether that is worth it.

use std::ops::Range;

use fearless_simd::{dispatch, f64x8, prelude::*};
use visiplex_runtime::{
    Result, Run, collected, extend, filled, mask_bits, ones, pieces, push, reserve,
};

use super::baseline::Baseline;
use super::stack::DEEPEST;
use crate::natural::hull::leaves_from;
use crate::natural::line::trend;
use crate::natural::{BLOCK, EARLY, LATE, block_size};
use crate::prepared::{LEAF, Prepared};

/// With more maxima than this on the two stacks of an average row, joining halves is quicker.
const MOST_MAXIMA: usize = 128;
/// With no more than this, a tilted baseline is not worth a try.
const FEW_MAXIMA: usize = 64;
/// One block in this many is read first. That rules out a walk at little cost.
const TRIAL: usize = 8;
/// Rows that are passed over together.
const GROUP: usize = 64;

/// Rows and their keys.
type Maxima = Vec<(u32, f64)>;

pub(in crate::natural) struct Borders {
    pub(super) baseline: Baseline,
    /// The rows in a block.
    pub(super) size: usize,
    /// For each block, the running maxima after it and before it, farthest first.
    pub(super) stacks: Vec<[Vec<u32>; 2]>,
    /// How many maxima an average row has on its stacks.
    depth: usize,
}

impl Borders {
    /// `None` if the series has too many running maxima.
    pub(in crate::natural) fn find(prepared: &Prepared, run: Run) -> Result<Option<Self>> {
        let level = Self::over(prepared, Baseline::new(prepared, 0.0), run)?;
        if level.as_ref().is_some_and(|level| level.depth <= FEW_MAXIMA) {
            return Ok(level);
        }
        let count = prepared.heights.len().div_ceil(LEAF);
        let slope =
            dispatch!(run.level, simd => trend(simd, count, &leaves_from(simd, prepared, 0)));
        let tilted = Self::over(prepared, Baseline::new(prepared, slope), run)?;
        Ok(level.into_iter().chain(tilted).min_by_key(|borders| borders.depth))
    }

    fn over(prepared: &Prepared, baseline: Baseline, run: Run) -> Result<Option<Self>> {
        let (len, size) = (prepared.heights.len(), block_size(prepared.heights.len()));
        if len <= size {
            return Ok(Some(Self { baseline, size, stacks: vec![Default::default()], depth: 0 }));
        }
        let of_block =
            |rows| dispatch!(run.level, simd => running_maxima(simd, prepared, baseline, rows));
        let trial = len.div_ceil(size).div_ceil(TRIAL) * size;
        let mut blocks = run.map(pieces(0..trial, size), of_block)?;
        if Self::merged(baseline, size, &blocks)?.is_none() {
            return Ok(None);
        }
        extend(&mut blocks, run.map(pieces(trial..len, size), of_block)?.into_iter())?;
        Self::merged(baseline, size, &blocks)
    }

    /// Runs the stack of each side over the maxima of the blocks.
    fn merged(baseline: Baseline, size: usize, blocks: &[[Maxima; 2]]) -> Result<Option<Self>> {
        let (mut stacks, mut total) = (filled(blocks.len(), [Vec::new(), Vec::new()])?, 0);
        for side in [EARLY, LATE] {
            let mut stack = Maxima::new();
            for step in 0..blocks.len() {
                let number = if side == EARLY { blocks.len() - 1 - step } else { step };
                stacks[number][side] = collected(stack.iter().map(|&(row, _)| row))?;
                for &(row, key) in blocks[number][side].iter().rev() {
                    while stack.pop_if(|last| last.1 + baseline.margin <= key).is_some() {}
                    push(&mut stack, (row, key))?;
                }
                total += stack.len();
                if stack.len() > DEEPEST * 3 / 4 || total > MOST_MAXIMA * blocks.len() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Self { baseline, size, stacks, depth: total / blocks.len() }))
    }
}

/// The rows of a block that top all before them, and those that top all after them, lowest first.
/// A list is cut short once it is too long for a stack.
#[inline(always)]
fn running_maxima<S: Simd>(
    simd: S,
    prepared: &Prepared,
    baseline: Baseline,
    rows: Range<usize>,
) -> Result<[Maxima; 2]> {
    let (leaves, none) =
        (rows.start / LEAF..rows.end.div_ceil(LEAF), f64x8::splat(simd, f64::NEG_INFINITY));
    let group = |number: usize| {
        let first = leaves.start + number * (GROUP / LEAF);
        first..leaves.end.min(first + GROUP / LEAF)
    };
    let (mut highest, groups) = ([0.0; BLOCK / GROUP], rows.len().div_ceil(GROUP));
    for (number, highest) in highest[..groups].iter_mut().enumerate() {
        let mut keys = none;
        for leaf in group(number) {
            keys = keys.max(baseline.key(prepared.times(simd, 0, leaf), prepared.tops(simd, leaf)));
        }
        *highest = keys.reduce_max();
    }
    let mut maxima = [Vec::new(), Vec::new()];
    for (side, maxima) in maxima.iter_mut().enumerate() {
        reserve(maxima, DEEPEST / 8)?;
        let mut least = f64::NEG_INFINITY;
        for number in (0..groups).map(|step| if side == EARLY { step } else { groups - 1 - step }) {
            if highest[number] <= least || maxima.len() > DEEPEST {
                continue;
            }
            let (mut keys, mut above) = ([*none; GROUP / LEAF], 0);
            for (step, leaf) in group(number).enumerate() {
                let own = baseline.key(prepared.times(simd, 0, leaf), prepared.tops(simd, leaf));
                keys[step] = *own;
                above |= u64::from(mask_bits(simd, own.simd_gt(least))) << (step * LEAF);
            }
            for bit in ones(if side == EARLY { above } else { above.reverse_bits() }) {
                let place = if side == EARLY { bit } else { GROUP - 1 - bit };
                let key = keys.as_flattened()[place];
                if key > least {
                    push(maxima, ((rows.start + number * GROUP + place) as u32, key))?;
                    least = least.max(key - baseline.margin);
                }
            }
        }
    }
    Ok(maxima)
}
