//! The plain horizontal graph: short edges by vectors, and long ones by a monotonic stack.
//!
//! **Idea.** Samples that may still be seen wait on a stack. A new one links to each that is not
//! higher than itself and pops it, and then links to the first higher one, unless it met its equal.
//! A stack spends its time on mispredicted branches, so vectors find the edges of up to eight rows.
//! Only samples that top eight neighbours can have a longer one, and only those use the stack.
//! Blocks are solved apart, and the same stack then links what each left open.
//!
//! **Invariant.** Heights on the stack fall strictly from bottom to top, and each sample on it is
//! higher than all that have come since.
//!
//! **Descent.** The graph is that of Luque et al. (2009), "Horizontal visibility graphs: exact
//! results for random time series". The stack is the usual one for all nearest larger values.
//!
//! **Example.** The stack alone, on `5 1 3 2 3 1 6 4`:
//!
//! ```text
//! row        0   1    2     3     4     5      6     7
//! links to       0   1 0    2    3 2    4    5 4 0   6
//! stack      0  0 1  0 2  0 2 3  0 4  0 4 5    6    6 7
//! ```

mod edges;
mod gaps;
mod near;
mod stack;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{dispatch, f64x8, prelude::*};
use visiplex_runtime::{Result, Run, collected, filled, pieces, resize, vectorized};

use crate::series::{EXACT_BELOW, Series, Values};
pub(crate) use edges::{BlockEdges, count_links};
use gaps::Gaps;
use near::Flags;
use stack::{OpenEnds, Stack};

/// Rows that are solved together, within the fastest caches.
pub(crate) const BLOCK: usize = 4096;

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// The buffers of a thread.
#[derive(Default)]
struct Scratch {
    edges: BlockEdges,
    heights: Vec<f64>,
    flags: Flags,
    stack: Stack,
}

/// Finds the edges of a series. `finish` gets each block with its item of `slots`.
/// Returns the edges between blocks, whose later ends never fall.
pub(crate) fn solve<T: Send>(
    series: &Series,
    slots: &mut [T],
    run: Run,
    finish: &(impl Fn(&mut BlockEdges, &mut T) -> Result<()> + Sync),
) -> Result<Vec<[u32; 2]>> {
    let origin = series.origin().unwrap_or(0);
    let (heights, several) =
        (Heights { series, origin, highest: OnceLock::new() }, series.len() > BLOCK);
    let blocks = run.map(pieces(0..series.len(), BLOCK).zip(&mut *slots), |(rows, slot)| {
        SCRATCH.with_borrow_mut(|scratch| {
            if !dispatch!(run.level, simd => scratch.solve(simd, &heights, rows))? {
                return Ok(None);
            }
            let open = if several { scratch.open()? } else { OpenEnds::default() };
            finish(&mut scratch.edges, slot).map(|()| Some(open))
        })
    })?;
    if blocks.iter().any(Option::is_none) {
        return solve(&Values::Doubles(series.ranked(run)?.into()).into(), slots, run, finish);
    }
    if several {
        Stack::link_between(&collected(blocks.into_iter().flatten())?)
    } else {
        Ok(Vec::new())
    }
}

impl Scratch {
    /// False if integers are too far apart for floats to keep their order.
    #[inline(always)]
    fn solve<S: Simd>(&mut self, simd: S, all: &Heights, rows: Range<usize>) -> Result<bool> {
        let (Self { edges, heights: buffer, flags, stack }, series) = (self, all.series);
        let limit = if let Values::Longs(_) = series.values { EXACT_BELOW } else { f64::INFINITY };
        (edges.start, edges.gaps) = (rows.start, None);
        let mut heights = all.read(&rows, buffer)?;
        // The first refusal may be due to a missing value, and the second is not.
        while !near::look(simd, heights, limit, &mut edges.near, flags)? {
            if edges.gaps.is_some() {
                return series.check_finite().map(|()| false);
            }
            all.copy(&rows, buffer)?;
            let present = edges.gaps.insert(Gaps::close(simd, buffer)?).rows.len();
            heights = &buffer[..present];
        }
        edges.len = heights.len();
        flags.trim(heights, || all.highest_beyond(simd, rows.start / BLOCK));
        stack.fill(simd, if heights.is_empty() { &[0.0] } else { heights }, flags)?;
        stack.link(edges.len, &mut edges.far).map(|()| true)
    }

    /// What the block cannot settle alone, with rows for places.
    fn open(&self) -> Result<OpenEnds> {
        let mut open = self.stack.open()?;
        for place in open.later.places.iter_mut().chain(&mut open.earlier.places) {
            *place = self.edges.row(*place as usize) as u32;
        }
        Ok(open)
    }
}

/// A series, read as floats a block at a time.
struct Heights<'a> {
    series: &'a Series<'a>,
    origin: i64,
    /// The greatest heights up to each block and from it on, with an empty block at either end.
    highest: OnceLock<Result<Vec<[f64; 2]>>>,
}

impl Heights<'_> {
    #[inline(always)]
    fn read<'b>(&'b self, rows: &Range<usize>, buffer: &'b mut Vec<f64>) -> Result<&'b [f64]> {
        match self.series.as_heights() {
            Some(heights) => Ok(&heights[rows.clone()]),
            None => self.copy(rows, buffer).map(|()| &buffer[..rows.len()]),
        }
    }

    /// Missing heights pad the buffer to a multiple of eight.
    #[inline(always)]
    fn copy(&self, rows: &Range<usize>, buffer: &mut Vec<f64>) -> Result<()> {
        resize(buffer, rows.len().next_multiple_of(8), 0.0)?;
        let (heights, padding) = buffer.split_at_mut(rows.len());
        padding.fill(f64::NAN);
        self.series.write_heights(rows.start, self.origin, heights);
        Ok(())
    }

    /// The greatest heights before a block and after it. Infinity is always a safe answer.
    fn highest_beyond<S: Simd>(&self, simd: S, block: usize) -> [f64; 2] {
        let table = self.highest.get_or_init(|| {
            vectorized!(simd, {
                let (len, mut buffer) = (self.series.len(), Vec::new());
                let mut table = filled(len.div_ceil(BLOCK) + 2, [f64::NEG_INFINITY; 2])?;
                for (rows, entry) in pieces(0..len, BLOCK).zip(&mut table[1..]) {
                    let (leaves, rest) = self.read(&rows, &mut buffer)?.as_chunks();
                    let mut highest =
                        f64x8::splat(simd, rest.iter().copied().fold(entry[0], f64::max));
                    for &leaf in leaves {
                        highest = highest.max_precise(f64x8::load_array(simd, leaf));
                    }
                    *entry = [highest.reduce_max(); 2];
                }
                for (forth, back) in (1..table.len()).zip((0..table.len() - 1).rev()) {
                    table[forth][0] = table[forth][0].max(table[forth - 1][0]);
                    table[back][1] = table[back][1].max(table[back + 1][1]);
                }
                Ok(table)
            })
        });
        table.as_ref().map_or([f64::INFINITY; 2], |table| [table[block][0], table[block + 2][1]])
    }
}
