//! Rotation in time keeps a layer's own structure and breaks its tie to the others.

use std::ops::Range;

use visiplex_runtime::ones;

use crate::MISSING;

/// The share of its length by which to rotate each layer: from a quarter to three quarters, in
/// golden-ratio steps so that no two layers move alike.
pub fn chance_turns(layers: usize) -> Vec<f64> {
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    (1..=layers).map(|layer| 0.25 + 0.5 * (layer as f64 * golden).fract()).collect()
}

/// Some rows, and the first row of where they go.
pub(crate) type Move = (Range<usize>, usize);

/// Rotates the present rows by `turn` of their number. Gaps stay where they are.
/// The moves are in the order of their rows.
#[inline(always)]
pub(crate) fn moves(sequence: &[i32], has_gaps: bool, turn: f64) -> Vec<Move> {
    // Both ends have low degree in every layer, so rotating them would fake shared information.
    let first = sequence.iter().position(|&symbol| symbol != MISSING).unwrap_or(0) + 1;
    let last = sequence.iter().rposition(|&symbol| symbol != MISSING).unwrap_or(0);
    if first >= last {
        return Vec::new();
    }
    let (mut runs, mut start) = (Vec::new(), first);
    for (group, rows) in sequence[first..if has_gaps { last } else { first }].chunks(32).enumerate()
    {
        let missing = rows
            .iter()
            .enumerate()
            .fold(0, |bits, (row, &s)| bits | u32::from(s == MISSING) << row);
        for gap in ones(missing.into()).map(|row| first + group * 32 + row) {
            runs.push(start..gap);
            start = gap + 1;
        }
    }
    runs.push(start..last);
    let present: usize = runs.iter().map(ExactSizeIterator::len).sum();
    // The same runs are read and written, but the writing starts further on and wraps round.
    let mut targets = runs.iter().cycle().cloned();
    let (mut target, mut skipped) = (0..0, (turn * present as f64) as usize);
    while skipped > target.len() {
        skipped -= target.len();
        target = targets.next().unwrap_or_default();
    }
    target.start += skipped;
    let mut moves = Vec::with_capacity(2 * runs.len());
    for mut source in runs.iter().cloned() {
        while !source.is_empty() {
            if target.is_empty() {
                target = targets.next().unwrap_or_default();
            }
            let len = source.len().min(target.len());
            moves.push((source.start..source.start + len, target.start));
            source.start += len;
            target.start += len;
        }
    }
    moves
}
