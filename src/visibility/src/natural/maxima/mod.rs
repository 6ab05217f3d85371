//! Counts the long edges of a series that has few running maxima, as noise, steps and spikes have.
//!
//! **Idea.** The higher end of an edge is above all samples between the two. So a sample finds its
//! long edges upwards among the running maxima on either side of it, and each is counted at both
//! ends. Those maxima wait on a monotonic stack, and a *packet* of sixteen rows tests them together.
//! Under a trend, "higher" is measured from a tilted baseline.
//!
//! **Invariant.** The horizon of each maximum on the stack accounts for all that were pushed after
//! it. With the viewer's own horizon from `near`, that covers every blocker that can matter.
//!
//! **Descent.** Lan et al. (2015), "Fast transformation from time series to visibility graphs", test
//! the same pairs, from the side of the maximum and one at a time.
//!
//! **Parts.** `borders` gives each block its first stacks, `keys` marks the rows to push, and `pass`
//! takes each `packet` past the `stack`.
//!
//! **Example.** Row 7 of `9 1 2 6 1 3 2 1` looks back:
//!
//! ```text
//! stack      0   3   5   6
//! height     9   6   3   2
//! horizon   -1 -4/3 -1  -∞      as slopes in forward time
//! slope   -8/7 -5/4 -1  -1      to row 7
//! seen      no  yes  no  yes
//! ```

mod baseline;
mod borders;
mod keys;
mod packet;
mod pass;
mod stack;

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Error, Result};

use super::block::Scratch;
use super::{EARLY, LATE, NEAR, Task};
use baseline::Baseline;
pub(super) use borders::Borders;
use keys::Keys;
use pass::Block;
use stack::Stack;

/// The buffers of a thread.
#[derive(Default)]
pub(super) struct Room {
    keys: keys::Room,
    stack: Stack,
}

impl Task<'_> {
    /// Writes the degree of every row, or gives up if that would be slow.
    pub(super) fn count_by_maxima(&self, borders: &Borders, out: &mut [i32]) -> Result<()> {
        let blocks = out.chunks_mut(borders.size).zip(&borders.stacks).enumerate();
        let outside = self.run.map(blocks, |(number, (out, stacks))| {
            let rows = number * borders.size..number * borders.size + out.len();
            // Once one block has given up, the others need not start.
            self.spend(0)?;
            let counted = Scratch::lend(rows.len(), |scratch| {
                dispatch!(self.run.level, simd => {
                    self.count_block(simd, scratch, borders.baseline, rows, stacks, out)
                })
            });
            counted.inspect_err(|_| self.give_up())
        })?;
        for (rows, counts) in borders.stacks.iter().flatten().zip(outside.iter().flatten()) {
            rows.iter().zip(counts).for_each(|(&row, count)| out[row as usize] += count);
        }
        Ok(())
    }

    /// Writes the degrees of some rows. Returns what their edges add to each row of the two stacks.
    #[inline(always)]
    fn count_block<S: Simd>(
        &self,
        simd: S,
        scratch: &mut Scratch,
        baseline: Baseline,
        rows: Range<usize>,
        stacks: &[Vec<u32>; 2],
        out: &mut [i32],
    ) -> Result<[Vec<i32>; 2]> {
        scratch.look_near(simd, self, &rows, 0)?;
        let samples = &mut scratch.samples;
        let Room { keys, stack } = &mut **scratch.maxima.get_or_insert_default();
        let keys = Keys::new(simd, baseline, samples, keys)?;
        // In a smooth series nearly every row is a running maximum.
        if 4 * keys.marked() > 3 * rows.len() {
            return Err(Error::Stopped);
        }
        let block = Block { task: self, baseline, rows: &rows, keys };
        let ahead = block.pass::<_, EARLY>(simd, samples, stack, &stacks[EARLY])?;
        let behind = block.pass::<_, LATE>(simd, samples, stack, &stacks[LATE])?;
        out.copy_from_slice(&samples.degrees[NEAR..][..out.len()]);
        Ok([ahead, behind])
    }
}
