//! The edges whose earlier end lies in one block of rows, in the form that a kernel gave them.

use std::ops::Range;

use fearless_simd::{dispatch, i32x8, prelude::*};
use visiplex_runtime::{Result, Run, filled, ones};

use crate::horizontal::BlockEdges;
use crate::natural::{EdgeMask, NEAR};
use crate::prepared::LEAF;
use crate::rule::Direction;
use crate::sweep::Tile;

#[derive(Default)]
pub(super) struct Outgoing {
    pub rows: Range<usize>,
    /// The number of edges from each row, and in all.
    pub degrees: Vec<i32>,
    pub count: usize,
    /// From `sweep`, with rising packets.
    pub tiles: Vec<Tile>,
    /// From `horizontal`: the edges within the block, and those that leave it.
    pub within: Option<BlockEdges>,
    pub leaving: Vec<[u32; 2]>,
    /// From `natural`: the short edges of each row, and the long ones.
    pub near: Vec<u16>,
    pub masks: Vec<EdgeMask>,
}

impl Outgoing {
    pub(super) fn new(rows: Range<usize>) -> Self {
        Self { rows, ..Self::default() }
    }

    /// Sets `degrees` and `count`.
    pub(super) fn count_edges(&mut self, run: Run) -> Result<()> {
        let (first, len) = (self.rows.start, self.rows.len());
        let mut degrees = filled(len.next_multiple_of(LEAF), 0)?;
        self.count = dispatch!(run.level, simd => {
            if let Some(within) = &self.within {
                within.count(simd, Direction::Future, &mut degrees[..len]);
            }
            for link in &self.leaving {
                degrees[link[0] as usize - first] += 1;
            }
            for (degree, word) in degrees.iter_mut().zip(&self.near) {
                *degree = word.count_ones() as i32;
            }
            for mask in &self.masks {
                degrees[mask.earlier as usize - first] += mask.bits.count_ones() as i32;
            }
            let leaves = degrees.as_chunks_mut::<LEAF>().0;
            for tile in &self.tiles {
                let leaf = &mut leaves[tile.leaf as usize - first / LEAF];
                *leaf = *(tile.count(simd).1 + i32x8::load_array(simd, *leaf));
            }
            degrees.iter().map(|&degree| degree as usize).sum()
        });
        degrees.truncate(len);
        self.degrees = degrees;
        Ok(())
    }

    /// Calls `visit(earlier, later)` for each edge. For any one `earlier`, `later` rises.
    #[inline(always)]
    pub(super) fn for_each(&self, later_rows: &[u32], mut visit: impl FnMut(usize, usize)) {
        for tile in &self.tiles {
            for (earlier, later) in tile.edges() {
                visit(earlier, later);
            }
        }
        // Four rows to a loop, as the end of each loop is mispredicted.
        for (group, words) in self.near.chunks(4).enumerate() {
            let bits = words.iter().rev().fold(0, |bits, &word| bits << NEAR | u64::from(word));
            for bit in ones(bits) {
                let earlier = self.rows.start + 4 * group + bit / NEAR;
                visit(earlier, earlier + 1 + bit % NEAR);
            }
        }
        for mask in &self.masks {
            for later in mask.later_ends(later_rows) {
                visit(mask.earlier as usize, later);
            }
        }
        let Some(within) = &self.within else { return };
        for (word, &near) in within.near.as_chunks().0.iter().enumerate() {
            for bit in ones(u64::from_le_bytes(near)) {
                let later = word * 8 + bit / 8;
                visit(within.row(later - 1 - bit % 8), within.row(later));
            }
        }
        for &[earlier, later] in &within.far {
            visit(within.row(earlier as usize), within.row(later as usize));
        }
        for &[earlier, later] in &self.leaving {
            visit(earlier as usize, later as usize);
        }
    }
}
