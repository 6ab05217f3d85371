//! What can be said of one peak: what it sees, its run, and who overtops it.

use std::cmp::Ordering;

use visiplex_runtime::Result;

use crate::relief::Relief;
use crate::{Height, Side, Span, peaks};

/// Lists the samples that each of a few samples sees on one side.
pub type Sight<'a> = &'a (dyn Fn(&[usize], Side) -> Result<Vec<Vec<usize>>> + Sync);

/// A series with its peaks, which are numbered in order of time.
pub(crate) struct Terrain<'a, H> {
    pub heights: &'a [H],
    pub peaks: Vec<u32>,
    relief: Relief<'a, H>,
    blur: H,
    sight: Sight<'a>,
}

impl<'a, H: Height> Terrain<'a, H> {
    pub fn new(heights: &'a [H], sight: Sight<'a>) -> Result<Self> {
        let (relief, blur) = (Relief::new(heights)?, H::blur(heights));
        Ok(Self { heights, peaks: peaks(heights, true)?, relief, blur, sight })
    }

    /// The first sample of a peak.
    pub fn place(&self, peak: usize) -> usize {
        self.peaks[peak] as usize
    }

    /// The number of the first peak at or after a sample.
    pub fn peak_from(&self, at: usize) -> usize {
        self.peaks.partition_point(|&place| (place as usize) < at)
    }

    /// What the peaks at a few samples see. A flat top looks outward from its two ends.
    pub fn views(&self, places: &[usize]) -> Result<Vec<Vec<usize>>> {
        let ends: Vec<_> = places.iter().map(|&at| self.end_of_flat(at)).collect();
        let mut views = (self.sight)(places, Side::Before)?;
        views
            .iter_mut()
            .zip((self.sight)(&ends, Side::After)?)
            .for_each(|(view, more)| view.extend(more));
        Ok(views)
    }

    /// The run of the peak at a sample. A peak that mostly looks up, in a trough, has none.
    pub fn run(&self, at: usize, view: Vec<usize>) -> Option<Span> {
        let top = self.heights[at];
        let seen = view.into_iter().map(|other| self.heights[other]);
        let (below, above) = middle_pair(seen.collect());
        let level = top.middle(below.middle(above)).past_rounding([top, below, above], self.blur);
        (top > level).then(|| self.relief.stretch(at, |height| level < height && height <= top))
    }

    /// The nearest peak on one side that is at least as high, if its run could get this far.
    pub fn overtopping(&self, peak: usize, side: Side) -> Option<usize> {
        let at = self.place(peak);
        let top = self.heights[at];
        // No peak this high has a level below this floor, so no run crosses a valley that deep.
        let floor = top.middle(self.relief.lowest());
        let from = match side {
            Side::Before => at,
            Side::After => self.end_of_flat(at),
        };
        let slope =
            self.relief.first_outside(from, side, |height| floor < height && height < top)?;
        (self.heights[slope] >= top).then(|| match side {
            Side::Before => self.peak_from(slope + 1) - 1,
            Side::After => self.peak_from(slope),
        })
    }

    /// Whether one peak may be an echo of another. It is not once the series has died down to its
    /// lowest between them: two spikes on zeros see the same zeros, yet have nothing in common.
    pub fn may_echo(&self, at: usize, other: usize) -> bool {
        let lowest = self.relief.lowest();
        self.heights[other] >= self.heights[at]
            && self.relief.stretch(at, |height| height > lowest).contains(&other)
    }

    /// The last earlier sample that is at least as high.
    pub fn highest_since(&self, at: usize) -> Option<usize> {
        self.relief.first_outside(at, Side::Before, |height| height < self.heights[at])
    }

    fn end_of_flat(&self, at: usize) -> usize {
        self.relief.stretch(at, |height| height == self.heights[at]).end - 1
    }
}

/// The two values whose middle is the median. With an odd count they are the same.
fn middle_pair<H: Height>(mut heights: Vec<H>) -> (H, H) {
    let order = |a: &H, b: &H| a.partial_cmp(b).unwrap_or(Ordering::Equal);
    let count = heights.len();
    let (lower, &mut above, _) = heights.select_nth_unstable_by(count / 2, order);
    let below = lower.iter().copied().max_by(order).filter(|_| count.is_multiple_of(2));
    (below.unwrap_or(above), above)
}
