//! Reads values in order, and keeps a guess at their lattice up to date.
//!
//! Nearly every value agrees with the guess, which vectors check. The few that do not are taken
//! one by one. So the guess after any row is the same in whatever pieces the rows came.

use std::ops::Range;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};
use visiplex_runtime::{Result, Run, pieces};

use crate::series::Series;

/// Rows that are checked together.
pub(super) const CHUNK: usize = 64;
/// Rows that one thread checks at a time.
const BLOCK: usize = 32768;

/// A series that may have lost its first rows, as that of a stream does. Rows count those too.
#[derive(Clone, Copy)]
pub(crate) struct Held<'a> {
    pub series: &'a Series<'a>,
    pub dropped: usize,
}

impl Held<'_> {
    pub(crate) fn end(&self) -> usize {
        self.dropped + self.series.len()
    }

    /// Some rows as floats, with NaN for the missing ones.
    #[inline(always)]
    pub(crate) fn floats<'b>(&'b self, rows: Range<usize>, buffer: &'b mut [f64]) -> &'b [f64] {
        let start = rows.start - self.dropped;
        if let Some(values) = self.series.as_heights() {
            return &values[start..][..rows.len()];
        }
        self.series.write_heights(start, 0, &mut buffer[..rows.len()]);
        &buffer[..rows.len()]
    }

    fn value(&self, row: usize) -> f64 {
        let row = row - self.dropped;
        if self.series.is_present(row) { self.series.float(row) } else { f64::NAN }
    }
}

/// What one value did to a guess.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// Earlier values keep their whole steps.
    Kept,
    /// They may have other steps, or none.
    Changed,
    /// No later value can save the guess.
    Refuted,
}

/// A guess at the lattice of the values so far.
pub(super) trait Guess: Sync {
    /// Whether the value, which is not NaN, agrees and teaches nothing. It must not branch.
    fn agrees(&self, value: f64) -> bool;

    /// Takes in a value that does not agree.
    fn revise(&mut self, value: f64, row: usize) -> Outcome;

    /// Whether the rows of this chunk go unread.
    fn skips(&self, _chunk: usize) -> bool {
        false
    }

    /// Whether no later value matters.
    fn is_settled(&self) -> bool {
        false
    }
}

/// A guess, and how far it has read.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Scan<G> {
    /// `None` once it is refuted.
    pub guess: Option<G>,
    /// The last row that changed it.
    pub changed: usize,
    rows: usize,
}

impl<G: Guess> Scan<G> {
    /// A guess that holds for so many rows.
    pub(super) fn new(guess: Option<G>, rows: usize) -> Self {
        Self { guess, changed: 0, rows }
    }

    /// Reads the rows that are new.
    pub(super) fn read(&mut self, held: Held, run: Run) -> Result<&Self> {
        // Growing strides waste little on a guess that is about to fail.
        let mut stride = BLOCK;
        while self.rows < held.end()
            && let Some(guess) = &self.guess
            && !guess.is_settled()
        {
            let rows = self.rows..held.end().min(self.rows + stride);
            let dissent = |rows| dispatch!(run.level, _simd => first_dissent(guess, held, rows));
            let found = if rows.len() <= BLOCK {
                dissent(rows.clone())
            } else {
                let blocks = run.map(pieces(rows.clone(), BLOCK), |rows| Ok(dissent(rows)))?;
                blocks.into_iter().flatten().next()
            };
            self.rows = found.unwrap_or(rows.end);
            stride = if found.is_some() { BLOCK } else { stride.saturating_mul(8) };
            dispatch!(run.level, _simd => self.revise(held));
            run.check()?;
        }
        Ok(self)
    }

    /// Takes values one by one, until one agrees.
    #[inline(always)]
    fn revise(&mut self, held: Held) {
        while self.rows < held.end()
            && let Some(guess) = &mut self.guess
            && !guess.is_settled()
        {
            let (row, value) = (self.rows, held.value(self.rows));
            self.rows += 1;
            if value.is_nan() || guess.skips(row / CHUNK) || guess.agrees(value) {
                return;
            }
            match guess.revise(value, row) {
                Outcome::Kept => {}
                Outcome::Changed => self.changed = row,
                Outcome::Refuted => (self.guess, self.changed) = (None, row),
            }
        }
    }
}

#[inline(always)]
fn first_dissent(guess: &impl Guess, held: Held, rows: Range<usize>) -> Option<usize> {
    let mut buffer = [0.0; CHUNK];
    for chunk in pieces(rows, CHUNK) {
        if guess.skips(chunk.start / CHUNK) {
            continue;
        }
        let values = held.floats(chunk.clone(), &mut buffer);
        let dissents = |&value: &f64| !(value.is_nan() | guess.agrees(value));
        if values.iter().map(|value| u64::from(dissents(value))).sum::<u64>() > 0 {
            return values.iter().position(dissents).map(|place| chunk.start + place);
        }
    }
    None
}
