//! The samples of one task, and what each has seen so far.

use fearless_simd::{i64x8, prelude::*, u8x64};
use visiplex_runtime::{Result, mask_bits, resize, vectorized};

use super::columns::Columns;
use super::fans::Fans;
use super::lookers::{Lookers, Shortlist};
use super::pairs::{Meetings, Word};
use super::picks::{GROUP, Picks};
use super::{EARLY, LATE, Watch};
use crate::prepared::LEAF;

pub(super) const TIMES: usize = 0;
const EYES: usize = 1;
pub(super) const TOPS: usize = 2;
/// The first of two columns, one for each side.
const HORIZONS: usize = 3;

#[derive(Default)]
pub(super) struct Stage {
    pub columns: Columns<5>,
    /// 0, 1, 2 and so on.
    places: Vec<u32>,
    pub counts: Vec<i32>,
    /// What an edge adds to the count of each side.
    pub worth: [i32; 2],
    /// How many places away each one has seen, on each side, in the meetings so far.
    reach: Vec<[u32; 2]>,
    /// The edges between places, if they are wanted.
    pub fans: Fans,
    words: [Vec<Word>; 2],
    seeing: Picks,
    pub spare: Vec<Shortlist>,
}

impl Stage {
    /// Makes room for `len` samples that have seen nothing. Returns their columns.
    #[inline(always)]
    pub(super) fn reset(&mut self, len: usize) -> Result<[&mut [f64]; 5]> {
        self.places.extend(self.places.len() as u32..len as u32);
        self.counts.clear();
        self.reach.clear();
        resize(&mut self.counts, len, 0)?;
        resize(&mut self.reach, len, [0; 2])?;
        self.fans = Fans::default();
        self.columns.reset(len)
    }

    #[inline(always)]
    pub(super) fn lookers(&self, side: usize) -> Lookers<'_> {
        let [times, eyes, horizons] =
            [TIMES, EYES, HORIZONS + side].map(|column| self.columns.get(column));
        Lookers { places: &self.places[..self.counts.len()], times, eyes, horizons }
    }

    /// Finds the edges of the meetings that are not large.
    pub(super) fn test<S: Simd>(
        &mut self,
        simd: S,
        meetings: Meetings,
        watch: Watch,
    ) -> Result<()> {
        let (mut words, mut seeing) =
            (std::mem::take(&mut self.words), std::mem::take(&mut self.seeing));
        for (words, list) in words.iter_mut().zip(meetings.lists) {
            words.clear();
            words.resize(list.len() + GROUP, [0; 8]);
        }
        meetings.test(simd, &mut words);
        self.settle::<S, LATE>(simd, meetings, &words[LATE], &mut seeing);
        self.settle::<S, EARLY>(simd, meetings, &words[EARLY], &mut seeing);
        if let Some(admit) = watch.admit {
            admit(self.fans.note(meetings, &words[EARLY], seeing.listed())?)?;
        }
        (self.words, self.seeing) = (words, seeing);
        Ok(())
    }

    #[inline(never)]
    fn settle<S: Simd, const SIDE: usize>(
        &mut self,
        simd: S,
        meetings: Meetings,
        words: &[Word],
        seeing: &mut Picks,
    ) {
        let (own, others) = (meetings.lists[SIDE].places, meetings.lists[1 - SIDE].places);
        let sight = |&number: &u32| {
            let (place, bits) = (own[number as usize], u64::from_le_bytes(words[number as usize]));
            let last =
                if SIDE == EARLY { 63 - bits.leading_zeros() } else { bits.trailing_zeros() };
            (place, bits.count_ones(), others[meetings.start(place, 1 - SIDE) + last as usize])
        };
        vectorized!(simd, {
            seeing.mark(
                own.len(),
                #[inline(always)]
                |first| any_set(simd, &words[first..first + GROUP]),
            );
            seeing.list(simd, |first| first);
            self.credit::<SIDE>(seeing.listed().iter().map(sight));
        });
    }

    /// Notes that every early place sees every late one.
    #[inline(always)]
    pub(super) fn link_all(&mut self, early: &[u32], late: &[u32]) {
        if let (Some(&first), Some(&last)) = (early.first(), late.last()) {
            self.credit::<EARLY>(early.iter().map(|&place| (place, late.len() as u32, last)));
            self.credit::<LATE>(late.iter().map(|&place| (place, early.len() as u32, first)));
        }
    }

    /// Takes a place, how many more it sees, and the farthest of them. The farthest of all that
    /// it sees is its steepest blocker, in whatever order they come.
    #[inline(always)]
    fn credit<const SIDE: usize>(&mut self, sights: impl Iterator<Item = (u32, u32, u32)>) {
        let (worth, counts) = (self.worth[SIDE], &mut self.counts[..]);
        let [times, eyes, tops, ahead, behind] =
            self.columns.all_mut().map(|column| &mut column[..counts.len()]);
        let (horizons, reach) =
            (if SIDE == EARLY { ahead } else { behind }, &mut self.reach[..counts.len()]);
        for (place, count, farthest) in sights {
            let apart = if SIDE == EARLY { farthest - place } else { place - farthest };
            let place = place as usize;
            counts[place] += worth * count as i32;
            reach[place][SIDE] = apart.max(reach[place][SIDE]);
            let apart = reach[place][SIDE] as usize;
            let blocker = if SIDE == EARLY { place + apart } else { place - apart };
            horizons[place] = (tops[blocker] - eyes[place]) / (times[blocker] - times[place]);
        }
    }
}

/// A bit for each of a group of words that is not zero.
#[inline(always)]
fn any_set<S: Simd>(simd: S, words: &[Word]) -> u16 {
    let mut zeros = 0;
    for (half, &bytes) in words.as_flattened().as_chunks().0.iter().enumerate() {
        let words: i64x8<S> = u8x64::load_array(simd, bytes).bitcast();
        zeros |= u16::from(mask_bits(simd, words.simd_eq(0))) << (half * LEAF);
    }
    !zeros
}
