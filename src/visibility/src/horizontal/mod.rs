//! The plain horizontal graph: short edges by vectors, long ones by a stack.
//!
//! A stack alone spends its time on mispredicted branches. But only a sample that is higher than
//! its next eight can start a longer edge, and only one higher than its last eight can end one,
//! so the stack needs few of them. Blocks of rows are solved apart, and the same stack then joins
//! what each left open.

mod gaps;
mod near;
mod stack;

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use visiplex_runtime::{Result, Run, pieces};

use crate::series::{EXACT_BELOW, Series, Values};
use gaps::Gaps;
use near::Flags;
pub(crate) use near::NEAR;
use stack::{Ends, Stack};

/// Rows that are solved together, within the fastest caches.
pub(crate) const BLOCK: usize = 4096;

thread_local!(static WORKSHOP: RefCell<Workshop> = RefCell::default());

/// The buffers of a thread.
#[derive(Default)]
struct Workshop {
    block: Block,
    heights: Vec<f64>,
    flags: Flags,
    stack: Stack,
}

/// The edges within one block. Places count the rows of the block that have a value.
#[derive(Default)]
pub(crate) struct Block {
    /// Bit `d - 1` of a sample's byte is set if it sees the sample `d` places back.
    pub near: Vec<u8>,
    /// The longer edges. Their later ends never fall.
    pub far: Vec<[u32; 2]>,
    pub gaps: Option<Gaps>,
    pub start: usize,
    pub len: usize,
}

impl Block {
    #[inline(always)]
    pub(crate) fn row(&self, place: usize) -> usize {
        self.start + self.gaps.as_ref().map_or(place, |gaps| gaps.rows[place].into())
    }
}

/// Finds the edges of a series. `finish` gets each block with its item of `slots`.
/// Returns the edges between blocks, whose later ends never fall.
pub(crate) fn solve<T: Send>(
    series: &Series,
    slots: &mut [T],
    run: Run,
    finish: &(impl Fn(&mut Block, &mut T) + Sync),
) -> Result<Vec<[u32; 2]>> {
    let (origin, several) = (series.origin().unwrap_or(0), series.len() > BLOCK);
    let blocks = run.map(pieces(0..series.len(), BLOCK).zip(&mut *slots), |(rows, slot)| {
        WORKSHOP.with_borrow_mut(|shop| {
            if !dispatch!(run.level, simd => shop.solve(simd, series, rows, origin))? {
                return Ok(None);
            }
            let open = if several { shop.open() } else { Ends::default() };
            finish(&mut shop.block, slot);
            Ok(Some(open))
        })
    })?;
    match blocks.into_iter().collect::<Option<Vec<_>>>() {
        None => solve(&Values::Doubles(series.ranks().into()).into(), slots, run, finish),
        Some(blocks) if several => Ok(Stack::link_between(&blocks)),
        Some(_) => Ok(Vec::new()),
    }
}

impl Workshop {
    /// False if integers are too far apart for floats to keep their order.
    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        series: &Series,
        rows: Range<usize>,
        origin: i64,
    ) -> Result<bool> {
        let Self { block, heights: buffer, flags, stack } = self;
        let limit = if let Values::Longs(_) = series.values { EXACT_BELOW } else { f64::INFINITY };
        (block.start, block.gaps) = (rows.start, None);
        let mut heights = match (&series.values, &series.masked) {
            (Values::Doubles(values), None) => &values[rows.clone()],
            _ => convert(series, &rows, origin, buffer),
        };
        while !near::look(simd, heights, limit, &mut block.near, flags) {
            if block.gaps.is_some() {
                return series.check_finite().map(|()| false);
            }
            if let (Values::Doubles(_), None) = (&series.values, &series.masked) {
                convert(series, &rows, origin, buffer);
            }
            let present = block.gaps.insert(Gaps::close(simd, buffer)).rows.len();
            heights = &buffer[..present];
        }
        block.len = heights.len();
        stack.fill(simd, if heights.is_empty() { &[0.0] } else { heights }, flags);
        stack.link(block.len, &mut block.far);
        Ok(true)
    }

    /// What the block cannot settle alone. Places are rows of the series.
    fn open(&self) -> Ends {
        let mut open = self.stack.open();
        for places in [&mut open.seeking.places, &mut open.waiting.places] {
            places.iter_mut().for_each(|place| *place = self.block.row(*place as usize) as u32);
        }
        open
    }
}

/// The heights of some rows. The buffer goes on to a multiple of eight, with missing ones.
#[inline(always)]
fn convert<'a>(
    series: &Series,
    rows: &Range<usize>,
    origin: i64,
    buffer: &'a mut Vec<f64>,
) -> &'a [f64] {
    buffer.resize(rows.len().next_multiple_of(8), 0.0);
    let (heights, rest) = buffer.split_at_mut(rows.len());
    rest.fill(f64::NAN);
    series.write_heights(rows.start, origin, heights);
    heights
}
