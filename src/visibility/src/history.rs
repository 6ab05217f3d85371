//! The rows that a stream holds.

use std::borrow::Cow;
use std::ops::Range;

use visiplex_runtime::{Result, collected, filled, reserve};

use crate::clock::{Clock, NO_MONTH};
use crate::series::{Series, Values};

impl Series<'static> {
    /// A series whose type the first values that are appended will set.
    pub(crate) fn empty() -> Self {
        Values::Ints(Vec::new().into()).into()
    }

    /// Adds rows, in a type that holds both, as joining arrays in NumPy would. Returns whether the
    /// earlier rows are stored as before. After an error, call [`Self::keep`] on those.
    pub(crate) fn append(&mut self, new: &Series) -> Result<bool> {
        let (held, rows) = (self.len(), 0..new.len());
        let informative = rows.clone().any(|row| new.is_present(row));
        let mut as_before = !(informative && self.widen_for(new)?);
        match (&mut self.values, &new.values) {
            (Values::Doubles(values), Values::Doubles(more)) => {
                extend(values, more.iter().copied())
            }
            (Values::Doubles(values), _) => extend(values, rows.clone().map(|row| new.float(row))),
            (Values::Singles(values), _) => {
                extend(values, rows.clone().map(|row| new.float(row) as f32))
            }
            (Values::Longs(values), _) => {
                extend(values, rows.clone().map(|row| new.whole(row).unwrap_or(0)))
            }
            (Values::Ints(values), _) => extend(values, rows.clone().map(|_| 0)),
            (Values::Steps(..), _) => unreachable!("a history is never snapped in place"),
        }?;
        let keeps_nan = matches!(self.values, Values::Doubles(_) | Values::Singles(_));
        if self.masked.is_none() && (new.masked.is_some() || !(informative || keeps_nan)) {
            (self.masked, as_before) = (Some(filled(held, false)?.into()), false);
        }
        if let Some(masked) = &mut self.masked {
            extend(masked, rows.map(|row| !new.is_present(row)))?;
        }
        Ok(self.append_times(&new.clock, held)? && as_before)
    }

    /// Keeps only some consecutive rows. It needs no memory, and so cannot fail.
    pub(crate) fn keep(&mut self, rows: Range<usize>) {
        fn keep<T: Copy>(items: &mut Cow<[T]>, rows: &Range<usize>) {
            items.to_mut().truncate(rows.end);
            items.to_mut().drain(..rows.start);
        }
        match &mut self.values {
            Values::Doubles(values) => keep(values, &rows),
            Values::Singles(values) => keep(values, &rows),
            Values::Longs(values) => keep(values, &rows),
            Values::Ints(values) => keep(values, &rows),
            Values::Steps(..) => unreachable!("a history is never snapped in place"),
        }
        self.masked.iter_mut().for_each(|masked| keep(masked, &rows));
        match &mut self.clock {
            Clock::Rows => {}
            Clock::Ticks(ticks) => keep(ticks, &rows),
            Clock::Real(times) => keep(times, &rows),
            Clock::Dates { ticks, months } => {
                [ticks, months].into_iter().for_each(|c| keep(c, &rows))
            }
        }
    }

    /// Returns whether the type had to change.
    fn widen_for(&mut self, new: &Series) -> Result<bool> {
        let held = self.len();
        // The values are `Ints` only until the first one arrives.
        self.values = match (&self.values, &new.values) {
            (Values::Doubles(_), _)
            | (Values::Singles(_), Values::Singles(_))
            | (Values::Longs(_), Values::Longs(_) | Values::Ints(_)) => return Ok(false),
            (Values::Ints(_), Values::Singles(_)) => Values::Singles(filled(held, 0.0)?.into()),
            (Values::Ints(_), Values::Longs(_) | Values::Ints(_)) => {
                Values::Longs(filled(held, 0)?.into())
            }
            _ => Values::Doubles(collected((0..held).map(|row| self.float(row)))?.into()),
        };
        Ok(true)
    }

    /// Returns whether the earlier times are stored as before.
    fn append_times(&mut self, new: &Clock, held: usize) -> Result<bool> {
        let mut as_before = true;
        if held == 0 {
            self.clock = new.gather(&[]).map(|empty| match new {
                Clock::Rows => Clock::Rows,
                _ => empty,
            })?;
        } else if let (Clock::Ticks(ticks), Clock::Real(_)) = (&self.clock, new) {
            self.clock = Clock::Real(collected(ticks.iter().map(|&tick| tick as f64))?.into());
            as_before = false;
        }
        let (whole, more_months) = match new {
            Clock::Rows => return Ok(true),
            Clock::Real(_) => (&[][..], &[][..]),
            Clock::Ticks(ticks) => (&ticks[..], &[][..]),
            Clock::Dates { ticks, months } => (&ticks[..], &months[..]),
        };
        match (&mut self.clock, new) {
            (Clock::Rows, _) => {}
            (Clock::Real(times), Clock::Real(more)) => extend(times, more.iter().copied())?,
            (Clock::Real(times), _) => extend(times, whole.iter().map(|&tick| tick as f64))?,
            (Clock::Ticks(ticks), _) => extend(ticks, whole.iter().copied())?,
            (Clock::Dates { ticks, months }, _) => {
                extend(ticks, whole.iter().copied())?;
                extend(
                    months,
                    (0..whole.len()).map(|row| *more_months.get(row).unwrap_or(&NO_MONTH)),
                )?;
            }
        }
        Ok(as_before)
    }
}

fn extend<T: Copy>(items: &mut Cow<[T]>, more: impl ExactSizeIterator<Item = T>) -> Result<()> {
    reserve(items.to_mut(), more.len())?;
    items.to_mut().extend(more);
    Ok(())
}
