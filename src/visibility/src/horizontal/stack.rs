//! The long edges of the horizontal graph, by a monotonic stack.
//!
//! A *later end* is higher than its last eight samples, and an *earlier end* than its next eight.
//! Earlier ends are pushed. A later end links to, and pops, those that are not higher than itself.

use std::hint::select_unpredictable;

use fearless_simd::{f64x4, i64x4, prelude::*, u32x8};
use visiplex_runtime::{
    Result, count_ones, eight_bytes, extend, filled, push, resize, set_bit_bytes, set_bits, widened,
};

use super::near::{Flags, NEAR};

/// Samples in order of time.
#[derive(Default)]
pub(super) struct Ends {
    /// Integers that sort as the heights do, and compare sooner.
    keys: Vec<i64>,
    pub places: Vec<u32>,
}

impl Ends {
    fn extend(&mut self, from: &Self, some: impl Iterator<Item = usize> + Clone) -> Result<()> {
        extend(&mut self.keys, some.clone().map(|end| from.keys[end]))?;
        extend(&mut self.places, some.map(|end| from.places[end]))
    }

    /// Keeps the first `len` places, and looks up their keys.
    #[inline(always)]
    fn read_keys<S: Simd>(&mut self, simd: S, heights: &[f64], len: usize) -> Result<()> {
        resize(&mut self.keys, len + 4, 0)?;
        self.places[len..len + 4].fill(0);
        for (keys, places) in
            self.keys.as_chunks_mut::<4>().0.iter_mut().zip(self.places.as_chunks::<4>().0)
        {
            let heights = f64x4::load_array(simd, places.map(|place| heights[place as usize]));
            // Adding zero turns -0 into 0.
            let bits: i64x4<S> = (heights + 0.0).bitcast();
            *keys = *(bits ^ (bits.simd_lt(0).to_vector() & i64::MAX));
        }
        self.keys.truncate(len);
        self.places.truncate(len);
        Ok(())
    }
}

/// The ends that may have an edge to another block. The later ones rise, and the earlier ones fall.
#[derive(Default)]
pub(super) struct OpenEnds {
    pub later: Ends,
    pub earlier: Ends,
}

#[derive(Default)]
pub(super) struct Stack {
    later: Ends,
    /// The first is a sentinel at the bottom of the stack, higher than any sample.
    earlier: Ends,
    /// For each later end, the last earlier end before it.
    last_before: Vec<u32>,
    /// The stack, as a linked list: for each earlier end the one under it, and the top.
    under: Vec<u32>,
    top: u32,
    /// The later ends that emptied the stack.
    unblocked: Vec<u32>,
}

impl Stack {
    /// Takes the samples that are flagged. There must be a height.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, heights: &[f64], flags: &Flags) -> Result<()> {
        let Self { later, earlier, last_before, .. } = self;
        let (laters, earliers) = (count_ones(&flags.later), 1 + count_ones(&flags.earlier));
        resize(&mut later.places, laters + 8, 0)?;
        resize(&mut earlier.places, earliers + 8, 0)?;
        resize(last_before, laters + 8, 0)?;
        let (later_places, earlier_places) =
            (&mut later.places[..laters + 8], &mut earlier.places[..]);
        let lasts = &mut last_before[..laters + 8];
        let (mut next_later, mut next_earlier) = (0, 1);
        let words = flags.later.chunks(8).zip(flags.earlier.chunks(8));
        for (word, (are_later, are_earlier)) in (0..).zip(words) {
            // Level and monotone stretches have no ends.
            if are_later == [0; 8] && are_earlier == [0; 8] {
                continue;
            }
            let mut first = u32x8::splat(simd, 64 * word);
            for (&is_later, &is_earlier) in are_later.iter().zip(are_earlier) {
                (set_bits(simd, is_later) + first)
                    .store_slice(&mut later_places[next_later..next_later + 8]);
                (set_bits(simd, is_earlier) + first - (NEAR as u32 + 1))
                    .store_slice(&mut earlier_places[next_earlier..next_earlier + 8]);
                // Earlier ends are flagged nine places late, but none lies within eight of a later end.
                (running_counts(simd, is_earlier, is_later) + (next_earlier as u32 - 1))
                    .store_slice(&mut lasts[next_later..next_later + 8]);
                next_later += is_later.count_ones() as usize;
                next_earlier += is_earlier.count_ones() as usize;
                first += 8;
            }
        }
        last_before.truncate(laters);
        earlier.places[0] = 0;
        later.read_keys(simd, heights, laters)?;
        earlier.read_keys(simd, heights, earliers)?;
        earlier.keys[0] = i64::MAX;
        Ok(())
    }

    /// Finds the edges among so many samples. Their later ends never fall.
    pub(super) fn link(&mut self, samples: usize, links: &mut Vec<[u32; 2]>) -> Result<()> {
        let (laters, earliers) = (self.last_before.len(), self.earlier.keys.len());
        let first = self.first_with_stack();
        push(&mut self.last_before, earliers as u32 - 1)?;
        // Earlier ends with no later end between them fall, so each starts on the one before it.
        self.under.clear();
        extend(&mut self.under, (0..earliers as u32 + 1).map(|end| end.saturating_sub(1)))?;
        resize(links, if first < laters { laters - first + earliers } else { 0 }, [0; 2])?;
        resize(&mut self.unblocked, laters - first, 0)?;
        // Where most samples are ends the series is smooth, and branches are easy to predict.
        let (found, unblocked) = match 2 * (laters + earliers) > samples {
            true => self.pop_and_push::<true>(first, links),
            false => self.pop_and_push::<false>(first, links),
        };
        links.truncate(found);
        self.unblocked.truncate(unblocked);
        Ok(())
    }

    /// The first later end that has an earlier end before it.
    fn first_with_stack(&self) -> usize {
        self.last_before[..self.later.keys.len()].partition_point(|&last| last == 0)
    }

    /// Runs the stack from one later end on. Returns the number of links and of unblocked ends.
    #[inline(never)]
    fn pop_and_push<const BRANCH: bool>(
        &mut self,
        mut end: usize,
        links: &mut [[u32; 2]],
    ) -> (usize, usize) {
        let (later_keys, keys) = (&self.later.keys[..], &self.earlier.keys[..]);
        let (later_places, places) =
            (&self.later.places[..later_keys.len()], &self.earlier.places[..keys.len()]);
        let (lasts, under) =
            (&self.last_before[..later_keys.len() + 1], &mut self.under[..keys.len() + 1]);
        let (mut top, mut found, unblocked, mut open) = (lasts[end], 0, &mut self.unblocked[..], 0);
        // Each turn compares one later end with the top of the stack.
        while end < later_keys.len() {
            let (earlier, later) = (keys[top as usize], later_keys[end]);
            let (last, next_last) = (lasts[end], lasts[end + 1]);
            links[found] = [places[top as usize], later_places[end]];
            // The two usual cases. The code after them covers every case, with no branch.
            if BRANCH && earlier < later {
                (found, top) = (found + 1, under[top as usize]);
                continue;
            }
            if BRANCH && earlier > later && top != 0 && next_last == last {
                (found, end) = (found + 1, end + 1);
                continue;
            }
            found += usize::from(top != 0);
            unblocked[open] = end as u32;
            open += usize::from(top == 0);
            let rest = select_unpredictable(earlier <= later, under[top as usize], top);
            // One link pushes all the earlier ends that follow this later one.
            under[last as usize + 1] = rest;
            let blocked = earlier >= later;
            top = select_unpredictable(blocked & (next_last != last), next_last, rest);
            end += usize::from(blocked);
        }
        self.top = top;
        (found, open)
    }

    /// The ends that linking left open.
    pub(super) fn open(&self) -> Result<OpenEnds> {
        let mut open = OpenEnds::default();
        let unblocked = self.unblocked.iter().map(|&end| end as usize);
        open.later.extend(&self.later, (0..self.first_with_stack()).chain(unblocked))?;
        let stack =
            std::iter::successors(Some(self.top as usize), |&end| Some(self.under[end] as usize));
        open.earlier.extend(&self.earlier, stack.take_while(|&end| end != 0))?;
        open.earlier.keys.reverse();
        open.earlier.places.reverse();
        Ok(open)
    }

    /// The edges between blocks, from what each left open.
    pub(super) fn link_between(blocks: &[OpenEnds]) -> Result<Vec<[u32; 2]>> {
        // The first earlier end that a block leaves open is its highest sample.
        let highest = |block: &OpenEnds| *block.earlier.keys.first().unwrap_or(&i64::MIN);
        let mut after = filled(blocks.len(), i64::MIN)?;
        for number in (1..blocks.len()).rev() {
            after[number - 1] = after[number].max(highest(&blocks[number]));
        }
        let sentinel = Ends { keys: vec![i64::MAX], places: vec![0] };
        let (mut all, mut before) = (Self { earlier: sentinel, ..Self::default() }, i64::MIN);
        for (block @ OpenEnds { later, earlier }, after) in blocks.iter().zip(after) {
            // Once an end tops all the blocks on its side, higher ones have nothing left to see.
            let kept = later.keys.len().min(later.keys.partition_point(|&key| key < before) + 1);
            let skipped = earlier.keys.partition_point(|&key| key > after).saturating_sub(1);
            all.later.extend(later, 0..kept)?;
            resize(&mut all.last_before, all.later.keys.len(), all.earlier.keys.len() as u32 - 1)?;
            all.earlier.extend(earlier, skipped..earlier.keys.len())?;
            before = before.max(highest(block));
        }
        let mut links = Vec::new();
        all.link(usize::MAX, &mut links).map(|()| links)
    }
}

/// For each set bit of `places`, the number of set bits in `bits` up to and including its own.
#[inline(always)]
fn running_counts<S: Simd>(simd: S, bits: u8, places: u8) -> u32x8<S> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    // Spreads the bits to a byte each, and then sums each byte with those before it.
    let spread = (((u64::from(bits) * EACH_BYTE) & 0x8040_2010_0804_0201) + 0x7f * EACH_BYTE) >> 7
        & EACH_BYTE;
    let counts = eight_bytes(simd, spread.wrapping_mul(EACH_BYTE));
    widened(counts.swizzle_dyn_within_blocks(set_bit_bytes(simd, places)))
}
