//! An exact test of each pair against its rotations.

use fastrand::Rng;
use visiplex_runtime::{Result, Run, filled, pieces};

use crate::counting::{Comparison, Shared, pack};
use crate::cycles::Cycle;
use crate::dependence::{order_by_content, place_of};
use crate::rotation::Rotations;

/// For each pair, in the order (1, 0), (2, 0), (2, 1) and so on: the share of rotations, the
/// identity among them, that give at least its information. No rotation is used twice.
pub fn p_values(
    sequences: &[&[i32]],
    cycle: Option<&Cycle>,
    least_rows: usize,
    rotations: usize,
    seed: u64,
    run: Run,
) -> Result<Vec<f64>> {
    let order = order_by_content(sequences);
    let sequences = Vec::from_iter(order.iter().map(|&layer| sequences[layer]));
    let (layers, mut random) = (pack(&sequences, run)?, Rng::with_seed(seed));
    let mut p_values = filled(order.len() * order.len().saturating_sub(1) / 2, f64::NAN)?;
    for b in 1..order.len() {
        let job = Comparison { sequences: &sequences[..b], layers: &layers[..b], least_rows };
        let turns = Rotations::new(sequences[b], &layers[b], cycle, run)?;
        let choices = turns.full_turn.saturating_sub(1);
        let (count, mut reached) = (rotations.min(choices), vec![1; b]);
        let bound = |number: usize| 1 + (number as u128 * choices as u128 / count as u128) as usize;
        let found = job.with(&[&layers[b]], &|_| 1, |_, shared| Ok(shared[0].information), run)?;
        for some in pieces(0..count, 64) {
            let shifts =
                Vec::from_iter(some.map(|number| random.usize(bound(number)..bound(number + 1))));
            let rotated = run.map(shifts, |shift| turns.by(shift))?;
            let keep = |a: usize, shared: &[Shared]| {
                Ok(shared.iter().filter(|shared| shared.information >= found[a]).count())
            };
            let more = job.with(&Vec::from_iter(&rotated), &|_| rotated.len(), keep, run)?;
            reached.iter_mut().zip(more).for_each(|(reached, more)| *reached += more);
        }
        for (a, _) in found.iter().enumerate().filter(|(_, found)| !found.is_nan()) {
            p_values[place_of([order[a], order[b]])] = reached[a] as f64 / (count + 1) as f64;
        }
    }
    Ok(p_values)
}
