//! Cycles, each fitted as a few harmonics by least squares.

use std::f64::consts::TAU;

use fearless_simd::{dispatch, f64x8, prelude::*};
use realfft::num_complex::Complex64;
use visiplex_runtime::{Result, Run, collected, filled};

use super::equations::NormalEquations;
use super::harmonics::{HARMONICS, LANES, TERMS, dot, fourier_sum, load, store, terms, total};
use super::spline::parts;
use crate::stats::variance_and_memory;

pub struct Season {
    /// In cycles a step.
    pub frequency: f64,
    /// Its value at each sample.
    pub curve: Vec<f64>,
    pub parameters: usize,
    /// Whether the calendar fixes the frequency.
    is_known: bool,
    equations: NormalEquations,
    /// The time at which the phase is zero.
    pub origin: f64,
    pub coefficients: [f64; TERMS],
}

impl Season {
    /// A season of zero, until it is refitted.
    pub fn new(times: &[f64], frequency: f64, is_known: bool, run: Run) -> Result<Self> {
        let parameters = 2 * (times.len() / 6).clamp(1, HARMONICS) + 1;
        let (mut equations, origin) =
            (NormalEquations::new(parameters, parameters), times[times.len() / 2]);
        dispatch!(run.level, simd => {
            let mut products = [[f64x8::splat(simd, 0.0); TERMS]; TERMS];
            for first in (0..times.len()).step_by(LANES) {
                let terms = terms((load(simd, times, first) - origin) * frequency);
                let present = presence(simd, times.len() - first);
                for i in 0..TERMS {
                    let term = terms[i] * present;
                    for j in 0..i + 1 {
                        products[i][j] += term * terms[j];
                    }
                }
            }
            for (i, products) in products[..parameters].iter().enumerate() {
                (0..=i).for_each(|j| equations.add(i, j, total(products[j])));
            }
        });
        // On a coarse or patchy clock, some harmonics look like others.
        equations.factor(1e-3 * times.len() as f64);
        let curve = filled(times.len(), 0.0)?;
        Ok(Self {
            frequency,
            curve,
            parameters,
            is_known,
            equations,
            origin,
            coefficients: [0.0; TERMS],
        })
    }

    /// The season of this frequency if it is clearly there, in which case it leaves `residuals`.
    pub fn find(
        times: &[f64],
        residuals: &mut Vec<f64>,
        frequency: f64,
        is_known: bool,
        run: Run,
    ) -> Result<Option<Self>> {
        let (variance, memory) = variance_and_memory(residuals);
        let Some(gain) = steady_gain(times, residuals, frequency, run) else { return Ok(None) };
        // A quick look at the first harmonic spares most series the whole fit.
        if gain < 5.0 * variance.min(noise_at(frequency, variance, memory)) {
            return Ok(None);
        }
        let (mut season, mut rest) =
            (Self::new(times, frequency, is_known, run)?, collected(residuals.iter().copied())?);
        season.refit(times, &mut rest, run);
        let (left, memory) = variance_and_memory(&rest);
        let (len, parameters) = (times.len() as f64, season.parameters as f64);
        let noise = noise_at(frequency, left * len / (len - parameters), memory.max(0.0));
        if len * (variance - left) <= (25.0 + 2.0 * parameters) * noise {
            return Ok(None);
        }
        *residuals = rest;
        Ok(Some(season))
    }

    /// Moves what it can explain from `residuals` into the season.
    pub fn refit(&mut self, times: &[f64], residuals: &mut [f64], run: Run) {
        let (mut sums, step) = dispatch!(run.level, simd => self.project(simd, times, residuals));
        self.equations.solve(&mut sums[..self.parameters]);
        (0..self.parameters).for_each(|term| self.coefficients[term] += sums[term]);
        self.frequency += step;
        dispatch!(run.level, simd => for first in (0..times.len()).step_by(LANES) {
            let turns = (load(simd, times, first) - self.origin) * self.frequency;
            let fitted = dot(&terms(turns), &self.coefficients);
            let gain = fitted - load(simd, &self.curve, first);
            store(load(simd, residuals, first) - gain, residuals, first);
            store(fitted, &mut self.curve, first);
        });
    }

    /// The products of the residuals with each term, and a Gauss-Newton step for the frequency.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, times: &[f64], residuals: &[f64]) -> ([f64; TERMS], f64) {
        // The coefficients of the curve's derivative by its turns.
        let rates: [f64; TERMS] = std::array::from_fn(|term| match term {
            0 => 0.0,
            odd if odd % 2 == 1 => TAU * odd.div_ceil(2) as f64 * self.coefficients[odd + 1],
            even => -TAU * (even / 2) as f64 * self.coefficients[even - 1],
        });
        let zero = f64x8::splat(simd, 0.0);
        let (mut sums, mut along, mut squares) = ([zero; TERMS], zero, zero);
        for first in (0..times.len()).step_by(LANES) {
            let (elapsed, residuals) =
                (load(simd, times, first) - self.origin, load(simd, residuals, first));
            let terms = terms(elapsed * self.frequency);
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += residuals * term;
            }
            if !self.is_known {
                let derivative =
                    elapsed * dot(&terms, &rates) * presence(simd, times.len() - first);
                (along, squares) =
                    (along + residuals * derivative, squares + derivative * derivative);
            }
        }
        (sums.map(total), if total(squares) > 0.0 { total(along) / total(squares) } else { 0.0 })
    }
}

/// One in as many lanes as there are samples `left`, and zero in the rest.
#[inline(always)]
fn presence<S: Simd>(simd: S, left: usize) -> f64x8<S> {
    load(simd, &[1.0; LANES][..left.min(LANES)], 0)
}

/// The spectral density of AR(1) noise.
fn noise_at(frequency: f64, variance: f64, memory: f64) -> f64 {
    variance * (1.0 - memory * memory)
        / (1.0 - 2.0 * memory * (TAU * frequency).cos() + memory * memory)
}

/// The sum of squares that one sine wave explains, if it keeps its phase and much of its size in
/// each part of the record. An oscillation that drifts or dies away is no season.
fn steady_gain(times: &[f64], residuals: &[f64], frequency: f64, run: Run) -> Option<f64> {
    let count = ((times[times.len() - 1] * frequency) as usize).clamp(2, 4);
    let amplitude = |part: crate::Span| {
        fourier_sum(&times[part.clone()], &residuals[part.clone()], frequency, run) * 2.0
            / part.len() as f64
    };
    let amplitudes: Vec<_> = parts(0..times.len(), times.len() / count).map(amplitude).collect();
    let whole = amplitudes.iter().sum::<Complex64>() / amplitudes.len() as f64;
    let is_steady = amplitudes.iter().all(|part| (part * whole.conj()).re > 0.3 * whole.norm_sqr());
    is_steady.then(|| whole.norm_sqr() * times.len() as f64 / 2.0)
}
