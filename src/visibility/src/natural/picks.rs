//! Turns bits into a list of numbers, with no branch to mispredict.

use fearless_simd::{prelude::*, u32x8};
use visiplex_runtime::set_bits;

use crate::prepared::LEAF;

/// Items that are marked together, one to a bit.
pub(super) const GROUP: usize = 2 * LEAF;

#[derive(Default)]
pub(super) struct Picks {
    /// One word for each group.
    pub marks: Vec<u16>,
    /// How many are picked before each group, and in all.
    pub before: Vec<u32>,
    /// The list, and room for a group after it.
    pub numbers: Vec<u32>,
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
    pub(super) fn listed(&self) -> &[u32] {
        &self.numbers[..self.before[self.marks.len()] as usize]
    }
}
