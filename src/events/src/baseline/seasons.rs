//! Cycles, each fitted as a few harmonics by least squares.

use std::f64::consts::TAU;

use realfft::num_complex::Complex64;
use visiplex_runtime::{Result, collected, filled};

use super::spline::parts;
use crate::stats::{NormalEquations, variance_and_memory};

/// Six harmonics give each calendar month a mean of its own.
const HARMONICS: usize = 6;
/// A constant, then a cosine and a sine for each harmonic.
pub const TERMS: usize = 2 * HARMONICS + 1;

/// e^(2πi·frequency·(time - origin)) at each time.
pub fn phasors(times: &[f64], frequency: f64, origin: f64) -> impl Iterator<Item = Complex64> {
    let (step, mut turn, mut last) = (Complex64::cis(TAU * frequency), Complex64::ONE, f64::NAN);
    times.iter().enumerate().map(move |(at, &time)| {
        // One product is far cheaper than a sine and a cosine, but its rounding adds up.
        let is_next = at % 1024 > 0 && (time - last - 1.0).abs() < 1e-9;
        turn =
            if is_next { turn * step } else { Complex64::cis(TAU * frequency * (time - origin)) };
        last = time;
        turn
    })
}

#[inline(always)]
pub fn terms(turn: Complex64) -> [f64; TERMS] {
    let (square, mut terms) = (turn * turn, [1.0; TERMS]);
    let cube = square * turn;
    let powers = [turn, square, cube, square * square, square * cube, cube * cube];
    for (harmonic, power) in powers.into_iter().enumerate() {
        (terms[2 * harmonic + 1], terms[2 * harmonic + 2]) = (power.re, power.im);
    }
    terms
}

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
    pub fn new(times: &[f64], frequency: f64, is_known: bool) -> Result<Self> {
        let parameters = 2 * (times.len() / 6).clamp(1, HARMONICS) + 1;
        let (mut equations, origin) = (NormalEquations::new(parameters), times[times.len() / 2]);
        for turn in phasors(times, frequency, origin) {
            equations.add(0, &terms(turn)[..parameters], 1.0);
        }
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
    ) -> Result<Option<Self>> {
        let (variance, memory) = variance_and_memory(residuals);
        let Some(gain) = steady_gain(times, residuals, frequency) else { return Ok(None) };
        // A quick look at the first harmonic spares most series the whole fit.
        if gain < 5.0 * variance.min(noise_at(frequency, variance, memory)) {
            return Ok(None);
        }
        let (mut season, mut rest) =
            (Self::new(times, frequency, is_known)?, collected(residuals.iter().copied())?);
        season.refit(times, &mut rest);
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
    pub fn refit(&mut self, times: &[f64], residuals: &mut [f64]) {
        let (origin, mut sums) = (self.origin, [0.0; TERMS]);
        // The derivative of the curve by the frequency gives a Gauss-Newton step for it.
        let rates: [f64; TERMS] = std::array::from_fn(|term| match term {
            0 => 0.0,
            odd if odd % 2 == 1 => TAU * odd.div_ceil(2) as f64 * self.coefficients[odd + 1],
            even => -TAU * (even / 2) as f64 * self.coefficients[even - 1],
        });
        let (mut along, mut squares) = (0.0, 0.0);
        for ((turn, time), residual) in
            phasors(times, self.frequency, origin).zip(times).zip(&*residuals)
        {
            let terms = terms(turn);
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += residual * term);
            if !self.is_known {
                let derivative = (time - origin) * dot(&terms, &rates);
                (along, squares) =
                    (along + residual * derivative, squares + derivative * derivative);
            }
        }
        self.equations.solve(&mut sums[..self.parameters]);
        (0..self.parameters).for_each(|term| self.coefficients[term] += sums[term]);
        if squares > 0.0 {
            self.frequency += along / squares;
        }
        for ((turn, value), residual) in
            phasors(times, self.frequency, origin).zip(&mut self.curve).zip(residuals)
        {
            let fitted = dot(&terms(turn), &self.coefficients);
            *residual -= fitted - std::mem::replace(value, fitted);
        }
    }
}

#[inline(always)]
pub fn dot(a: &[f64; TERMS], b: &[f64; TERMS]) -> f64 {
    let part = |first: usize| (first..TERMS).step_by(2).map(|term| a[term] * b[term]).sum::<f64>();
    part(0) + part(1)
}

/// The spectral density of AR(1) noise.
fn noise_at(frequency: f64, variance: f64, memory: f64) -> f64 {
    variance * (1.0 - memory * memory)
        / (1.0 - 2.0 * memory * (TAU * frequency).cos() + memory * memory)
}

/// The sum of squares that one sine wave explains, if it keeps its phase and much of its size in
/// each part of the record. An oscillation that drifts or dies away is no season.
fn steady_gain(times: &[f64], residuals: &[f64], frequency: f64) -> Option<f64> {
    let count = ((times[times.len() - 1] * frequency) as usize).clamp(2, 4);
    let amplitude = |part: crate::Span| {
        let (turns, len) = (phasors(&times[part.clone()], frequency, 0.0), part.len() as f64);
        turns.zip(&residuals[part]).map(|(turn, residual)| turn * residual).sum::<Complex64>() * 2.0
            / len
    };
    let amplitudes: Vec<_> = parts(0..times.len(), times.len() / count).map(amplitude).collect();
    let whole = amplitudes.iter().sum::<Complex64>() / amplitudes.len() as f64;
    let is_steady = amplitudes.iter().all(|part| (part * whole.conj()).re > 0.3 * whole.norm_sqr());
    is_steady.then(|| whole.norm_sqr() * times.len() as f64 / 2.0)
}
