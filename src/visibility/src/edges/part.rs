//! The edges from one block of rows.

use std::ops::Range;

use fearless_simd::{dispatch, i32x8, prelude::*};
use visiplex_runtime::{Run, ones};

use crate::degrees::{count_block, count_tile};
use crate::horizontal::Block;
use crate::natural::{Fan, NEAR};
use crate::prepared::LEAF;
use crate::rule::Direction;
use crate::sweep::Tile;

/// The edges whose earlier end lies in one block of rows, in the form that a kernel gave them.
#[derive(Default)]
pub(super) struct Part {
    /// From rays. Packets rise.
    pub tiles: Vec<Tile>,
    /// From the skyline: the edges within the block, and those that leave it.
    pub block: Option<Block>,
    pub leaving: Vec<[u32; 2]>,
    /// From horizons: the short edges of each row, and the long ones.
    pub near: Vec<u16>,
    pub fans: Vec<Fan>,
}

impl Part {
    pub(super) fn future_degrees(&self, rows: Range<usize>, run: Run) -> Vec<i32> {
        let mut counts = vec![0; rows.len().next_multiple_of(LEAF)];
        dispatch!(run.level, simd => {
            if let Some(block) = &self.block {
                count_block(simd, block, Direction::Future, &mut counts[..rows.len()]);
            }
            for (count, word) in counts.iter_mut().zip(&self.near) {
                *count = word.count_ones() as i32;
            }
            for fan in &self.fans {
                counts[fan.earlier as usize - rows.start] += fan.bits.count_ones() as i32;
            }
            let leaves = counts.as_chunks_mut::<LEAF>().0;
            for tile in &self.tiles {
                let leaf = &mut leaves[tile.leaf as usize - rows.start / LEAF];
                *leaf = *(count_tile(simd, tile.bits).1 + i32x8::load_array(simd, *leaf));
            }
        });
        self.leaving.iter().for_each(|link| counts[link[0] as usize - rows.start] += 1);
        counts.truncate(rows.len());
        counts
    }

    /// Calls `visit(earlier, later)` for each edge. For any one `earlier`, `later` rises.
    #[inline(always)]
    pub(super) fn for_each(
        &self,
        first: usize,
        laters: &[u32],
        mut visit: impl FnMut(usize, usize),
    ) {
        for tile in &self.tiles {
            for (earlier, later) in tile.edges() {
                visit(earlier, later);
            }
        }
        // Four rows to a loop, as the end of each loop is mispredicted.
        for (group, words) in self.near.chunks(4).enumerate() {
            for bit in
                ones(words.iter().rev().fold(0, |bits, &word| bits << NEAR | u64::from(word)))
            {
                let earlier = first + 4 * group + bit / NEAR;
                visit(earlier, earlier + 1 + bit % NEAR);
            }
        }
        for fan in &self.fans {
            for later in fan.ends(laters) {
                visit(fan.earlier as usize, later);
            }
        }
        let Some(block) = &self.block else { return };
        for (word, &near) in block.near.as_chunks().0.iter().enumerate() {
            for bit in ones(u64::from_le_bytes(near)) {
                let later = word * 8 + bit / 8;
                visit(block.row(later - 1 - bit % 8), block.row(later));
            }
        }
        for &[earlier, later] in &block.far {
            visit(block.row(earlier as usize), block.row(later as usize));
        }
        for &[earlier, later] in &self.leaving {
            visit(earlier as usize, later as usize);
        }
    }
}
