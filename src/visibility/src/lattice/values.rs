//! Chooses among the guesses at the lattice of some floats.

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};
use visiplex_runtime::{Result, Run};

use super::Lattice;
use super::decimals::{COMPUTED, DOUBLES, Decimals, SINGLES};
use super::divisor::Rounded;
use super::repeats::{FirstRepeat, Repeats};
use super::scan::{Guess, Held, Outcome, Scan};
use crate::rule::Kind;

/// The guess that all values are equal. The first two that differ start the other guesses.
#[derive(Clone, Debug, Deserialize, Serialize)]
struct Constant {
    first: f64,
    second: Option<(usize, f64)>,
}

impl Guess for Constant {
    #[inline(always)]
    fn agrees(&self, value: f64) -> bool {
        value == self.first
    }

    fn revise(&mut self, value: f64, row: usize) -> Outcome {
        if self.first.is_nan() {
            self.first = value;
        } else {
            self.second = Some((row, value));
        }
        Outcome::Kept
    }

    fn is_settled(&self) -> bool {
        self.second.is_some()
    }
}

/// The search for the lattice of floats. A guess reads rows only once those before it have failed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct ValueSearch {
    constant: Scan<Constant>,
    doubles: Option<Scan<Decimals<DOUBLES>>>,
    singles: Option<Scan<Decimals<SINGLES>>>,
    decimals: Option<Scan<Decimals<COMPUTED>>>,
    first_repeat: Option<FirstRepeat>,
    repeats: Option<Scan<Repeats>>,
    rounded: Option<Scan<Rounded>>,
}

impl Default for ValueSearch {
    fn default() -> Self {
        Self {
            constant: Scan::new(Some(Constant { first: f64::NAN, second: None }), 0),
            doubles: None,
            singles: None,
            decimals: None,
            first_repeat: None,
            repeats: None,
            rounded: None,
        }
    }
}

/// Starts guesses, has them read, and notes the last row that changed any.
struct Reader<'a> {
    held: Held<'a>,
    firsts: [f64; 2],
    start: usize,
    changed: usize,
    run: Run<'a>,
}

impl Reader<'_> {
    fn read<'g, G: Guess>(
        &mut self,
        scan: &'g mut Option<Scan<G>>,
        new: impl FnOnce([f64; 2]) -> Option<G>,
    ) -> Result<Option<&'g G>> {
        let scan = scan.get_or_insert_with(|| {
            Scan::new(dispatch!(self.run.level, _simd => new(self.firsts)), self.start)
        });
        let scan = scan.read(self.held, self.run)?;
        self.changed = self.changed.max(scan.changed);
        Ok(scan.guess.as_ref())
    }
}

impl ValueSearch {
    /// The lattice that this kind of graph needs, if any, and the last row that changed it.
    pub(super) fn read(
        &mut self,
        held: Held,
        kind: Kind,
        run: Run,
    ) -> Result<(Option<Lattice>, usize)> {
        let Some(mut reader) = self.reader(held, run)? else { return Ok((None, 0)) };
        // Decimals as they were written have lost no tie, and their order is all that counts.
        if kind == Kind::Horizontal
            && (reader.read(&mut self.doubles, Decimals::new)?.is_some()
                || reader.read(&mut self.singles, Decimals::new)?.is_some())
        {
            return Ok((None, reader.changed));
        }
        let decimals = reader.read(&mut self.decimals, Decimals::new)?;
        let doubtful = decimals.is_some_and(|decimals| decimals.doubtful);
        let decimal = decimals.and_then(Decimals::lattice);
        if decimal.is_some() && !doubtful {
            return Ok((decimal, reader.changed));
        }
        let lattice = match (decimal, self.of_any_step(&mut reader)?) {
            (Some(decimal), Some(other)) if 1.5 * other.scale < decimal.scale => Some(other),
            (decimal, other) => decimal.or(other),
        };
        Ok((lattice, reader.changed))
    }

    /// Has every guess read all rows, so that they may be dropped.
    pub(super) fn catch_up(&mut self, held: Held, run: Run) -> Result<()> {
        let Some(mut reader) = self.reader(held, run)? else { return Ok(()) };
        reader.read(&mut self.doubles, Decimals::new)?;
        reader.read(&mut self.singles, Decimals::new)?;
        reader.read(&mut self.decimals, Decimals::new)?;
        self.of_any_step(&mut reader)?;
        reader.read(&mut self.repeats, Repeats::new)?;
        reader.read(&mut self.rounded, Rounded::new).map(drop)
    }

    /// `None` while all values are equal.
    fn reader<'a>(&mut self, held: Held<'a>, run: Run<'a>) -> Result<Option<Reader<'a>>> {
        let constant = self.constant.read(held, run)?.guess.as_ref();
        Ok(constant.and_then(|&Constant { first, second }| {
            let (row, second) = second?;
            Some(Reader { held, firsts: [first, second], start: row + 1, changed: row, run })
        }))
    }

    fn of_any_step(&mut self, reader: &mut Reader) -> Result<Option<Lattice>> {
        let first_repeat = self.first_repeat.get_or_insert_with(|| FirstRepeat::new(reader.start));
        // Repeats come first. Rounded values also lie on the finer lattice of their last bit.
        if let Some(row) = first_repeat.read(reader.held, reader.run) {
            reader.changed = reader.changed.max(row);
            let repeats = reader.read(&mut self.repeats, Repeats::new)?;
            if let Some(lattice) = repeats.and_then(Repeats::lattice) {
                return Ok(Some(lattice));
            }
        }
        Ok(reader.read(&mut self.rounded, Rounded::new)?.map(|rounded| rounded.0.lattice()))
    }
}
