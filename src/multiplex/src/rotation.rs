//! Rotation and reversal in time keep a layer's own structure and break its tie to the others.
//!
//! Gaps stay where they are, so a pair keeps its common rows. In a rotation so do the first and the
//! last node: they have low degree in every layer, and moving them would fake shared information.
//! A rotation still moves the nodes near the ends and cuts the layer once, so it falls a little
//! short of what unrelated layers share. A reversal does not, but there is only one.

use std::iter::once;
use std::ops::Range;

use fastrand::Rng;
use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, ones, reserve};

use crate::MISSING;
use crate::counting::Packed;
use crate::cycles::Cycle;

/// A cycle that repeats less often has too few rotations to show how they vary.
const MANY_CYCLES: usize = 8;

/// Where the rows of a layer go.
pub(crate) enum Move {
    /// Runs of rows in rising order, each with the first row of its new place.
    Runs(Vec<(Range<usize>, usize)>),
    /// The same, with each run written backwards.
    Reversed(Vec<(Range<usize>, usize)>),
    /// The new place of each row.
    Rows(Vec<u32>),
}

impl Move {
    /// Moves the items of `before` within `after`, which starts as its copy.
    #[inline(always)]
    pub(crate) fn apply(&self, before: &[u8], after: &mut [u8]) {
        match self {
            Self::Runs(runs) => runs.iter().for_each(|(rows, to)| {
                after[*to..][..rows.len()].copy_from_slice(&before[rows.clone()]);
            }),
            Self::Reversed(runs) => runs.iter().for_each(|(rows, to)| {
                let run = &mut after[*to..][..rows.len()];
                run.copy_from_slice(&before[rows.clone()]);
                run.reverse();
            }),
            Self::Rows(places) => {
                places.iter().zip(before).for_each(|(&to, &item)| after[to as usize] = item);
            }
        }
    }

    pub(crate) fn target(&self, row: u32) -> u32 {
        let old = row as usize;
        let runs = match self {
            Self::Rows(places) => return places[old],
            Self::Runs(runs) | Self::Reversed(runs) => runs,
        };
        let run = runs.get(runs.partition_point(|(rows, _)| rows.end <= old));
        run.filter(|(rows, _)| rows.contains(&old)).map_or(row, |(rows, to)| match self {
            Self::Reversed(_) => (to + rows.end - 1 - old) as u32,
            _ => (to + old - rows.start) as u32,
        })
    }
}

/// The rotations of one layer: by rows or, if the layers share a cycle, by whole cycles.
pub(crate) struct Rotations<'a> {
    sequence: &'a [i32],
    layer: &'a Packed,
    cycle: Option<&'a Cycle>,
    /// The rows between the first and the last node.
    inner: Range<usize>,
    /// Without a cycle, the runs of rows that have values.
    runs: Vec<Range<usize>>,
    /// The shift that would bring the layer back to where it was.
    pub full_turn: usize,
    run: Run<'a>,
}

impl<'a> Rotations<'a> {
    pub(crate) fn new(
        sequence: &'a [i32],
        layer: &'a Packed,
        cycle: Option<&'a Cycle>,
        run: Run<'a>,
    ) -> Result<Self> {
        let first = sequence.iter().position(|&symbol| symbol != MISSING).unwrap_or(0) + 1;
        let last = sequence.iter().rposition(|&symbol| symbol != MISSING).unwrap_or(0);
        let inner = first..last.max(first);
        let runs = match cycle {
            Some(_) => Vec::new(),
            None if !layer.symbols.contains(&MISSING) => Vec::from_iter(once(0..sequence.len())),
            None => dispatch!(run.level, _simd => present_runs(sequence))?,
        };
        let full_turn = match cycle {
            None => runs.iter().map(ExactSizeIterator::len).sum::<usize>().saturating_sub(2),
            Some(cycle) if cycle.repeats >= MANY_CYCLES => cycle.repeats - 2 * cycle.pinned,
            Some(_) => u32::MAX as usize,
        };
        Ok(Self { sequence, layer, cycle, inner, runs, full_turn, run })
    }

    /// The layer, later by `shift` rows or cycles.
    pub(crate) fn by(&self, shift: usize) -> Result<Packed> {
        let moved = match self.cycle {
            None => self.by_rows(shift)?,
            Some(cycle) => self.by_cycles(cycle, shift)?,
        };
        self.layer.moved(&moved)
    }

    /// The layer backwards. That would not keep a cycle.
    pub(crate) fn reversed(&self) -> Result<Packed> {
        let take = |target: &mut Range<usize>, len| {
            target.end -= len;
            target.end
        };
        let (sources, targets) = (self.runs.iter().cloned(), self.runs.iter().rev().cloned());
        let moved = Move::Reversed(self.poured(sources, targets, take)?);
        dispatch!(self.run.level, _simd => self.layer.moved(&moved))
    }

    fn by_rows(&self, shift: usize) -> Result<Move> {
        let inner =
            |run: &Range<usize>| run.start.max(self.inner.start)..run.end.min(self.inner.end);
        let (runs, mut skipped) = (self.runs.iter().map(inner), shift % self.full_turn.max(1));
        // The same runs are read and written, but the writing starts further on and wraps round.
        let targets = runs.clone().chain(runs.clone()).map(|run| {
            let passed = skipped.min(run.len());
            skipped -= passed;
            run.start + passed..run.end
        });
        let take = |target: &mut Range<usize>, len| {
            target.start += len;
            target.start - len
        };
        self.poured(runs, targets, take).map(Move::Runs)
    }

    /// Cuts the sources so that they fill the targets in turn. `take` removes some rows from a
    /// target, and returns the first of them.
    fn poured(
        &self,
        sources: impl Iterator<Item = Range<usize>>,
        targets: impl Iterator<Item = Range<usize>>,
        take: impl Fn(&mut Range<usize>, usize) -> usize,
    ) -> Result<Vec<(Range<usize>, usize)>> {
        let (mut targets, mut target) = (targets.filter(|run| !run.is_empty()), 0..0);
        let mut moves = Vec::new();
        reserve(&mut moves, 2 * self.runs.len() + 1)?;
        for mut source in sources {
            while !source.is_empty() {
                if target.is_empty() {
                    target = targets.next().expect("the targets have room for the sources");
                }
                let len = source.len().min(target.len());
                moves.push((source.start..source.start + len, take(&mut target, len)));
                source.start += len;
            }
        }
        Ok(moves)
    }

    /// Rotates the rows of each phase among themselves. With few cycles, `shift` is instead the
    /// seed from which each part of the cycle draws a shift of its own.
    fn by_cycles(&self, cycle: &Cycle, mut shift: usize) -> Result<Move> {
        let mut places = collected(0..self.sequence.len() as u32)?;
        let mut random = Rng::with_seed(shift as u64);
        let phases_a_part = (cycle.phases().len() / 8).max(4);
        let mut moving = Vec::new();
        for (phase, rows) in cycle.phases().enumerate() {
            if cycle.repeats < MANY_CYCLES && phase % phases_a_part == 0 {
                shift = random.u32(..) as usize;
            }
            moving.clear();
            reserve(&mut moving, rows.len())?;
            let rows = rows.get(cycle.pinned..rows.len() - cycle.pinned).unwrap_or_default();
            moving.extend(rows.iter().copied().filter(|&row| {
                self.inner.contains(&(row as usize)) && self.sequence[row as usize] != MISSING
            }));
            let (early, late) = moving.split_at(shift % moving.len().max(1));
            let (first, second) = moving.split_at(late.len());
            for (from, to) in [(first, late), (second, early)] {
                from.iter().zip(to).for_each(|(&from, &to)| places[from as usize] = to);
            }
        }
        Ok(Move::Rows(places))
    }
}

#[inline(always)]
fn present_runs(sequence: &[i32]) -> Result<Vec<Range<usize>>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for (group, symbols) in sequence.chunks(32).enumerate() {
        let missing =
            (0..).zip(symbols).fold(0, |bits, (k, &s)| bits | u32::from(s == MISSING) << k);
        reserve(&mut runs, 33)?;
        for gap in ones(missing.into()).map(|bit| group * 32 + bit) {
            runs.extend((start < gap).then_some(start..gap));
            start = gap + 1;
        }
    }
    runs.push(start..sequence.len());
    Ok(runs)
}
