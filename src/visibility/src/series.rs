//! A series as its owner stores it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use visiplex_runtime::{Error, Result, collected};

/// Integers of this size or more may round when they become floats.
pub(crate) const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// The values of a series. Their type decides what counts as a tie.
#[derive(Clone, Debug)]
pub enum Values<'a> {
    /// Known to their last few bits. NaN is missing.
    Doubles(Cow<'a, [f64]>),
    /// Read as decimals where they all are short ones. NaN is missing.
    Singles(Cow<'a, [f32]>),
    /// Exact.
    Longs(Cow<'a, [i64]>),
    /// Exact.
    Ints(Cow<'a, [i32]>),
}

/// Maps the slice of any variant to a slice of the same variant.
macro_rules! same_type {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            Values::Doubles($slice) => Values::Doubles($body.into()),
            Values::Singles($slice) => Values::Singles($body.into()),
            Values::Longs($slice) => Values::Longs($body.into()),
            Values::Ints($slice) => Values::Ints($body.into()),
        }
    };
}

/// When the samples were taken. Times must rise.
#[derive(Clone, Debug, Default)]
pub enum Clock<'a> {
    /// One step a row.
    #[default]
    Rows,
    /// Whole numbers, subtracted exactly.
    Ticks(Cow<'a, [i64]>),
    /// Known to their last few bits.
    Real(Cow<'a, [f64]>),
}

impl Clock<'_> {
    /// The time from row `a` to row `b`.
    #[inline(always)]
    pub fn between(&self, a: usize, b: usize) -> f64 {
        match self {
            Self::Rows => b as f64 - a as f64,
            Self::Ticks(ticks) => difference(ticks[a], ticks[b]),
            Self::Real(times) => times[b] - times[a],
        }
    }

    /// The times of some consecutive rows.
    pub fn slice(&self, rows: Range<usize>) -> Clock<'_> {
        match self {
            Self::Rows => Clock::Rows,
            Self::Ticks(ticks) => Clock::Ticks(ticks[rows].into()),
            Self::Real(times) => Clock::Real(times[rows].into()),
        }
    }

    /// The times of some rising rows.
    pub fn select(&self, rows: &[usize]) -> Clock<'static> {
        match self {
            Self::Rows => Clock::Ticks(rows.iter().map(|&row| row as i64).collect()),
            Self::Ticks(ticks) => Clock::Ticks(gather(ticks, rows).into()),
            Self::Real(times) => Clock::Real(gather(times, rows).into()),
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
        match &self.values {
            Values::Doubles(values) => values.len(),
            Values::Singles(values) => values.len(),
            Values::Longs(values) => values.len(),
            Values::Ints(values) => values.len(),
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
        (match &self.values {
            Values::Doubles(values) => count(values, masked, f64::is_nan),
            Values::Singles(values) => count(values, masked, f32::is_nan),
            _ => count(masked.unwrap_or_default(), None, |masked| masked),
        }) as usize
    }

    /// The value of a row, rounded to a float.
    #[inline]
    pub fn float(&self, row: usize) -> f64 {
        match &self.values {
            Values::Doubles(values) => values[row],
            Values::Singles(values) => values[row].into(),
            Values::Longs(values) => values[row] as f64,
            Values::Ints(values) => values[row].into(),
        }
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
        match &self.values {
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
            values: same_type!(&self.values, values => values[rows.clone()]),
            masked: self.masked.as_ref().map(|masked| masked[rows.clone()].into()),
            clock: self.clock.slice(rows),
        }
    }

    /// Some rising rows, at their own times.
    pub fn select(&self, rows: &[usize]) -> Series<'static> {
        Series {
            values: same_type!(&self.values, values => gather(values, rows)),
            masked: self.masked.as_ref().map(|masked| gather(masked, rows).into()),
            clock: self.clock.select(rows),
        }
    }

    /// The series with time running backwards.
    pub(crate) fn reversed(&self) -> Result<Series<'static>> {
        fn backwards<T: Copy>(items: &[T], turn: impl Fn(T) -> T) -> Result<Vec<T>> {
            collected(items.iter().rev().map(|&item| turn(item)))
        }
        let masked = self.masked.as_ref().map(|masked| backwards(masked, |m| m)).transpose()?;
        Ok(Series {
            values: same_type!(&self.values, values => backwards(values, |value| value)?),
            masked: masked.map(Cow::from),
            clock: match &self.clock {
                Clock::Rows => Clock::Rows,
                Clock::Ticks(ticks) => Clock::Ticks(backwards(ticks, |t| !t)?.into()),
                Clock::Real(times) => Clock::Real(backwards(times, |t| -t)?.into()),
            },
        })
    }

    /// The first integer that is present. Subtracting it keeps large integers exact as floats.
    pub(crate) fn origin(&self) -> Option<i64> {
        let Values::Longs(values) = &self.values else { return None };
        (0..self.len()).find(|&row| self.is_present(row)).map(|row| values[row])
    }

    /// Writes the rows from `start` as floats, with NaN for the missing ones.
    #[inline(always)]
    pub(crate) fn write_heights(&self, start: usize, origin: i64, heights: &mut [f64]) {
        let rows = start..start + heights.len();
        match &self.values {
            Values::Doubles(values) => heights.copy_from_slice(&values[rows]),
            Values::Singles(values) => convert(&values[rows], heights, f64::from),
            Values::Ints(values) => convert(&values[rows], heights, f64::from),
            Values::Longs(values) => write_offsets(&values[rows], origin, heights),
        }
        if let Some(masked) = &self.masked {
            for (height, &masked) in heights.iter_mut().zip(&masked[start..]) {
                *height = if masked { f64::NAN } else { *height };
            }
        }
    }

    /// Small numbers in the same order as the values: they have the same horizontal graph.
    pub(crate) fn ranks(&self) -> Vec<f64> {
        let mut rows: Vec<_> = (0..self.len()).filter(|&row| self.is_present(row)).collect();
        rows.sort_unstable_by(|&a, &b| self.compare(a, b));
        let mut ranks = vec![f64::NAN; self.len()];
        for (rank, equal) in rows.chunk_by(|&a, &b| self.compare(a, b).is_eq()).enumerate() {
            equal.iter().for_each(|&row| ranks[row] = rank as f64);
        }
        ranks
    }

    /// Refuses an infinite value, and names its row.
    pub fn check_finite(&self) -> Result<()> {
        let any = match &self.values {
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
fn difference(a: i64, b: i64) -> f64 {
    b.checked_sub(a).map_or_else(|| (i128::from(b) - i128::from(a)) as f64, |gap| gap as f64)
}

fn gather<T: Copy>(items: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| items[row]).collect()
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
