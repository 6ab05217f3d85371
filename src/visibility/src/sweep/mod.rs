//! What chosen samples see of their past, in either kind and with any option.
//!
//! **Idea.** A sample looks back from near to far, and keeps the steepest blocker so far as its
//! horizon. With `penetrable`, it keeps that many steeper ones besides. A tree of bounding lines
//! lets it pass over any stretch that lies under its ray. Rows are cut into *leaves* of eight, and
//! those of one leaf look back together as a *packet*, one to a vector lane.
//!
//! **Invariant.** The horizon is that of `predicate` over all rows passed, whether they were
//! scanned or skipped. So this kernel is the definition, and the others are held to it.
//!
//! **Descent.** The definition of Lacasa et al. (2008), "From time series to complex networks: the
//! visibility graph", with a running maximum of the slope. Packets that traverse a hierarchy of
//! bounds are the usual method of ray tracing.
//!
//! **Example.** Row 7 of `9 1 2 1 6 3 2 4` looks back, here with nodes of two rows:
//!
//! ```text
//! row        6     5     4     3 and 2      1      0
//! slope     -2  -1/2   2/3   under the ray  -1/2   5/7
//! seen     yes   yes   yes     skipped      no    yes
//! horizon   -2  -1/2   2/3       2/3       2/3    5/7
//! ```

mod alone;
mod exact;
mod packet;
mod tree;
mod walk;

use std::ops::Range;

use fearless_simd::{i32x8, prelude::*, u8x16, u64x2};
use visiplex_runtime::{Result, Run, ones};

use crate::prepared::{LEAF, Prepared};
use crate::rule::{Rule, Span};
pub(crate) use alone::look_alone;
use exact::ExactCheck;
pub(crate) use tree::Tree;

/// The bits of a tile that belong to its first lane.
const FIRST_LANE: u64 = 0x0101_0101_0101_0101;
/// Rows that one thread takes at a time.
pub(crate) const TASK: usize = 1024;

/// What the rows of one leaf see of another: 8 × 8 bits of the adjacency matrix.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tile {
    /// The leaf that looks.
    pub packet: u32,
    /// The leaf that is seen, which is never the later one.
    pub leaf: u32,
    /// Bit `8·j + lane` is set if row `lane` of the packet sees row `j` of the leaf.
    pub bits: u64,
}

impl Tile {
    /// Its edges, as (earlier row, later row).
    #[inline(always)]
    pub(crate) fn edges(self) -> impl Iterator<Item = (usize, usize)> {
        let (seen, viewer) = (self.leaf as usize * LEAF, self.packet as usize * LEAF);
        ones(self.bits).map(move |bit| (seen + bit / LEAF, viewer + bit % LEAF))
    }

    /// The number of its edges at each viewer, and at each row that is seen.
    #[inline(always)]
    pub(crate) fn count<S: Simd>(self, simd: S) -> (i32x8<S>, i32x8<S>) {
        // Swapping ever larger blocks across the diagonal transposes the bits.
        let mut flipped = self.bits;
        for (shift, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0xcccc_0000_cccc), (28, 0xf0f0_f0f0)]
        {
            let moved = (flipped ^ flipped >> shift) & mask;
            flipped ^= moved ^ moved << shift;
        }
        let bytes: u8x16<S> =
            u64x2::load_array(simd, [flipped.to_le(), self.bits.to_le()]).bitcast();
        let (by_lane, by_row) = bytes.count_ones().widen();
        let (lanes, rows) = by_lane.combine(by_row).widen();
        (lanes.bitcast(), rows.bitcast())
    }

    /// Drops the edges that are longer than the span, in a series of `len` rows.
    fn cut_to(&mut self, span: &Span, len: usize) {
        let first = self.packet as usize * LEAF;
        for (lane, row) in (first..len.min(first + LEAF)).enumerate() {
            let too_far = span.earliest(row).saturating_sub(self.leaf as usize * LEAF).min(LEAF);
            self.bits &= !(FIRST_LANE << lane) | u64::MAX.unbounded_shl((too_far * LEAF) as u32);
        }
    }
}

/// Finds what some packets see of their past, and hands it over a few tiles at a time. Packets
/// must rise, and each lie within a leaf. The tiles of each come from near to far.
pub(crate) fn cast(
    prepared: &Prepared,
    tree: &Tree,
    rule: &Rule,
    mut packets: impl Iterator<Item = Range<usize>> + Clone,
    run: Run,
    mut take: impl FnMut(&[Tile]) -> Result<()>,
) -> Result<()> {
    let len = prepared.heights.len();
    let penetrable = rule.penetrable.min(len);
    let exact = || ExactCheck::new(prepared, packets.clone(), penetrable);
    let mut exact = prepared.margin.needs_sifting().then(exact).transpose()?;
    walk::walk(prepared, tree, &rule.span, penetrable, &mut packets, run, &mut |tiles| {
        if let Some(exact) = &mut exact {
            tiles.iter_mut().for_each(|tile| exact.drop_blocked(tile));
        }
        if !matches!(rule.span, Span::Any) {
            tiles.iter_mut().for_each(|tile| tile.cut_to(&rule.span, len));
        }
        take(tiles)
    })
}
