//! Walks packets through the tree.
//!
//! Whether a packet must enter a node is as good as random, and a processor that guesses wrong
//! loses more time than the test took. So many packets take one step each in turn, and a step
//! only computes where to go next: it never branches.

use std::ops::Range;

use fearless_simd::{dispatch, f32x8, mask32x8, prelude::*, u32x8};
use visiplex_runtime::{Result, Run, ones, pieces};

use super::Tile;
use super::packet::{RECIPROCALS, Scanner};
use super::tree::{LEVEL_BITS, Line, Tree};
use crate::prepared::{Axis, LEAF, Prepared};
use crate::rule::Span;

/// Packets under way at once.
const SLOTS: usize = 32;
/// Leaves this near are nearly always seen, so testing their lines first would be wasted.
const ALWAYS_SCANNED: usize = 1;
/// Tiles that are handed over together.
const TILES: usize = 512;

/// The rows of each packet, which lie within one leaf.
type Packets<'a> = dyn Iterator<Item = Range<usize>> + 'a;
type Take<'a> = dyn FnMut(&mut [Tile]) -> Result<()> + 'a;

/// Where the packet in each slot stands. Kept as arrays, so that all take their step in a few vector operations.
#[derive(Default)]
struct Positions {
    /// The leaves before this one are still to be met.
    frontier: [u32; SLOTS],
    /// The next node ends at the frontier, and has two to this power leaves.
    scale: [u32; SLOTS],
    /// The walk ends at this leaf.
    earliest: [u32; SLOTS],
}

impl Positions {
    /// Enters the nodes whose bits are set in `met`, and passes the others.
    /// Returns the slots that have entered a leaf, which is then their frontier.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, met: u64) -> u64 {
        let mut scanning = 0;
        for slots in pieces(0..SLOTS, 8) {
            let frontier = u32x8::from_slice(simd, &self.frontier[slots.clone()]);
            let scale = u32x8::from_slice(simd, &self.scale[slots.clone()]);
            let (met, at_leaf) =
                (mask32x8::from_bitmask(simd, met >> slots.start), scale.simd_eq(0));
            let (inwards, passed) = (met & !at_leaf, frontier - (u32x8::splat(simd, 1) << scale));
            // The largest node that ends there. A float's exponent finds the lowest set bit.
            let lowest: f32x8<S> = (passed & (!passed + 1)).cast_signed().to_float();
            let largest = ((lowest.to_bits() >> 23) - 127) & (32 - LEVEL_BITS);
            inwards.select(frontier, passed).store_slice(&mut self.frontier[slots.clone()]);
            inwards.select(scale - LEVEL_BITS, largest).store_slice(&mut self.scale[slots.clone()]);
            scanning |= (met & at_leaf).to_bitmask() << slots.start;
        }
        scanning
    }

    /// The slots whose walk has ended.
    #[inline(always)]
    fn done<S: Simd>(&self, simd: S) -> u64 {
        let mut done = 0;
        for slots in pieces(0..SLOTS, 8) {
            let frontier = u32x8::from_slice(simd, &self.frontier[slots.clone()]);
            let earliest = u32x8::from_slice(simd, &self.earliest[slots.clone()]);
            done |= frontier.simd_le(earliest).to_bitmask() << slots.start;
        }
        done
    }
}

pub(super) fn walk(
    prepared: &Prepared,
    tree: &Tree,
    span: &Span,
    penetrable: usize,
    queue: &mut Packets,
    run: Run,
    take: &mut Take,
) -> Result<()> {
    // Large integers need their margin's slack, which only the path that divides applies.
    let reciprocals = if prepared.margin.needs_sifting() { &[][..] } else { &RECIPROCALS };
    macro_rules! walk_on {
        ($axis:expr, $penetrable:literal) => {
            dispatch!(run.level, simd => {
                let scanner = Scanner::<_, $penetrable> { simd, prepared, axis: $axis, reciprocals, penetrable };
                walk_all(scanner, tree, span, queue, run, take)
            })
        };
    }
    // The usual axes are spelled out, so that each gets a loop with no branch on the axis.
    match (prepared.axis, penetrable) {
        (Axis::Even, 0) => walk_on!(Axis::Even, false),
        (Axis::Ticks(ticks), 0) => walk_on!(Axis::Ticks(ticks), false),
        (axis, 0) => walk_on!(axis, false),
        (axis, _) => walk_on!(axis, true),
    }
}

#[inline(always)]
fn walk_all<S: Simd, const PENETRABLE: bool>(
    scanner: Scanner<S, PENETRABLE>,
    tree: &Tree,
    span: &Span,
    queue: &mut Packets,
    run: Run,
    take: &mut Take,
) -> Result<()> {
    let mut levels: [&[Line]; 16] = [&[]; 16];
    levels.iter_mut().zip(&tree.levels).for_each(|(level, lines)| *level = lines);
    let count = queue.size_hint().0;
    let mut tiles = Vec::with_capacity((count * LEAF + 32).min(2 * TILES));
    let slots = count.min(SLOTS);
    let (mut packets, mut at) = (Vec::with_capacity(slots), Positions::default());
    // Leaves are read ahead of their scans, which would otherwise each wait for the arithmetic.
    let mut scans = Vec::with_capacity(slots * (1 + ALWAYS_SCANNED));
    let mut waiting = queue.peekable();
    while waiting.peek().is_some() || !packets.is_empty() {
        for (slot, rows) in (packets.len()..SLOTS).zip(&mut waiting) {
            let (own, earliest) = (rows.start / LEAF, span.earliest(rows.start) / LEAF);
            let frontier = own.saturating_sub(ALWAYS_SCANNED).max(earliest);
            packets.push(scanner.packet(rows)?);
            for leaf in (frontier..=own).rev() {
                scans.push((slot, scanner.leaf(leaf)));
            }
            (at.frontier[slot], at.earliest[slot]) = (frontier as u32, earliest as u32);
            at.scale[slot] = frontier.trailing_zeros() & (32 - LEVEL_BITS);
        }
        for (slot, leaf) in &scans {
            tiles.push(scanner.scan(&mut packets[*slot], leaf));
        }
        scans.clear();
        // From the last down, so that the packet moved into a slot is never one that is done.
        let done = (at.done(scanner.simd) | scanner.blocked(&packets)) & ((1 << packets.len()) - 1);
        for slot in ones(done.reverse_bits()).map(|bit| 63 - bit) {
            packets.swap_remove(slot);
            for column in [&mut at.frontier, &mut at.scale, &mut at.earliest] {
                column[slot] = column[packets.len()];
            }
        }
        let mut met = 0;
        for (packet, (&frontier, &scale)) in
            packets.iter().zip(at.frontier.iter().zip(&at.scale)).rev()
        {
            let line =
                &levels[(scale / LEVEL_BITS % 16) as usize][(frontier >> scale) as usize - 1];
            met = met << 1 | u64::from(scanner.may_meet(packet, line));
        }
        for slot in ones(at.step(scanner.simd, met)) {
            scans.push((slot, scanner.leaf(at.frontier[slot] as usize)));
        }
        if tiles.len() >= TILES || PENETRABLE {
            run.check()?;
            take(&mut tiles)?;
            tiles.clear();
        }
    }
    take(&mut tiles)
}
