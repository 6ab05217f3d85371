//! Turns a snapped series into the heights, margins and times that kernels read. The work is
//! incremental, so a stream pays only for new rows.

mod margin;
mod sizes;
mod time_error;
mod trend;
mod units;
mod view;

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, pieces, resize};

use crate::rule::Kind;
use crate::series::{Clock, EXACT_BELOW, Series, Values};
use margin::Margin;
pub(crate) use margin::ROUNDING;
pub(crate) use sizes::Resolution;
use sizes::Sizes;
use time_error::TimeError;
use units::CommonDivisors;
pub(crate) use view::{Axis, LEAF, Prepared, Stamp, lanes, load};

/// Rows that one thread converts or measures at a time.
const BLOCK: usize = 16384;

/// How values become heights. It changes no edge. If new rows change it, all are converted again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Conversion {
    /// Heights are values times two to this power.
    exponent: i32,
    /// Integers are too far apart for floats to keep their order, so heights are ranks.
    ranked: bool,
    /// Integers at even times lose this much a row.
    slope: i64,
    uneven: bool,
    wide_ticks: bool,
}

/// All that is derived from a series before its edges are sought.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preparation {
    kind: Kind,
    rows: usize,
    conversion: Conversion,
    origin: Option<i64>,
    units: CommonDivisors,
    margin: Margin,
    sizes: Sizes,
    /// Empty where the values serve as they are.
    heights: Vec<f64>,
    time_error: TimeError,
}

impl Preparation {
    pub(crate) fn empty(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(crate) fn new(series: &Series, kind: Kind, run: Run) -> Result<Self> {
        let mut preparation = Self::empty(kind);
        if kind == Kind::Natural && series.is_whole() && matches!(series.clock, Clock::Rows) {
            preparation.conversion.slope = trend::slope(series);
        }
        preparation.extend(series, None, run)?;
        Ok(preparation)
    }

    /// Takes in the rows that `series` has gained since the last call. A stream gives the
    /// `resolution` of all its rows, dropped ones too. Returns the first row that is new or has changed.
    pub(crate) fn extend(
        &mut self,
        series: &Series,
        resolution: Option<&Resolution>,
        run: Run,
    ) -> Result<usize> {
        let uneven = self.kind == Kind::Natural && !matches!(series.clock, Clock::Rows);
        let wide_ticks = uneven && matches!(Axis::uneven(&series.clock), Axis::WideTicks(_));
        let mut conversion = Conversion { uneven, wide_ticks, ..self.conversion };
        loop {
            if conversion != self.conversion || conversion.ranked {
                *self = Self { conversion, ..Self::empty(self.kind) };
            }
            conversion = self.measure(series, run)?;
            if conversion == self.conversion {
                break;
            }
        }
        let margin = self.find_margin(series, resolution, run)?;
        let mut changed = if margin.relative == self.margin.relative { self.rows } else { 0 };
        if let (Clock::Real(times), true) = (&series.clock, uneven) {
            let heights = self.borrowable(series).unwrap_or(&self.heights);
            changed = changed.min(self.time_error.extend(times, heights, run)?);
        }
        (self.margin, self.rows) = (margin, series.len());
        Ok(changed)
    }

    /// The view that kernels need. `series` is the one last passed to [`Self::extend`].
    pub(crate) fn prepared<'a>(&'a self, series: &'a Series<'a>) -> Prepared<'a> {
        let axis = match self.kind {
            Kind::Horizontal => Axis::Level,
            Kind::Natural => Axis::uneven(&series.clock),
        };
        let heights = self.borrowable(series).unwrap_or(&self.heights);
        let (margin, largest) = (self.margin, self.sizes.largest);
        let time_error = &self.time_error.tops[..];
        let last_leaf = [view::last_leaf(heights, f64::NAN), view::last_leaf(time_error, 0.0)];
        Prepared { series, heights, time_error, axis, margin, largest, last_leaf }
    }

    fn find_margin(
        &mut self,
        series: &Series,
        resolution: Option<&Resolution>,
        run: Run,
    ) -> Result<Margin> {
        let (steps, exponent) =
            (matches!(series.values, Values::Steps(..)), self.conversion.exponent);
        if self.kind == Kind::Horizontal {
            return Ok(Margin::default());
        }
        if !steps && !series.is_whole() {
            let scaled = |all: &Resolution| all.sizes.resolution().map(|bits| bits + exponent);
            return Ok(Margin::of_floats(resolution.map_or(self.sizes.resolution(), scaled)));
        }
        if let Clock::Real(_) = series.clock {
            return Ok(Margin::of_floats(Some(exponent)));
        }
        // A sample under a line misses it by at least one step of the values, over the steps of time.
        let duration = series.clock.between(0, series.len().saturating_sub(1)).max(1.0);
        let mut margin = Margin::of_integers(self.sizes.largest, 1.0 / duration);
        if margin.needs_sifting() {
            let [values, times] = self.units.extend(series, run)?;
            margin = Margin::of_integers(self.sizes.largest, values * times / duration);
        }
        // Exact arithmetic is slow on dense graphs. Floats do without, and settle ties as floats.
        Ok(if steps && margin.needs_sifting() { Margin::of_floats(None) } else { margin })
    }

    fn borrowable<'a>(&self, series: &'a Series) -> Option<&'a [f64]> {
        series.as_heights().filter(|_| self.conversion.exponent == 0)
    }

    /// Converts and measures the new rows. Returns the conversion that they call for.
    fn measure(&mut self, series: &Series, run: Run) -> Result<Conversion> {
        let mut conversion = self.conversion;
        if conversion.ranked {
            self.heights = series.ranked(run)?;
            return Ok(conversion);
        }
        let sizes = match self.borrowable(series) {
            Some(heights) => run.map(pieces(self.rows..series.len(), BLOCK), |rows| {
                Ok(dispatch!(run.level, simd => Sizes::of(simd, &heights[rows])))
            })?,
            None => self.convert(series, run)?,
        };
        self.sizes = sizes.into_iter().fold(self.sizes, Sizes::then);
        if self.sizes.largest.is_infinite() {
            series.check_finite()?;
            conversion.exponent = 0;
        } else if self.kind == Kind::Natural {
            conversion.exponent = (conversion.exponent + self.sizes.rescaling()).min(1000);
        } else {
            conversion.ranked = self.origin.is_some() && self.sizes.largest >= EXACT_BELOW;
        }
        Ok(conversion)
    }

    /// Writes the heights of the new rows, and returns the sizes of each block of them.
    fn convert(&mut self, series: &Series, run: Run) -> Result<Vec<Sizes>> {
        let start = self.rows;
        if self.origin.is_none() {
            self.origin = series.slice(start..series.len()).origin();
        }
        let (origin, scale) = (self.origin.unwrap_or(0), 2f64.powi(self.conversion.exponent));
        let slope = self.conversion.slope;
        resize(&mut self.heights, series.len(), 0.0)?;
        let blocks =
            self.heights[start..].chunks_mut(BLOCK).zip((start..series.len()).step_by(BLOCK));
        run.map(blocks, |(heights, start)| {
            Ok(dispatch!(run.level, simd => {
                match slope {
                    0 => series.write_heights(start, origin, heights),
                    _ => trend::write(series, start, origin, slope, heights),
                }
                if scale != 1.0 {
                    heights.iter_mut().for_each(|height| *height *= scale);
                }
                Sizes::of(simd, heights)
            }))
        })
    }
}
