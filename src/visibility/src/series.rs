//! A series as its owner stores it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use visiplex_runtime::{Error, Result, Run, collected, filled};

pub(crate) use crate::clock::Clock;
use crate::lattice::Lattice;

/// Integers of this size or more may round when they become floats.
pub(crate) const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// The values of a series.
#[derive(Clone, Debug)]
pub enum Values<'a> {
    /// Known to their last few bits. NaN is missing.
    Doubles(Cow<'a, [f64]>),
    /// Read as if widened. NaN is missing.
    Singles(Cow<'a, [f32]>),
    /// Exact.
    Longs(Cow<'a, [i64]>),
    /// Exact.
    Ints(Cow<'a, [i32]>),
    /// Other values, read as the whole steps of a lattice. Only [`Series::snapped`] makes these.
    Steps(Box<Values<'a>>, Lattice),
}

/// Maps the slice of any variant to a slice of the same variant.
macro_rules! same_type {
    ($values:expr, $slice:ident => $body:expr) => {{
        let (stored, lattice) = $values.stored();
        let stored = match stored {
            Values::Doubles($slice) => Values::Doubles($body.into()),
            Values::Singles($slice) => Values::Singles($body.into()),
            Values::Longs($slice) => Values::Longs($body.into()),
            Values::Ints($slice) => Values::Ints($body.into()),
            Values::Steps(..) => unreachable!("a series is snapped once"),
        };
        stored.on(lattice)
    }};
}

impl<'a> Values<'a> {
    /// The values as their owner stores them, and the lattice on which they are read.
    #[inline(always)]
    fn stored(&self) -> (&Self, Option<Lattice>) {
        match self {
            Self::Steps(values, lattice) => (values, Some(*lattice)),
            _ => (self, None),
        }
    }

    /// The values, read on a lattice if there is one.
    pub(crate) fn on(self, lattice: Option<Lattice>) -> Self {
        match lattice {
            Some(lattice) => Self::Steps(Box::new(self), lattice),
            None => self,
        }
    }
}

/// Values at times. A missing value keeps its row, but is no node and blocks nothing.
#[derive(Clone, Debug)]
pub struct Series<'a> {
    /// One value a row.
    pub values: Values<'a>,
    /// True at the rows that are missing, whatever their value.
    pub masked: Option<Cow<'a, [bool]>>,
    /// One time a row.
    pub clock: Clock<'a>,
}

impl<'a> From<Values<'a>> for Series<'a> {
    fn from(values: Values<'a>) -> Self {
        Self { values, masked: None, clock: Clock::Rows }
    }
}

impl Series<'_> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self.values.stored().0 {
            Values::Doubles(values) => values.len(),
            Values::Singles(values) => values.len(),
            Values::Longs(values) => values.len(),
            Values::Ints(values) => values.len(),
            Values::Steps(..) => unreachable!("a series is snapped once"),
        }
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the values are integers.
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.values, Values::Longs(_) | Values::Ints(_))
    }

    /// Whether the row has a value.
    #[inline]
    pub fn is_present(&self, row: usize) -> bool {
        !self.masked.as_ref().is_some_and(|masked| masked[row]) && !self.float(row).is_nan()
    }

    /// The number of rows that have no value.
    #[inline(always)]
    pub fn missing(&self) -> usize {
        #[inline(always)]
        fn count<T: Copy>(items: &[T], masked: Option<&[bool]>, is_nan: impl Fn(T) -> bool) -> u32 {
            match masked {
                None => items.iter().map(|&item| u32::from(is_nan(item))).sum(),
                Some(masked) => items
                    .iter()
                    .zip(masked)
                    .map(|(&item, &masked)| u32::from(masked | is_nan(item)))
                    .sum(),
            }
        }
        let masked = self.masked.as_deref();
        (match self.values.stored().0 {
            Values::Doubles(values) => count(values, masked, f64::is_nan),
            Values::Singles(values) => count(values, masked, f32::is_nan),
            _ => count(masked.unwrap_or_default(), None, |masked| masked),
        }) as usize
    }

    /// The value of a row, rounded to a float. On a lattice, its whole steps.
    #[inline]
    pub fn float(&self, row: usize) -> f64 {
        let (stored, lattice) = self.values.stored();
        let value = match stored {
            Values::Doubles(values) => values[row],
            Values::Singles(values) => values[row].into(),
            Values::Longs(values) => values[row] as f64,
            Values::Ints(values) => values[row].into(),
            Values::Steps(..) => unreachable!("a series is snapped once"),
        };
        lattice.map_or(value, |lattice| lattice.steps(value))
    }

    /// The value of a row, if the series holds integers.
    #[inline]
    pub fn whole(&self, row: usize) -> Option<i64> {
        match &self.values {
            Values::Longs(values) => Some(values[row]),
            Values::Ints(values) => Some(values[row].into()),
            _ => None,
        }
    }

    /// The value at `b` minus that at `a`. Its sign is exact for integers of any size.
    #[inline]
    pub fn rise(&self, a: usize, b: usize) -> f64 {
        match self.values.stored().0 {
            Values::Longs(values) => difference(values[a], values[b]),
            _ => self.float(b) - self.float(a),
        }
    }

    /// How the value at `a` compares with that at `b`. Both must be present.
    #[inline]
    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        0.0.partial_cmp(&self.rise(a, b)).unwrap_or(Ordering::Equal)
    }

    /// Some consecutive rows, without a copy.
    pub fn slice(&self, rows: Range<usize>) -> Series<'_> {
        Series {
            values: same_type!(self.values, values => values[rows.clone()]),
            masked: self.masked.as_ref().map(|masked| masked[rows.clone()].into()),
            clock: self.clock.slice(rows),
        }
    }

    /// Some rising rows, at their own times.
    pub fn gather(&self, rows: &[usize]) -> Result<Series<'static>> {
        let masked = self.masked.as_ref().map(|masked| gather(masked, rows)).transpose()?;
        Ok(Series {
            values: same_type!(self.values, values => gather(values, rows)?),
            masked: masked.map(Cow::from),
            clock: self.clock.gather(rows)?,
        })
    }

    /// The first integer that is present. Subtracting it keeps large integers exact as floats.
    pub(crate) fn origin(&self) -> Option<i64> {
        let Values::Longs(values) = self.values.stored().0 else { return None };
        (0..self.len()).find(|&row| self.is_present(row)).map(|row| values[row])
    }

    /// The values, if they serve as heights just as they are stored.
    #[inline(always)]
    pub(crate) fn as_heights(&self) -> Option<&[f64]> {
        match (&self.values, &self.masked) {
            (Values::Doubles(values), None) => Some(values),
            _ => None,
        }
    }

    /// Writes the rows from `start` as floats, with NaN for the missing ones.
    #[inline(always)]
    pub(crate) fn write_heights(&self, start: usize, origin: i64, heights: &mut [f64]) {
        let rows = start..start + heights.len();
        match self.values.stored() {
            (Values::Doubles(values), None) => heights.copy_from_slice(&values[rows]),
            (Values::Singles(values), None) => convert(&values[rows], heights, f64::from),
            (Values::Doubles(values), Some(lattice)) => {
                convert(&values[rows], heights, |value| lattice.steps(value));
            }
            (Values::Singles(values), Some(lattice)) => {
                convert(&values[rows], heights, |value| lattice.steps(value.into()));
            }
            (Values::Ints(values), _) => convert(&values[rows], heights, f64::from),
            (Values::Longs(values), _) => write_offsets(&values[rows], origin, heights),
            (Values::Steps(..), _) => unreachable!("a series is snapped once"),
        }
        if let Some(masked) = &self.masked {
            for (height, &masked) in heights.iter_mut().zip(&masked[start..]) {
                *height = if masked { f64::NAN } else { *height };
            }
        }
    }

    /// All rows as floats, with NaN for the missing ones. Integers of 64 bits are counted from the
    /// first, which keeps their differences exact.
    pub fn offsets(&self) -> Result<Vec<f64>> {
        let mut heights = filled(self.len(), 0.0)?;
        self.write_heights(0, self.origin().unwrap_or(0), &mut heights);
        Ok(heights)
    }

    /// Small numbers in the same order as the values, which are integers:
    /// they have the same horizontal graph.
    pub(crate) fn ranked(&self, run: Run) -> Result<Vec<f64>> {
        let present = (0..self.len()).filter(|&row| self.is_present(row));
        let mut sorted = collected(present.filter_map(|row| Some((self.whole(row)?, row))))?;
        run.sort_by(&mut sorted, &|a, b| a.0.cmp(&b.0))?;
        let mut ranks = filled(self.len(), f64::NAN)?;
        for (rank, equal) in sorted.chunk_by(|a, b| a.0 == b.0).enumerate() {
            equal.iter().for_each(|&(_, row)| ranks[row] = rank as f64);
        }
        Ok(ranks)
    }

    /// Refuses an infinite value, and names its row.
    pub fn check_finite(&self) -> Result<()> {
        let any = match self.values.stored().0 {
            Values::Doubles(values) => {
                values.iter().fold(false, |any, value| any | value.is_infinite())
            }
            Values::Singles(values) => {
                values.iter().fold(false, |any, value| any | value.is_infinite())
            }
            _ => false,
        };
        let infinite = |&row: &usize| self.float(row).is_infinite() && self.is_present(row);
        (0..if any { self.len() } else { 0 }).find(infinite).map_or(Ok(()), |row| {
            Err(Error::Input(format!(
                "values must be finite, but row {row} is {}. Use NaN for a missing value.",
                self.float(row)
            )))
        })
    }
}

/// `b - a` with no overflow, rounded once.
#[inline(always)]
pub(crate) fn difference(a: i64, b: i64) -> f64 {
    b.checked_sub(a).map_or_else(|| (i128::from(b) - i128::from(a)) as f64, |gap| gap as f64)
}

pub(crate) fn gather<T: Copy>(items: &[T], rows: &[usize]) -> Result<Vec<T>> {
    collected(rows.iter().map(|&row| items[row]))
}

#[inline(always)]
fn convert<T: Copy>(values: &[T], heights: &mut [f64], height: impl Fn(T) -> f64) {
    for (slot, &value) in heights.iter_mut().zip(values) {
        *slot = height(value);
    }
}

/// Writes `value - origin` for each value.
#[inline(always)]
fn write_offsets(values: &[i64], origin: i64, heights: &mut [f64]) {
    // Most vector units cannot convert 64-bit integers, but a small one can be added to the
    // mantissa of a float whose last bit is worth 1.
    const CARRIER: f64 = (3u64 << 51) as f64;
    let mut large = (origin.unsigned_abs() + (1 << 51)) >> 63;
    for (height, value) in heights.iter_mut().zip(values) {
        let offset = value.wrapping_sub(origin);
        large |= offset.wrapping_add(1 << 51) as u64 >> 52;
        *height = f64::from_bits(CARRIER.to_bits().wrapping_add_signed(offset)) - CARRIER;
    }
    if large != 0 {
        convert(values, heights, |value| difference(origin, value));
    }
}
