//! The local maxima of a series: what each sees, its run, and which higher one could swallow it.

use visiplex_runtime::{Result, Run, collected, filled, reserve};

use super::{RangeTree, Side};
use crate::sight::Sight;
use crate::timeline::Timeline;
use crate::{Span, zeros};

/// The first sample of each flat top or single sample that is higher than both its neighbours.
pub fn inner_peaks(heights: &[f64]) -> Result<Vec<u32>> {
    find(heights, false)
}

/// With `ends`, one neighbour is enough at either end.
fn find(heights: &[f64], ends: bool) -> Result<Vec<u32>> {
    let mut found = zeros(heights.len() / 2 + 1)?;
    let (mut count, mut top, mut climbing) = (0, 0, ends);
    // Written without branches, which noise would mispredict half the time.
    for (at, pair) in (1..).zip(heights.windows(2)) {
        let (rises, falls) = (pair[1] > pair[0], pair[1] < pair[0]);
        found[count] = top;
        count += usize::from(climbing & falls);
        top = std::hint::select_unpredictable(rises, at, top);
        climbing = rises | (climbing & !falls);
    }
    found[count] = top;
    found.truncate(count + usize::from(ends && climbing));
    Ok(found)
}

/// Peaks are numbered in order of time. No run and no flat top crosses a long gap.
pub(crate) struct Peaks<'a> {
    pub heights: &'a [f64],
    /// The first sample of each.
    pub places: Vec<u32>,
    /// For each 64 samples: the peaks before them, and a bit for each that is the place of one.
    counts: Vec<(u32, u64)>,
    pub timeline: &'a Timeline,
    pub tree: RangeTree<'a>,
    sight: Sight<'a>,
}

impl<'a> Peaks<'a> {
    /// The heights are not all the same.
    pub fn new(heights: &'a [f64], timeline: &'a Timeline, sight: Sight<'a>) -> Result<Self> {
        let mut places = Vec::new();
        for stretch in timeline.stretches() {
            let found = find(&heights[stretch.clone()], true)?;
            reserve(&mut places, found.len())?;
            places.extend(found.iter().map(|place| place + stretch.start as u32));
        }
        let mut counts = filled(heights.len() / 64 + 1, (0, 0u64))?;
        places.iter().for_each(|&place| counts[place as usize / 64].1 |= 1 << (place % 64));
        for word in 1..counts.len() {
            counts[word].0 = counts[word - 1].0 + counts[word - 1].1.count_ones();
        }
        Ok(Self { heights, places, counts, timeline, tree: RangeTree::new(heights)?, sight })
    }

    pub fn place(&self, peak: usize) -> usize {
        self.places[peak] as usize
    }

    /// The number of the first peak at or after a sample.
    pub fn first_from(&self, at: usize) -> usize {
        let (before, bits) = self.counts[at / 64];
        (before + (bits & ((1 << (at % 64)) - 1)).count_ones()) as usize
    }

    /// The samples that are level with one and next to it.
    pub fn flat(&self, at: usize) -> Span {
        let is_level = |other: usize| self.heights.get(other) == Some(&self.heights[at]);
        if !is_level(at.wrapping_sub(1)) && !is_level(at + 1) {
            return at..at + 1;
        }
        self.stretch(at, |height| height == self.heights[at])
    }

    /// What the peak at a sample sees. A flat top looks outward from its two ends.
    pub fn view(&self, at: usize, run: Run) -> Result<Vec<usize>> {
        self.sight.seen_from(at..self.flat(at).end, run)
    }

    /// The run of the peak at a sample. A peak that mostly looks up, in a trough, has none.
    pub fn run(&self, at: usize, view: &[usize]) -> Result<Option<Span>> {
        let (top, mut seen) =
            (self.heights[at], collected(view.iter().map(|&other| self.heights[other]))?);
        let (lower, &mut above, _) = seen.select_nth_unstable_by(view.len() / 2, f64::total_cmp);
        let below = lower.iter().copied().reduce(f64::max).filter(|_| view.len().is_multiple_of(2));
        let median = above.midpoint(below.unwrap_or(above));
        // 0.3 must lie on the level between 0.1 and 0.5, even in too few samples to show a lattice.
        let level = top.midpoint(median) + 4.0 * f64::EPSILON * top.abs().max(median.abs());
        Ok((top > level).then(|| self.stretch(at, |height| level < height && height <= top)))
    }

    /// The nearest peak on one side that is at least as high, if its run could get this far.
    pub fn overtopping(&self, peak: usize, side: Side) -> Option<usize> {
        let flat = self.flat(self.place(peak));
        let from = match side {
            Side::Before => flat.start,
            Side::After => flat.end - 1,
        };
        self.first_as_high(from, side, self.heights[from])
    }

    /// The nearest peak on one side of `cut` whose run could hold both that sample and the one
    /// before it.
    pub fn first_to_cross(&self, cut: usize, side: Side) -> Option<usize> {
        if cut == 0 || cut >= self.timeline.unbroken(cut - 1).end {
            return None;
        }
        let (before, after) = (self.heights[cut - 1], self.heights[cut]);
        let from = match side {
            Side::Before => cut,
            Side::After => cut - 1,
        };
        let top = before.max(after);
        (before.min(after) > self.least_level(top)).then(|| self.first_as_high(from, side, top))?
    }

    /// Whether a peak's run could reach a sample, judged without its view.
    pub fn may_reach(&self, peak: usize, target: usize) -> bool {
        let (at, top) = (self.place(peak), self.heights[self.place(peak)]);
        let valley = self.tree.lowest_in(at.min(target)..at.max(target) + 1);
        // The level is under the valley only if the peak sees something twice as far down. Beyond
        // a higher sample, it sees nothing lower than itself.
        let deep = 2.0 * valley - top;
        [Side::Before, Side::After].into_iter().any(|side| {
            let stop = self.tree.first_outside(at, side, |height| deep < height && height <= top);
            stop.is_some_and(|stop| self.heights[stop] <= top)
        })
    }

    /// Whether another peak is at least as high, with the series above `calm` all the way to it.
    pub fn may_echo(&self, at: usize, other: usize, calm: f64) -> bool {
        self.heights[other] >= self.heights[at]
            && self.stretch(at, |height| height > calm).contains(&other)
    }

    /// No peak of this height has a lower level, so no run of one crosses a deeper valley.
    fn least_level(&self, top: f64) -> f64 {
        top.midpoint(self.tree.lowest())
    }

    /// The first peak past a sample that reaches `top`, unless a gap or a deep valley comes first.
    fn first_as_high(&self, from: usize, side: Side, top: f64) -> Option<usize> {
        let (floor, unbroken) = (self.least_level(top), self.timeline.unbroken(from));
        let slope = self.tree.first_outside(from, side, |height| floor < height && height < top)?;
        let peak = match side {
            Side::Before => self.first_from(slope + 1).checked_sub(1)?,
            Side::After => self.first_from(slope),
        };
        let place = *self.places.get(peak)? as usize;
        (self.heights[slope] >= top && unbroken.contains(&place)).then_some(peak)
    }

    fn stretch(&self, at: usize, within: impl Fn(f64) -> bool + Copy) -> Span {
        let (span, unbroken) = (self.tree.stretch(at, within), self.timeline.unbroken(at));
        span.start.max(unbroken.start)..span.end.min(unbroken.end)
    }
}
