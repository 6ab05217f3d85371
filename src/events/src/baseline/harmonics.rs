//! Sine waves at any times, eight samples to a vector. They have the same bits on every processor.

use std::f64::consts::TAU;

use fearless_simd::{dispatch, f64x8, prelude::*};
use realfft::num_complex::Complex64;
use visiplex_runtime::Run;

/// Six harmonics give each calendar month a mean of its own.
pub const HARMONICS: usize = 6;
/// A constant, then a cosine and a sine for each harmonic.
pub const TERMS: usize = 2 * HARMONICS + 1;
pub const LANES: usize = 8;

/// The cosine and the sine of so many whole turns.
#[inline(always)]
pub fn turned<S: Simd>(turns: f64x8<S>) -> [f64x8<S>; 2] {
    const TAYLOR: [f64; 18] = {
        let (mut terms, mut power) = ([1.0; 18], 2);
        while power < terms.len() {
            terms[power] = -terms[power - 2] / (power * (power - 1)) as f64;
            power += 1;
        }
        terms
    };
    // At a quarter of the angle, Taylor's series reaches the last bit.
    let angle = (turns - turns.round_ties_even()) * (TAU / 4.0);
    let (square, mut wave) = (angle * angle, [f64x8::splat(turns.simd, 0.0); 2]);
    for [even, odd] in TAYLOR.as_chunks().0.iter().rev().copied() {
        wave = [wave[0] * square + even, wave[1] * square + odd];
    }
    wave[1] *= angle;
    let half = product(wave, wave);
    product(half, half)
}

#[inline(always)]
fn product<S: Simd>([a, b]: [f64x8<S>; 2], [c, d]: [f64x8<S>; 2]) -> [f64x8<S>; 2] {
    [a * c - b * d, a * d + b * c]
}

/// The regressors of a cycle after so many turns.
#[inline(always)]
pub fn terms<S: Simd>(turns: f64x8<S>) -> [f64x8<S>; TERMS] {
    let (mut terms, first) = ([f64x8::splat(turns.simd, 1.0); TERMS], turned(turns));
    let mut wave = first;
    for pair in terms[1..].as_chunks_mut().0 {
        (*pair, wave) = (wave, product(wave, first));
    }
    terms
}

#[inline(always)]
pub fn dot<S: Simd>(terms: &[f64x8<S>; TERMS], coefficients: &[f64; TERMS]) -> f64x8<S> {
    let mut sum = terms[0] * coefficients[0];
    for term in 1..TERMS {
        sum += terms[term] * coefficients[term];
    }
    sum
}

/// The values from `first` on, followed by zeros.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f64], first: usize) -> f64x8<S> {
    let rest = &values[first..];
    let padded = || std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&0.0));
    f64x8::load_array(simd, rest.first_chunk().copied().unwrap_or_else(padded))
}

/// Overwrites as many values from `first` on as there are.
#[inline(always)]
pub fn store<S: Simd>(new: f64x8<S>, values: &mut [f64], first: usize) {
    match values[first..].first_chunk_mut() {
        Some(whole) => *whole = *new,
        None => values[first..].iter_mut().zip(*new).for_each(|(value, new)| *value = new),
    }
}

/// The sum of the lanes, in order.
#[inline(always)]
pub fn total<S: Simd>(sums: f64x8<S>) -> f64 {
    sums.iter().sum()
}

/// Σ value · e^(2πi·frequency·time).
pub fn fourier_sum(times: &[f64], values: &[f64], frequency: f64, run: Run) -> Complex64 {
    dispatch!(run.level, simd => {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for first in (0..times.len()).step_by(LANES) {
            let [cosines, sines] = turned(load(simd, times, first) * frequency);
            let values = load(simd, values, first);
            sums = [sums[0] + cosines * values, sums[1] + sines * values];
        }
        Complex64::new(total(sums[0]), total(sums[1]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_sample_gives_the_sine_and_cosine() {
        for (_, level) in visiplex_runtime::levels() {
            let mut run = Run::default();
            run.level = level;
            for step in -1000..1000 {
                let turns = f64::from(step) / 768.0;
                let error = fourier_sum(&[turns], &[1.0], 1.0, run) - Complex64::cis(TAU * turns);
                assert!(error.norm() < 3e-15, "{turns} turns");
            }
        }
    }
}
