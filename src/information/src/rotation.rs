//! Rotation in time keeps a layer's own structure and breaks its tie to the others.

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
    let mut rotated = sequence.to_vec();
    // Both ends have low degree in every layer, so rotating them would fake shared information.
    let first = sequence.iter().position(|&symbol| symbol != MISSING).unwrap_or(0);
    let last = sequence.iter().rposition(|&symbol| symbol != MISSING).unwrap_or(0);
    let Some(inner) = sequence.get(first + 1..last) else { return rotated };
    let mut gaps = Vec::new();
    for (group, rows) in inner.chunks(32).enumerate() {
        let missing = rows
            .iter()
            .enumerate()
            .fold(0, |bits, (row, &s)| bits | u32::from(s == MISSING) << row);
        gaps.extend(visiplex_runtime::ones(missing.into()).map(|row| group * 32 + row));
    }
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap + 1));
    let runs: Vec<_> = starts.zip(gaps.iter().copied().chain([inner.len()])).collect();
    let mut present = Vec::with_capacity(inner.len());
    runs.iter().for_each(|&(start, end)| present.extend(&inner[start..end]));
    let mut source = present.len() - (turn * present.len() as f64) as usize;
    for (start, end) in runs {
        let target = &mut rotated[first + 1..][start..end];
        let (before_wrap, after_wrap) =
            target.split_at_mut((end - start).min(present.len() - source));
        before_wrap.copy_from_slice(&present[source..source + before_wrap.len()]);
        after_wrap.copy_from_slice(&present[..after_wrap.len()]);
        source = if after_wrap.is_empty() { source + before_wrap.len() } else { after_wrap.len() };
    }
    rotated
}
