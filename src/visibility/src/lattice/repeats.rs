//! Lattices whose rounding no longer shows in the bits, as after a z-score.
//!
//! The evidence is that floats recur. Arithmetic turns a lattice point into one float or a few,
//! where noise and deliberate jitter give each sample its own.

use std::ops::Range;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};
use visiplex_runtime::{Run, pieces};

use super::Lattice;
use super::divisor::CommonStep;
use super::sample::{Finding, FirstFloats};
use super::scan::{CHUNK, Guess, Held, Outcome};

/// A float must recur within this many rows, somewhere in the first [`LOOKED_AT`].
pub(crate) const LAGS: usize = 3;
const LOOKED_AT: usize = 1024;
/// Rounding grows with the values, but not by more than this many times at once.
const GROWTH: f64 = 8.0;
/// How often a value that misses the lattice may call for a new fit.
const MOST_MISSES: u8 = 8;

/// Looks for the first float that recurs. Continuous data has none, and needs no more work.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct FirstRepeat {
    pub row: Option<usize>,
    unread: Range<usize>,
}

impl FirstRepeat {
    pub(super) fn new(start: usize) -> Self {
        Self { row: None, unread: start..start + LOOKED_AT }
    }

    pub(super) fn read(&mut self, held: Held, run: Run) -> Option<usize> {
        let rows = self.unread.start..self.unread.end.min(held.end());
        if self.row.is_none() && !rows.is_empty() {
            self.unread.start = rows.end;
            self.row = dispatch!(run.level, _simd => first_repeat(held, rows));
        }
        self.row
    }
}

#[inline(always)]
fn first_repeat(held: Held, rows: Range<usize>) -> Option<usize> {
    let mut buffer = [0.0; LAGS + CHUNK];
    for chunk in pieces(rows.start.max(LAGS)..rows.end, CHUNK) {
        let values = held.floats(chunk.start - LAGS..chunk.end, &mut buffer);
        let recurs = |place: usize| {
            let value = values[place + LAGS];
            (values[place] == value) | (values[place + 1] == value) | (values[place + 2] == value)
        };
        let places = 0..values.len() - LAGS;
        if places.clone().map(|place| u64::from(recurs(place))).sum::<u64>() > 0 {
            return places.clone().position(recurs).map(|place| chunk.start + place);
        }
    }
    None
}

/// The lattice of a sample of the first values, which then must hold the others.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Repeats {
    sample: FirstFloats,
    /// The lattice, and how far a value may miss it.
    fit: Option<(CommonStep, f64)>,
    /// While the sample grows, the last value. Only a change of value is evidence.
    last: Option<f64>,
    misses: u8,
}

impl Repeats {
    pub(super) fn new(firsts: [f64; 2]) -> Option<Self> {
        Some(Self { sample: FirstFloats::new(firsts), fit: None, last: Some(firsts[1]), misses: 0 })
    }

    pub(super) fn lattice(&self) -> Option<Lattice> {
        self.fit.as_ref().map(|(divisor, _)| divisor.lattice())
    }

    #[inline(always)]
    fn admit(&mut self, value: f64, row: usize) -> Outcome {
        let Some((divisor, error)) = &mut self.fit else { return Outcome::Kept };
        if divisor.holds(value, *error) {
            return Outcome::Kept;
        }
        for allowed in [*error, GROWTH * *error] {
            let mut wider = divisor.clone();
            let outcome = wider.admit(value, allowed, row);
            // A finer step may be that of the last bit, and only a new fit can tell.
            if outcome != Outcome::Refuted && wider.lattice().scale < 1.5 * divisor.lattice().scale
            {
                (*divisor, *error) = (wider, allowed);
                return outcome;
            }
        }
        Outcome::Refuted
    }
}

impl Guess for Repeats {
    #[inline(always)]
    fn agrees(&self, value: f64) -> bool {
        match (self.last, &self.fit) {
            (None, Some((divisor, error))) => divisor.holds(value, *error),
            (last, _) => last == Some(value),
        }
    }

    #[inline(always)]
    fn revise(&mut self, value: f64, row: usize) -> Outcome {
        let outcome = self.admit(value, row);
        let missed = outcome == Outcome::Refuted;
        self.misses += u8::from(missed);
        if self.misses > MOST_MISSES {
            return Outcome::Refuted;
        }
        match self.last.replace(value) {
            Some(_) => {}
            None if missed => self.sample.reopen(),
            None => {
                self.last = None;
                return outcome;
            }
        }
        self.sample.add(value);
        if !missed && !self.sample.is_due() {
            return outcome;
        }
        let Finding { fit, is_final } = self.sample.fit();
        // After a miss, the next values must bear the new fit out.
        self.last = (!is_final || (missed && fit.is_some())).then_some(value);
        match (std::mem::replace(&mut self.fit, fit), &self.fit, is_final) {
            (_, None, true) => Outcome::Refuted,
            (None, None, false) => Outcome::Kept,
            _ => Outcome::Changed,
        }
    }
}
