//! Finds the frequency of a cycle that no calendar names.

use std::cell::RefCell;
use std::f64::consts::TAU;

use fearless_simd::{dispatch, f64x8, prelude::*};
use realfft::RealFftPlanner;
use visiplex_runtime::Run;

use super::harmonics::{LANES, fourier_sum, turned};
use crate::stats::mean_of;

/// The longest transform. A longer record is read twice: its start in full, and all of it coarsely.
const MOST_SLOTS: usize = 1 << 15;
/// A cycle that repeats less often is left to the trend.
const LEAST_CYCLES: f64 = 5.5;
/// How far a line must rise above the geometric mean of the power on either side.
const PROMINENCE: f32 = 30.0;
const NEIGHBOURS: usize = 32;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

/// The frequencies of the strongest narrow peaks of the periodogram, in cycles a step.
pub fn lines(times: &[f64], residuals: &[f64], run: Run) -> Vec<f64> {
    // Long gaps may stretch a few samples over very many steps.
    let (span, most) = (times[times.len() - 1] + 1.0, MOST_SLOTS.min(4 * times.len()) as f64);
    let mut found = Vec::new();
    if span > most {
        let coarse = strongest_line(times, residuals, span / most, run);
        found.extend(
            coarse.map(|frequency| sharpened(frequency, times, residuals, times.len(), run)),
        );
    }
    let head = times.partition_point(|&time| time < most);
    let fine = strongest_line(&times[..head], &residuals[..head], 1.0, run);
    found.extend(fine.map(|frequency| sharpened(frequency, times, residuals, head, run)));
    found
}

/// Sums the samples into even slots of this `width`, under a Hann window.
fn strongest_line(times: &[f64], residuals: &[f64], width: f64, run: Run) -> Option<f64> {
    let slots = (times[times.len() - 1] / width + 0.5) as usize + 1;
    let size = mean_of(residuals, f64::abs);
    if slots < 32 || size == 0.0 {
        return None;
    }
    let length = slots.next_power_of_two();
    let mut signal = vec![0.0; length];
    let (per_time, per_size) = (width.recip(), size.recip());
    for (time, residual) in times.iter().zip(residuals) {
        signal[((time * per_time + 0.5) as u32 as usize).min(slots - 1)] +=
            (residual * per_size) as f32;
    }
    dispatch!(run.level, simd => {
        let mut turns = f64x8::from_fn(simd, |lane| lane as f64 / slots as f64);
        for values in &mut signal.as_chunks_mut::<LANES>().0[..slots.div_ceil(LANES)] {
            let [cosines, _] = turned(turns);
            for (value, cosine) in values.iter_mut().zip(*cosines) {
                *value *= 1.0 - cosine as f32;
            }
            turns += LANES as f64 / slots as f64;
        }
    });
    let transform = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(length));
    let mut spectrum = transform.make_output_vec();
    transform.process(&mut signal, &mut spectrum).ok()?;
    let power: Vec<_> = spectrum.iter().map(|bin| bin.norm_sqr() + f32::MIN_POSITIVE).collect();

    let padding = length as f64 / slots as f64;
    let peak =
        prominent_peak(&power, (LEAST_CYCLES * padding) as usize, (2.0 * padding).ceil() as usize)?;
    let [before, top, after] = [peak - 1, peak, peak + 1].map(|bin| f64::from(power[bin]).ln());
    let offset = 0.5 * (after - before) / (2.0 * top - before - after);
    Some((peak as f64 + offset) / (length as f64 * width))
}

/// The highest bin from `first` on that stands far above those beyond its own `lobe`.
fn prominent_peak(power: &[f32], first: usize, lobe: usize) -> Option<usize> {
    // A float's bits are nearly its logarithm, so their mean gives a geometric mean.
    let mut totals = vec![0u64; power.len() + 1];
    for (bin, power) in power.iter().enumerate() {
        totals[bin + 1] = totals[bin] + u64::from(power.to_bits());
    }
    let stands_above = |bin: usize, start: usize, end: usize| {
        let level = u64::from((power[bin] / PROMINENCE).to_bits());
        start >= end || level * (end - start) as u64 > totals[end] - totals[start]
    };
    let mut best: Option<usize> = None;
    for bin in first.max(lobe + 2)..power.len() - 1 {
        // Few bins pass the first test, so the others cost no mispredicted branches.
        if stands_above(bin, (bin - lobe).saturating_sub(NEIGHBOURS).max(bin / 3), bin - lobe)
            && stands_above(bin, bin + lobe + 1, (bin + lobe + 1 + NEIGHBOURS).min(power.len()))
            && power[bin] > power[bin - 1]
            && power[bin] >= power[bin + 1]
            && best.is_none_or(|best| power[best] <= power[bin])
        {
            best = Some(bin);
        }
    }
    best
}

/// Corrects a frequency that suits the first `len` samples by how far the phase drifts between
/// their halves, then does so on ever more samples.
fn sharpened(
    mut frequency: f64,
    times: &[f64],
    residuals: &[f64],
    mut len: usize,
    run: Run,
) -> f64 {
    loop {
        let [(early, start), (late, end)] = [0..len / 2, len / 2..len].map(|half| {
            let (times, residuals) = (&times[half.clone()], &residuals[half]);
            (fourier_sum(times, residuals, -frequency, run), mean_of(times, |time| time))
        });
        frequency += (late * early.conj()).arg() / (TAU * (end - start));
        if len == times.len() {
            return frequency;
        }
        len = times.len().min(4 * len);
    }
}
