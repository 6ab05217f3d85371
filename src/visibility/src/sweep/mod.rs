//! Casts packets of rays into the past, through a tree of bounding lines.
//!
//! Rows are cut into leaves of eight. The rows of one leaf look back together, one to a vector
//! lane, and what they see of an earlier leaf is an 8 × 8 [`Tile`] of the adjacency matrix.

mod exact;
mod packet;
mod tree;
mod walk;

use std::ops::Range;

use visiplex_runtime::{Result, Run, ones, pieces};

use crate::prepared::{LEAF, Prepared};
use crate::rule::{Rule, Span};
use exact::Sieve;
pub(crate) use tree::Tree;

/// The bits of a tile that belong to its first lane.
pub(crate) const FIRST_LANE: u64 = 0x0101_0101_0101_0101;
/// Rows that one thread takes at a time.
pub(crate) const TASK: usize = 1024;

/// What the rows of one leaf see of another.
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
}

/// Finds what `viewers` see of their past, and hands it over a few tiles at a time.
/// Packets come interleaved, but the tiles of each run from near to far.
pub(crate) fn cast(
    prepared: &Prepared,
    tree: &Tree,
    rule: &Rule,
    viewers: Range<usize>,
    run: Run,
    mut take: impl FnMut(&[Tile]) -> Result<()>,
) -> Result<()> {
    let penetrable = rule.penetrable.min(viewers.end);
    let mut sieve =
        prepared.margin.needs_sifting().then(|| Sieve::new(prepared, &viewers, penetrable));
    let end = viewers.end;
    walk::walk(
        prepared,
        tree,
        &rule.span,
        penetrable,
        &mut pieces(viewers, LEAF),
        run,
        &mut |tiles| {
            if let Some(sieve) = &mut sieve {
                tiles.iter_mut().for_each(|tile| sieve.sift(tile));
            }
            if !matches!(rule.span, Span::Any) {
                tiles.iter_mut().for_each(|tile| cut_to_span(tile, &rule.span, end));
            }
            take(tiles)
        },
    )
}

/// Like `cast`, for scattered packets of the plain graph. Each lies within a leaf.
pub(crate) fn cast_scattered(
    prepared: &Prepared,
    tree: &Tree,
    mut packets: impl Iterator<Item = Range<usize>>,
    run: Run,
    mut take: impl FnMut(&[Tile]) -> Result<()>,
) -> Result<()> {
    if prepared.margin.needs_sifting() {
        return packets
            .try_for_each(|rows| cast(prepared, tree, &Rule::default(), rows, run, &mut take));
    }
    walk::walk(prepared, tree, &Span::Any, 0, &mut packets, run, &mut |tiles| take(tiles))
}

fn cut_to_span(tile: &mut Tile, span: &Span, end: usize) {
    let first = tile.packet as usize * LEAF;
    for (lane, row) in (first..end.min(first + LEAF)).enumerate() {
        let too_far = span.earliest(row).saturating_sub(tile.leaf as usize * LEAF).min(LEAF);
        tile.bits &= !(FIRST_LANE << lane) | u64::MAX.unbounded_shl((too_far * LEAF) as u32);
    }
}
