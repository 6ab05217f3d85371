//! The long edges of the horizontal graph, by a stack of summits.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{f64x4, i64x4, prelude::*, u32x8};
use visiplex_runtime::{eight_bytes, set_bit_bytes, set_bits, widened};

use super::near::{Flags, NEAR};

/// Samples that may have an edge beyond what has been searched, in order of place.
#[derive(Default)]
pub(super) struct Summits {
    /// In the order of heights. Integers compare sooner than floats.
    keys: Vec<i64>,
    pub places: Vec<u32>,
}

impl Summits {
    fn push(&mut self, key: i64, place: u32) {
        self.keys.push(key);
        self.places.push(place);
    }

    fn extend(&mut self, from: &Self, some: Range<usize>) {
        self.keys.extend(&from.keys[some.clone()]);
        self.places.extend(&from.places[some]);
    }

    /// Keeps the first `len` places, and looks up their keys.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, heights: &[f64], len: usize) {
        self.keys.resize(len + 4, 0);
        self.places[len..len + 4].fill(0);
        for (keys, places) in
            self.keys.as_chunks_mut::<4>().0.iter_mut().zip(self.places.as_chunks::<4>().0)
        {
            let heights = f64x4::load_array(simd, places.map(|place| heights[place as usize]));
            let bits: i64x4<S> = (heights + 0.0).bitcast();
            *keys = *(bits ^ (bits.simd_lt(0).to_vector() & i64::MAX));
        }
        self.keys.truncate(len);
        self.places.truncate(len);
    }
}

/// The two ends of long edges.
#[derive(Default)]
pub(super) struct Ends {
    /// Those that look for an earlier end.
    pub seeking: Summits,
    /// Those that wait for a later end. With no seeking summit between them, they fall.
    pub waiting: Summits,
}

#[derive(Default)]
pub(super) struct Stack {
    /// The first waiting summit is the floor of the stack, which is higher than any sample.
    ends: Ends,
    /// For each seeking summit, the last waiting one before it.
    latest: Vec<u32>,
    /// For each waiting summit, the one under it on the stack.
    under: Vec<u32>,
    /// The seeking summits that reached the floor, from the first that had anything to see.
    unstopped: Vec<u32>,
    top: u32,
}

impl Stack {
    /// Takes the samples that are flagged. There must be a height.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, heights: &[f64], [seeks, waits]: &Flags) {
        let Self { ends: Ends { seeking, waiting }, latest, .. } = self;
        let (seekers, waiters) = (count_ones(seeks), 1 + count_ones(waits));
        seeking.places.resize(seekers + 8, 0);
        waiting.places.resize(waiters + 8, 0);
        latest.resize(seekers + 8, 0);
        let (mut first, mut seeker, mut waiter) = (u32x8::splat(simd, 0), 0, 1);
        let (seeking_places, waiting_places) =
            (&mut seeking.places[..seekers + 8], &mut waiting.places[..]);
        let latest_waiters = &mut latest[..seekers + 8];
        for (&seeks, &waits) in seeks.iter().zip(waits) {
            (set_bits(simd, seeks) + first).store_slice(&mut seeking_places[seeker..seeker + 8]);
            (set_bits(simd, waits) + first - (NEAR as u32 + 1))
                .store_slice(&mut waiting_places[waiter..waiter + 8]);
            // None waits among the last eight before a seeker, so the lag of those flags loses none.
            (running_counts(simd, waits, seeks) + (waiter as u32 - 1))
                .store_slice(&mut latest_waiters[seeker..seeker + 8]);
            seeker += seeks.count_ones() as usize;
            waiter += waits.count_ones() as usize;
            first += 8;
        }
        latest.truncate(seekers);
        waiting.places[0] = 0;
        seeking.measure(simd, heights, seekers);
        waiting.measure(simd, heights, waiters);
        waiting.keys[0] = i64::MAX;
    }

    /// Finds the edges among so many samples. Their later ends never fall.
    pub(super) fn link(&mut self, samples: usize, links: &mut Vec<[u32; 2]>) {
        let (seekers, waiters) = (self.latest.len(), self.ends.waiting.keys.len());
        // Those before the first waiting summit can only stay open.
        let first = self.latest.partition_point(|&latest| latest == 0);
        self.latest.push(waiters as u32 - 1);
        self.under.clear();
        self.under.extend((0..waiters as u32 + 1).map(|waiter| waiter.saturating_sub(1)));
        links.resize(if first < seekers { seekers - first + waiters } else { 0 }, [0; 2]);
        // Where most samples are summits the series is smooth, and branches are easy to predict.
        let smooth = 2 * (seekers + waiters) > samples;
        let found = if smooth {
            self.link_by_branches(first, links)
        } else {
            self.link_by_selects(first, links)
        };
        links.truncate(found);
    }

    #[inline(never)]
    fn link_by_branches(&mut self, first: usize, links: &mut [[u32; 2]]) -> usize {
        let Self { ends: Ends { seeking, waiting }, latest, under, unstopped, .. } = self;
        let keys = &waiting.keys[..];
        let (places, under) = (&waiting.places[..keys.len()], &mut under[..keys.len() + 1]);
        let (mut top, mut found) = (latest[first] as usize, 0);
        unstopped.clear();
        let seekers = seeking.keys[first..].iter().zip(&seeking.places[first..]);
        for (seeker, ((&key, &place), runs)) in seekers.zip(latest[first..].windows(2)).enumerate()
        {
            while keys[top] < key {
                links[found] = [places[top], place];
                (found, top) = (found + 1, under[top] as usize);
            }
            if top == 0 {
                unstopped.push((first + seeker) as u32);
            } else {
                links[found] = [places[top], place];
                found += 1;
                if keys[top] == key {
                    top = under[top] as usize;
                }
            }
            // The summits that follow this seeker are already chained, so one link pushes them all.
            if runs[1] != runs[0] {
                (under[runs[0] as usize + 1], top) = (top as u32, runs[1] as usize);
            }
        }
        self.top = top as u32;
        found
    }

    /// The same steps with no branch to mispredict: each turn finds one edge.
    #[inline(never)]
    fn link_by_selects(&mut self, mut seeker: usize, links: &mut [[u32; 2]]) -> usize {
        let Self { ends: Ends { seeking, waiting }, latest, under, unstopped, .. } = self;
        let (later_keys, keys) = (&seeking.keys[..], &waiting.keys[..]);
        let (seekers, waiters) = (later_keys.len(), keys.len());
        unstopped.resize(seekers - seeker, 0);
        let (later_places, runs, opens) =
            (&seeking.places[..seekers], &latest[..seekers + 1], &mut unstopped[..]);
        let (places, under) = (&waiting.places[..waiters], &mut under[..waiters + 1]);
        let (mut top, mut found, mut open) = (runs[seeker], 0, 0);
        while seeker < seekers {
            let (earlier, later) = (keys[top as usize], later_keys[seeker]);
            let (run, next_run) = (runs[seeker], runs[seeker + 1]);
            links[found] = [places[top as usize], later_places[seeker]];
            found += usize::from(top != 0);
            opens[open] = seeker as u32;
            open += usize::from(top == 0);
            let rest = select_unpredictable(earlier <= later, under[top as usize], top);
            under[run as usize + 1] = rest;
            let stopped = earlier >= later;
            top = select_unpredictable(stopped & (next_run != run), next_run, rest);
            seeker += usize::from(stopped);
        }
        unstopped.truncate(open);
        self.top = top;
        found
    }

    /// The summits that linking left open.
    pub(super) fn open(&self) -> Ends {
        let (Ends { seeking, waiting }, mut open) = (&self.ends, Ends::default());
        let seekers = &self.latest[..seeking.keys.len()];
        let early = seekers.partition_point(|&latest| latest == 0);
        let more = self.unstopped.iter().map(|&seeker| seeker as usize);
        open.seeking.keys = seeking.keys[..early]
            .iter()
            .copied()
            .chain(more.clone().map(|seeker| seeking.keys[seeker]))
            .collect();
        open.seeking.places = seeking.places[..early]
            .iter()
            .copied()
            .chain(more.map(|seeker| seeking.places[seeker]))
            .collect();
        // Those after the last seeker are all still there.
        let late = seekers.last().map_or(1, |&latest| latest as usize + 1)..waiting.keys.len();
        let top = if late.is_empty() { self.top } else { self.under[late.start] };
        let stack =
            std::iter::successors(Some(top as usize), |&top| Some(self.under[top] as usize));
        let stack = Vec::from_iter(stack.take_while(|&top| top != 0));
        open.waiting.keys.reserve(stack.len() + late.len());
        open.waiting.places.reserve(stack.len() + late.len());
        stack
            .iter()
            .rev()
            .for_each(|&waiter| open.waiting.push(waiting.keys[waiter], waiting.places[waiter]));
        open.waiting.extend(waiting, late);
        open
    }

    /// The edges between blocks, from what each left open.
    pub(super) fn link_between(blocks: &[Ends]) -> Vec<[u32; 2]> {
        // The first waiting summit of a block is its highest sample.
        let raise = |highest: i64, block: &Ends| {
            highest.max(*block.waiting.keys.first().unwrap_or(&i64::MIN))
        };
        let mut later = vec![i64::MIN; blocks.len()];
        for number in (1..blocks.len()).rev() {
            later[number - 1] = raise(later[number], &blocks[number]);
        }
        let (mut all, mut earlier) = (Self::default(), i64::MIN);
        all.ends.waiting.push(i64::MAX, 0);
        for (block @ Ends { seeking, waiting }, later) in blocks.iter().zip(later) {
            // Nothing lies behind a summit that tops all on that side, which in a trend is most.
            let seekers =
                seeking.keys.len().min(seeking.keys.partition_point(|&key| key < earlier) + 1);
            let hidden = waiting.keys.partition_point(|&key| key > later).saturating_sub(1);
            all.ends.seeking.extend(seeking, 0..seekers);
            all.latest.resize(all.ends.seeking.keys.len(), all.ends.waiting.keys.len() as u32 - 1);
            all.ends.waiting.extend(waiting, hidden..waiting.keys.len());
            earlier = raise(earlier, block);
        }
        let mut links = Vec::new();
        all.link(usize::MAX, &mut links);
        links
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

#[inline(always)]
fn count_ones(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_ne_bytes(word).count_ones());
    words.chain(rest.iter().map(|byte| byte.count_ones())).sum::<u32>() as usize
}
