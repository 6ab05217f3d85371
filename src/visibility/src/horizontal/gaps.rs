//! The horizontal graph needs only the order of samples, so missing rows are squeezed out.

use fearless_simd::{f64x8, i32x8, mask16x8, mask32x8, prelude::*, u16x8};
use visiplex_runtime::{Result, filled};

/// Where the values of a block came from.
pub(super) struct Gaps {
    /// A bit for each row that has a value.
    present: Vec<u8>,
    /// The row of each value.
    pub rows: Vec<u16>,
}

impl Gaps {
    /// Moves the heights that are not NaN to the front. The length must be a multiple of eight.
    #[inline(always)]
    pub(super) fn close<S: Simd>(simd: S, heights: &mut [f64]) -> Result<Self> {
        let (mut present, mut rows) = (filled(heights.len() / 8, 0)?, filled(heights.len(), 0)?);
        let (mut kept, mut numbers) = (0, u16x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        for (group, present) in present.iter_mut().enumerate() {
            let eight = f64x8::from_slice(simd, &heights[group * 8..][..8]);
            let there = !eight.is_nan();
            *present = there.to_bitmask() as u8;
            eight.compress(there).store_slice(&mut heights[kept..kept + 8]);
            let there = mask16x8::from_bitmask(simd, (*present).into());
            numbers.compress(there).store_slice(&mut rows[kept..kept + 8]);
            kept += present.count_ones() as usize;
            numbers += 8;
        }
        rows.truncate(kept);
        Ok(Self { present, rows })
    }

    /// Moves a count for each value, from the front of `counts`, to its row. Missing rows get 0.
    #[inline(always)]
    pub(super) fn reopen<S: Simd>(&self, simd: S, counts: &mut [i32]) {
        let (whole, mut left) = (counts.len() / 8, self.rows.len());
        // From the back, so that no count is overwritten before it has moved.
        for row in (whole * 8..counts.len()).rev() {
            let there = self.present[whole] >> (row % 8) & 1 == 1;
            left -= usize::from(there);
            counts[row] = if there { counts[left] } else { 0 };
        }
        for (group, &present) in self.present[..whole].iter().enumerate().rev() {
            left -= present.count_ones() as usize;
            let packed = i32x8::from_slice(simd, &counts[left..left + 8]);
            let there = mask32x8::from_bitmask(simd, present.into());
            packed.expand(there).store_slice(&mut counts[group * 8..][..8]);
        }
    }
}
