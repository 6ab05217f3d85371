//! Rotation in time keeps a layer's own structure and breaks its tie to the others.

use visiplex_runtime::ones;

use crate::MISSING;

/// The share of its length by which to rotate each layer: from a quarter to three quarters, in
/// golden-ratio steps so that no two layers move alike.
pub fn chance_turns(layers: usize) -> Vec<f64> {
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    (1..=layers).map(|layer| 0.25 + 0.5 * (layer as f64 * golden).fract()).collect()
}

/// Rotates the present rows by `turn` of their number. Gaps stay where they are.
#[inline(always)]
pub(crate) fn rotate(sequence: &[i32], turn: f64) -> Vec<i32> {
    // Both ends have low degree in every layer, so rotating them would fake shared information.
    let first = sequence.iter().position(|&symbol| symbol != MISSING).unwrap_or(0) + 1;
    let last = sequence.iter().rposition(|&symbol| symbol != MISSING).unwrap_or(0);
    if first >= last {
        return sequence.to_vec();
    }
    let (mut runs, mut start) = (Vec::new(), first);
    for (group, rows) in sequence[first..last].chunks(32).enumerate() {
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
    // The same runs are read and written, but the reading starts further on and wraps round.
    let mut sources = runs.iter().cycle().map(|run| &sequence[run.clone()]);
    let (mut source, mut skipped) = (&[][..], present - (turn * present as f64) as usize);
    while skipped > source.len() {
        skipped -= source.len();
        source = sources.next().unwrap_or_default();
    }
    source = &source[skipped..];
    let mut rotated = Vec::with_capacity(sequence.len());
    for run in &runs {
        rotated.extend(&sequence[rotated.len()..run.start]);
        while rotated.len() < run.end {
            if source.is_empty() {
                source = sources.next().unwrap_or_default();
            }
            let (taken, rest) = source.split_at(source.len().min(run.end - rotated.len()));
            rotated.extend(taken);
            source = rest;
        }
    }
    rotated.extend(&sequence[last..]);
    rotated
}
