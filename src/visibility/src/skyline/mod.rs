//! The plain horizontal graph: short edges by vectors, long ones by a stack.
//!
//! A stack alone spends its time on mispredicted branches. But only a sample that is higher than
//! its next eight can start a longer edge, and only one higher than its last eight can end one,
//! so the stack needs few of them. Blocks of rows are solved apart, and the same stack then joins
//! what each left open.

mod gaps;
mod stack;

use std::ops::Range;

use fearless_simd::{dispatch, f64x8, i8x64, i64x8, prelude::*};
use visiplex_runtime::{Result, Run, ones, pieces};

use crate::series::{EXACT_BELOW, Series, Values};
use gaps::Gaps;
use stack::{Summit, Summits};

/// The longest edge that vectors find: one bit for each length fills a byte.
pub(crate) const NEAR: usize = 8;
/// Rows that are solved together, within the fastest caches.
pub(crate) const BLOCK: usize = 4096;
/// Samples whose flags fill a word.
const WORD: usize = 64;
/// Room before the first sample, for looking back.
const LEAD: usize = 16;

/// What a block cannot settle alone. Places are rows of the series.
struct Outline {
    /// The summits that see past its start, and those that see past its end.
    open: Summits,
    /// Whether integers were too far apart for floats to keep their order.
    rounded: bool,
}

/// The edges within one block. Places count the rows of the block that have a value.
pub(crate) struct Block {
    /// Bit `d - 1` of a sample's byte is set if it sees the sample `d` places back.
    pub near: Vec<u8>,
    /// The longer edges. Their later ends never fall.
    pub far: Vec<[u32; 2]>,
    pub gaps: Option<Gaps>,
    pub start: usize,
    pub len: usize,
}

impl Block {
    #[inline(always)]
    pub(crate) fn row(&self, place: usize) -> usize {
        self.start + self.gaps.as_ref().map_or(place, |gaps| gaps.rows[place].into())
    }
}

/// Finds the edges of a series. `finish` gets each block with its item of `slots`.
/// Returns its results, and the edges between blocks, whose later ends never fall.
pub(crate) fn solve<T: Send, R: Send>(
    series: &Series,
    slots: &mut [T],
    run: Run,
    finish: &(impl Fn(Block, &mut T) -> Result<R> + Sync),
) -> Result<(Vec<R>, Vec<[u32; 2]>)> {
    let origin = series.origin().unwrap_or(0);
    let blocks = run.map(pieces(0..series.len(), BLOCK).zip(&mut *slots), |(rows, slot)| {
        let (block, outline) = solve_block(series, rows, origin, run)?;
        Ok((finish(block, slot)?, outline))
    })?;
    if blocks.iter().any(|(_, outline)| outline.rounded) {
        return solve(&Values::Doubles(series.ranks().into()).into(), slots, run, finish);
    }
    let (results, outlines): (_, Vec<_>) =
        blocks.into_iter().map(|(r, outline)| (r, outline.open)).unzip();
    Ok((results, Summits::link_between(&outlines)))
}

fn solve_block(
    series: &Series,
    rows: Range<usize>,
    origin: i64,
    run: Run,
) -> Result<(Block, Outline)> {
    let (start, mut len) = (rows.start, rows.len());
    // Padding is lower than any value, so nothing sees it and it blocks nothing.
    let mut padded = vec![f64::NEG_INFINITY; LEAD + (len + LEAD).next_multiple_of(WORD)];
    dispatch!(run.level, simd => {
        let heights = &mut padded[LEAD..LEAD + len];
        series.write_heights(start, origin, heights);
        let limit = if let Values::Longs(_) = series.values { EXACT_BELOW } else { f64::INFINITY };
        let (mut gaps, mut too_large) = (None, false);
        if !heights.iter().fold(true, |all, height| all & (height.abs() < limit)) {
            too_large = heights.iter().fold(false, |any, height| any | (height.abs() >= limit));
            if too_large && limit.is_infinite() {
                series.check_finite()?;
            }
            let whole = &mut padded[LEAD..LEAD + len.next_multiple_of(8)];
            whole[len..].fill(f64::NAN);
            len = gaps.insert(Gaps::close(simd, whole)).rows.len();
            whole[len..].fill(f64::NEG_INFINITY);
        }
        let mut block = Block { near: Vec::new(), far: Vec::new(), gaps, start, len };
        let open = look_near(simd, &padded, &mut block);
        let mut open = summits(&padded[LEAD..], &open).link(&mut block.far);
        for summit in open.seeking.iter_mut().chain(&mut open.waiting) {
            summit.place = block.row(summit.place as usize) as u32;
        }
        Ok((block, Outline { open, rounded: too_large }))
    })
}

/// Fills `block.near`. Returns, a word of samples at a time, which are higher than their last
/// eight, and which come nine places after one that is higher than its next eight.
#[inline(always)]
fn look_near<S: Simd>(simd: S, padded: &[f64], block: &mut Block) -> Vec<[[u8; 8]; 2]> {
    let words = (block.len + LEAD).div_ceil(WORD);
    block.near = vec![0; (words + 1) * WORD];
    let mut open = vec![[[0; 8]; 2]; words + 1];
    for (word, open) in open[..words].iter_mut().enumerate() {
        let mut seen = [i64x8::splat(simd, 1); WORD / 8];
        for (group, seen) in seen.iter_mut().enumerate() {
            let window = &padded[word * WORD + group * 8..][..LEAD + 8];
            let own = f64x8::from_slice(simd, &window[LEAD..]);
            let mut wall = f64x8::from_slice(simd, &window[LEAD - 1..][..8]);
            for back in 2..=NEAR {
                let other = f64x8::from_slice(simd, &window[LEAD - back..][..8]);
                *seen |= own.min(other).simd_gt(wall).to_vector() & (1 << (back - 1));
                wall = wall.max(other);
            }
            let beyond = f64x8::from_slice(simd, &window[LEAD - NEAR - 1..][..8]);
            open[0][group] = own.simd_gt(wall).to_bitmask() as u8;
            open[1][group] = beyond.simd_gt(wall).to_bitmask() as u8;
        }
        let [a, b, c, d, e, f, g, h] = seen;
        let bytes: i8x64<S> =
            (a.narrow(b).narrow(c.narrow(d))).narrow(e.narrow(f).narrow(g.narrow(h)));
        bytes
            .bitcast::<fearless_simd::u8x64<S>>()
            .store_slice(&mut block.near[word * WORD..][..WORD]);
    }
    block.near[0] = 0;
    block.near[block.len..].fill(0);
    open
}

/// The samples that are higher than their last eight, or than their next eight.
#[inline(always)]
fn summits(heights: &[f64], open: &[[[u8; 8]; 2]]) -> Summits {
    let count = |side: usize| {
        open.iter().map(|word| u64::from_le_bytes(word[side]).count_ones() as usize).sum()
    };
    let mut summits = Summits::with_capacity(count(0), count(1));
    for (word, pair) in open.windows(2).enumerate() {
        let [to_past, early, late] = [pair[0][0], pair[0][1], pair[1][1]].map(u64::from_le_bytes);
        let to_future = early >> (NEAR + 1) | late << (WORD - NEAR - 1);
        let Some(heights) = heights[word * WORD..].first_chunk::<WORD>() else { break };
        let summit = |bit: usize| Summit::new(heights[bit % WORD], word * WORD + bit);
        let waiting = summits.waiting.len();
        let earlier = |bit: usize| waiting + (to_future & ((1 << bit) - 1)).count_ones() as usize;
        summits.seeking.extend(ones(to_past).map(|bit| summit(bit).after(earlier(bit))));
        summits.waiting.extend(ones(to_future).map(summit));
    }
    summits
}
