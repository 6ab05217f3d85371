//! Turns bits into a list of indices, with no branch to mispredict.

use fearless_simd::{prelude::*, u32x8};
use visiplex_runtime::{Result, resize, set_bits};

use crate::prepared::LEAF;

/// Items that are marked together, one to a bit.
pub(super) const GROUP: usize = 2 * LEAF;

#[derive(Default)]
pub(super) struct Selection {
    /// One word for each group.
    pub marks: Vec<u16>,
    /// How many items are listed before each group, and in all.
    pub before: Vec<u32>,
    /// The list, and room for a group after it.
    pub indices: Vec<u32>,
}

impl Selection {
    /// Marks some of `len` items. `mark` gets the index of the first of each group.
    #[inline(always)]
    pub(super) fn mark(&mut self, len: usize, mut mark: impl FnMut(usize) -> u16) -> Result<()> {
        resize(&mut self.marks, len.div_ceil(GROUP), 0)?;
        for (group, marks) in self.marks.iter_mut().enumerate() {
            *marks = mark(group * GROUP);
        }
        if let Some(last) = self.marks.last_mut() {
            *last &= u16::MAX >> (len.wrapping_neg() % GROUP);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.marks.iter().map(|marks| marks.count_ones() as usize).sum()
    }

    /// Lists the marked items. `index` says what to list for the first of each group.
    #[inline(always)]
    pub(super) fn list<S: Simd>(
        &mut self,
        simd: S,
        index: impl Fn(usize) -> usize,
    ) -> Result<&[u32]> {
        let room = self.indices.len().max(self.marks.len() * GROUP + GROUP);
        resize(&mut self.indices, room, 0)?;
        resize(&mut self.before, self.marks.len() + 1, 0)?;
        let (indices, mut found) = (&mut self.indices[..], 0u32);
        for (group, (marks, after)) in self.marks.iter().zip(&mut self.before[1..]).enumerate() {
            let first = u32x8::splat(simd, index(group * GROUP) as u32);
            let [low, high] = marks.to_le_bytes();
            let room = &mut indices[found as usize..found as usize + GROUP];
            (set_bits(simd, low) + first).store_slice(&mut room[..LEAF]);
            (set_bits(simd, high) + first + LEAF as u32)
                .store_slice(&mut room[low.count_ones() as usize..][..LEAF]);
            found += marks.count_ones();
            *after = found;
        }
        Ok(self.listed())
    }

    /// What was last listed.
    #[inline(always)]
    pub(super) fn listed(&self) -> &[u32] {
        &self.indices[..self.before[self.marks.len()] as usize]
    }
}

/// Whether a leaf of rising indices has no gap.
#[inline(always)]
pub(super) fn is_consecutive(indices: &[u32; LEAF]) -> bool {
    indices[0] + (LEAF as u32 - 1) == indices[LEAF - 1]
}
