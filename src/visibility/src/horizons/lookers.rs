//! Lists of samples that look one way, and the means to shorten them.

use std::ops::Range;

use fearless_simd::{f64x4, f64x8, mask64x8, prelude::*, u32x8};
use visiplex_runtime::{Result, mask_bits, resize, set_bits};

use super::roof::{Corner, Roof};
use crate::terrain::{LEAF, lanes, load};

/// Lookers that are filtered together, one to a bit.
pub(super) const GROUP: usize = 2 * LEAF;

/// Samples in order of time. The float columns go on for at least a group past the last one.
#[derive(Clone, Copy)]
pub(super) struct Lookers<'a> {
    /// Where each stands on the stage.
    pub places: &'a [u32],
    pub times: &'a [f64],
    pub eyes: &'a [f64],
    /// The slope of the ray that grazes the steepest blocker so far.
    pub horizons: &'a [f64],
}

impl<'a> Lookers<'a> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        Self {
            times: &self.times[range.start..],
            eyes: &self.eyes[range.start..],
            horizons: &self.horizons[range.start..],
            places: &self.places[range],
        }
    }

    /// Times, eyes and horizons, all of one length.
    #[inline(always)]
    pub(super) fn columns(&self, len: usize) -> [&'a [f64]; 3] {
        [&self.times[..len], &self.eyes[..len], &self.horizons[..len]]
    }

    /// A line above all the eyes.
    #[inline(always)]
    pub(super) fn roof<S: Simd>(&self, simd: S) -> Roof {
        self.bound(simd, 1.0)
    }

    /// The ends of a line below all the eyes.
    #[inline(always)]
    pub(super) fn floor<S: Simd>(&self, simd: S) -> [Corner; 2] {
        self.bound(simd, -1.0).0.map(|end| Corner { height: -end.height, ..end })
    }

    #[inline(always)]
    fn bound<S: Simd>(&self, simd: S, sign: f64) -> Roof {
        let ([times, eyes, _], len) = (self.columns(self.len().max(LEAF)), self.len());
        let listed = lanes(simd).simd_lt(len as f64);
        let (span, missing) =
            ([times[0], times[len.max(1) - 1]], f64x8::splat(simd, f64::NEG_INFINITY));
        Roof::over(
            simd,
            span,
            len.div_ceil(LEAF),
            #[inline(always)]
            |leaf: usize| {
                let first = (leaf * LEAF).min(times.len() - LEAF);
                let (times, heights) = (load(simd, times, first), load(simd, eyes, first) * sign);
                if len >= LEAF {
                    [times, heights]
                } else {
                    [
                        listed.select(times, f64x8::splat(simd, span[0])),
                        listed.select(heights, missing),
                    ]
                }
            },
        )
    }

    /// A bit for each of the group from `first` whose ray passes under a corner.
    #[inline(always)]
    pub(super) fn under<S: Simd>(&self, simd: S, first: usize, corners: &[Corner]) -> u16 {
        let group = first..first + GROUP;
        let (times, eyes, horizons) =
            (&self.times[group.clone()], &self.eyes[group.clone()], &self.horizons[group]);
        let mut bits = 0;
        for start in [0, LEAF] {
            let mut any = mask64x8::splat(simd, false);
            for corner in corners {
                let (run, rise) = (
                    corner.time - load(simd, times, start),
                    corner.height - load(simd, eyes, start),
                );
                any |= rise.simd_gt(load(simd, horizons, start) * run);
            }
            bits |= u16::from(mask_bits(simd, any)) << start;
        }
        bits
    }
}

/// Columns of floats in one buffer. Each starts on a cache line.
pub(super) struct Columns<const COUNT: usize> {
    buffer: Vec<f64>,
    start: usize,
    stride: usize,
}

impl<const COUNT: usize> Default for Columns<COUNT> {
    fn default() -> Self {
        Self { buffer: Vec::new(), start: 0, stride: 0 }
    }
}

impl<const COUNT: usize> Columns<COUNT> {
    /// Columns of at least `len` and two groups more, holding anything.
    #[inline(always)]
    pub(super) fn reset(&mut self, len: usize) -> Result<[&mut [f64]; COUNT]> {
        self.stride = (len + 2 * GROUP).next_multiple_of(LEAF);
        if self.buffer.len() < COUNT * self.stride + LEAF {
            resize(&mut self.buffer, COUNT * self.stride + LEAF, 0.0)?;
            self.start = self.buffer.as_ptr().align_offset(LEAF * size_of::<f64>()) % LEAF;
        }
        Ok(self.all_mut())
    }

    #[inline(always)]
    pub(super) fn all_mut(&mut self) -> [&mut [f64]; COUNT] {
        let mut columns = self.buffer[self.start..].chunks_exact_mut(self.stride);
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn get(&self, column: usize) -> &[f64] {
        &self.buffer[self.start + column * self.stride..][..self.stride]
    }
}

/// Turns bits into a list of numbers, with no branch to mispredict.
#[derive(Default)]
pub(super) struct Picks {
    /// One word for each group.
    pub marks: Vec<u16>,
    /// How many are picked before each group, and in all.
    pub before: Vec<u32>,
    numbers: Vec<u32>,
}

impl Picks {
    /// Marks `len` items, a group at a time. `mark` gets the number of its first.
    #[inline(always)]
    pub(super) fn mark(&mut self, len: usize, mark: impl Fn(usize) -> u16) {
        self.marks.resize(len.div_ceil(GROUP), 0);
        for (group, marks) in self.marks.iter_mut().enumerate() {
            *marks = mark(group * GROUP);
        }
        if let Some(last) = self.marks.last_mut() {
            *last &= u16::MAX >> (len.wrapping_neg() % GROUP);
        }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.marks.iter().map(|marks| marks.count_ones() as usize).sum()
    }

    /// The marked items. `renumber` moves the first of each group.
    #[inline(always)]
    pub(super) fn list<S: Simd>(&mut self, simd: S, renumber: impl Fn(usize) -> usize) {
        let room = self.marks.len() * GROUP + GROUP;
        if self.numbers.len() < room {
            self.numbers.resize(room, 0);
        }
        self.before.resize(self.marks.len() + 1, 0);
        let (numbers, mut found) = (&mut self.numbers[..], 0u32);
        for (group, (marks, after)) in self.marks.iter().zip(&mut self.before[1..]).enumerate() {
            let first = u32x8::splat(simd, renumber(group * GROUP) as u32);
            let [low, high] = marks.to_le_bytes();
            let room = &mut numbers[found as usize..found as usize + GROUP];
            (set_bits(simd, low) + first).store_slice(&mut room[..LEAF]);
            (set_bits(simd, high) + first + LEAF as u32)
                .store_slice(&mut room[low.count_ones() as usize..][..LEAF]);
            found += marks.count_ones();
            *after = found;
        }
    }

    /// The items of the last list.
    #[inline(always)]
    pub(super) fn numbers(&self) -> &[u32] {
        &self.numbers[..self.before[self.marks.len()] as usize]
    }

    /// The numbers of the lookers whose ray passes under a corner.
    #[inline(always)]
    pub(super) fn under<S: Simd>(&mut self, simd: S, from: Lookers, corners: &[Corner]) -> &[u32] {
        self.mark(
            from.len(),
            #[inline(always)]
            |first| from.under(simd, first, corners),
        );
        self.list(simd, |first| first);
        self.numbers()
    }
}

/// Holds a copy of some lookers.
#[derive(Default)]
pub(super) struct Shortlist {
    pub picks: Picks,
    columns: Columns<3>,
}

impl Shortlist {
    /// Copies the lookers that are marked.
    #[inline(always)]
    pub(super) fn gather<S: Simd, const SAME: bool>(
        &mut self,
        simd: S,
        from: Lookers,
        renumber: impl Fn(usize) -> usize,
    ) -> Result<()> {
        self.picks.list(simd, renumber);
        let len = self.picks.numbers().len();
        let [times, eyes, horizons] =
            self.columns.reset(len)?.map(|column| column.as_chunks_mut::<4>().0);
        let picks = &mut self.picks.numbers[..len.next_multiple_of(4)];
        picks[len..].fill(0);
        let columns = from.columns(from.len());
        for (((picks, times), eyes), horizons) in
            picks.as_chunks_mut::<4>().0.iter_mut().zip(times).zip(eyes).zip(horizons)
        {
            let numbers = picks.map(|pick| pick as usize);
            for (column, to) in columns.into_iter().zip([times, eyes, horizons]) {
                // Adding zero makes the compiler store one vector, and not four floats.
                *to = *(f64x4::load_array(simd, numbers.map(|number| column[number])) + 0.0);
            }
            if !SAME {
                *picks = numbers.map(|number| from.places[number]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn lookers(&self) -> Lookers<'_> {
        let Self { picks, columns } = self;
        Lookers {
            places: picks.numbers(),
            times: columns.get(0),
            eyes: columns.get(1),
            horizons: columns.get(2),
        }
    }

    /// The lookers whose ray passes under a corner.
    #[inline(always)]
    pub(super) fn under<S: Simd>(
        &mut self,
        simd: S,
        from: Lookers,
        corners: &[Corner],
    ) -> Result<Lookers<'_>> {
        self.picks.mark(
            from.len(),
            #[inline(always)]
            |first| from.under(simd, first, corners),
        );
        self.gather::<S, false>(simd, from, |first| first)?;
        Ok(self.lookers())
    }
}
