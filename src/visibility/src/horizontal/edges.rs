//! The edges within one block, and their degrees.

use fearless_simd::{prelude::*, u8x32};

use super::gaps::Gaps;
use super::near::NEAR;
use crate::rule::Direction;

/// A *place* counts the rows of the block that have a value.
#[derive(Default)]
pub(crate) struct BlockEdges {
    /// Bit `d - 1` of a place's byte is set if it sees the one `d` before it.
    pub near: Vec<u8>,
    /// The longer edges, between places. Their later ends never fall.
    pub far: Vec<[u32; 2]>,
    pub(super) gaps: Option<Gaps>,
    /// The first row, and the number of places.
    pub(super) start: usize,
    pub(super) len: usize,
}

impl BlockEdges {
    #[inline(always)]
    pub(crate) fn row(&self, place: usize) -> usize {
        self.start + self.gaps.as_ref().map_or(place, |gaps| gaps.rows[place].into())
    }

    /// Writes the degree of each row of the block.
    #[inline(always)]
    pub(crate) fn count<S: Simd>(&self, simd: S, direction: Direction, out: &mut [i32]) {
        let (past, future) = direction.counts();
        for (group, out) in out[..self.len].chunks_mut(32).enumerate() {
            let near = &self.near[group * 32..][..32 + NEAR];
            let (earlier, mut later) =
                (u8x32::from_slice(simd, &near[..32]), u8x32::splat(simd, 0));
            for apart in 1..=NEAR {
                later |= u8x32::from_slice(simd, &near[apart..][..32]) & (1 << (apart - 1));
            }
            let counts = (earlier & (past * 255) as u8).count_ones()
                + (later & (future * 255) as u8).count_ones();
            match <&mut [i32; 32]>::try_from(&mut *out) {
                Ok(out) => *out = counts.map(i32::from),
                Err(_) => out.iter_mut().zip(*counts).for_each(|(out, count)| *out = count.into()),
            }
        }
        count_links(&self.far, direction, out);
        if let Some(gaps) = &self.gaps {
            gaps.reopen(simd, out);
        }
    }
}

/// Adds some edges to the degrees of their ends.
#[inline(always)]
pub(crate) fn count_links(links: &[[u32; 2]], direction: Direction, out: &mut [i32]) {
    let (past, future) = direction.counts();
    let mut count = |&[earlier, later]: &[u32; 2]| {
        out[earlier as usize] += future;
        out[later as usize] += past;
    };
    // Neighbouring links often share an end, and would wait for each other.
    let (first, second) = links.split_at(links.len() / 2);
    for (a, b) in first.iter().zip(second) {
        count(a);
        count(b);
    }
    second[first.len()..].iter().for_each(count);
}
