//! The slow and regular part of a series, which would hide local extremes from the graph.
//!
//! Seasons, a changing spread, level shifts and a trend are fitted in that order, each only if it
//! explains far more than the noise would. P-values are measured against all that was fitted. The
//! graph is changed only if some component is also large beside the noise.

mod anomaly;
mod equations;
mod harmonics;
mod seasons;
mod shifts;
mod spectrum;
mod spline;
mod spread;
mod trend;

use visiplex_runtime::{Result, Run, collected, filled};

use crate::record::Record;
use crate::stats::{
    correlation, deviation, mean, mean_of, places, range, robust_scale, variance_and_memory,
};
pub use anomaly::{fit_cycles, subtract_cycles};
use seasons::Season;
use spline::Shape;
pub(crate) use spread::SCALE_VARIANCE;
use spread::Spread;
use trend::Trend;

/// With fewer samples there is no telling ordinary from extreme.
const LEAST_SAMPLES: usize = 16;
/// A trend or season is large if its standard deviation is this share of the noise's.
const LARGE: f64 = 0.5;
/// A change of spread is large if its logarithm has this standard deviation.
const LARGE_SPREAD: f64 = 0.15;
const MOST_UNKNOWN_CYCLES: usize = 3;

/// What a baseline holds.
#[derive(Clone, Default)]
pub struct Components {
    /// 0 for no trend, 1 for a straight one and 2 for a curved one.
    pub trend: u8,
    /// How many level shifts.
    pub shifts: usize,
    /// The length of each cycle: in years for dated data, and otherwise in usual steps.
    pub cycles: Vec<f64>,
    /// Whether the spread changes.
    pub spread: bool,
}

#[derive(Default)]
pub(crate) struct Baseline {
    pub components: Components,
    /// The heights minus all that was fitted, and divided by the spread if that is a component.
    pub residuals: Vec<f64>,
    pub spread: Option<Spread>,
    /// The robust standard deviation of the residuals.
    pub scale: f64,
    /// Their lag-one correlation.
    pub memory: f64,
    /// The least scale that the rounding of the values allows.
    pub resolution: f64,
    /// How many numbers describe the trend and the seasons.
    pub parameters: usize,
    /// Many values sit at one end of the range, so nothing is fitted.
    pub is_bounded: bool,
    /// The series does not return to any level, like a random walk.
    pub wanders: bool,
    /// Its level or its spread moves much in the course of the record.
    pub drifts: bool,
    /// What to subtract for the graph, if a component is large.
    pub centre: Option<Vec<f64>>,
}

impl Baseline {
    pub fn fit(record: &Record, run: Run) -> Result<Option<Self>> {
        let (heights, times) = (&record.heights[..], &record.timeline.times[..]);
        if heights.len() < LEAST_SAMPLES || record.bounds.0 == record.bounds.1 {
            return Ok(None);
        }
        let resolution = resolution(heights);
        if is_bounded(record) {
            return Self::constant(heights, resolution).map(Some);
        }
        let mut rest = despiked(heights)?;
        let (mut seasons, rough) = find_seasons(record, &mut rest, run)?;
        // Steps are free of what the stiff trend has left.
        let mut spread = Spread::fit(times, &rest, 1.0, resolution)?;
        let factors = spread.as_ref().map(|spread| &spread.factors[..]);
        add(&mut rest, &rough.curve, 1.0);
        drop(rough);
        run.check()?;
        let mut trend = Trend::fit(times, &rest, factors, resolution)?;
        run.check()?;

        // One more round, on what is left of the real heights with the outliers clipped.
        let leave = |rest: &mut [f64], trend: &Trend, seasons: &[Season]| {
            rest.copy_from_slice(heights);
            add(rest, &trend.curve, -1.0);
            seasons.iter().for_each(|season| add(rest, &season.curve, -1.0));
        };
        leave(&mut rest, &trend, &seasons);
        trend::clip(&mut rest, factors, resolution);
        seasons.iter_mut().for_each(|season| season.refit(times, &mut rest, run));
        trend.refit(times, &rest, factors);
        leave(&mut rest, &trend, &seasons);
        run.check()?;

        if spread.is_some() {
            spread = Spread::fit(times, &rest, variance_and_memory(&rest).1, resolution)?;
        }

        let mut fit = Self { residuals: rest, spread, resolution, ..Self::default() };
        fit.measure()?;
        // A curve without noise would leave nothing but rounding errors to rank.
        let is_exact =
            deviation(&fit.residuals) < (0.1 * resolution).max(1e-9 * deviation(heights));
        fit.wanders = is_exact || trend.is_spurious(fit.memory);
        if fit.wanders {
            add(&mut fit.residuals, &trend.curve, 1.0);
            trend = Trend::of_shape(times, &fit.residuals, Shape::Line)?;
            add(&mut fit.residuals, &trend.curve, -1.0);
            fit.measure()?;
        }
        fit.conclude(record, trend, &seasons)?;
        Ok(Some(fit))
    }

    /// The heights for the graph, if they are not the real ones.
    pub fn levelled(&self, heights: &[f64]) -> Result<Option<Vec<f64>>> {
        let Some(centre) = &self.centre else { return Ok(None) };
        let mut levelled =
            collected(heights.iter().zip(centre).map(|(height, centre)| height - centre))?;
        divide(&mut levelled, self.factors());
        Ok(Some(levelled))
    }

    /// The spread at each sample, if it is a component.
    pub fn factors(&self) -> Option<&[f64]> {
        self.spread.as_ref().filter(|_| self.components.spread).map(|spread| &spread.factors[..])
    }

    /// How many independent samples would give as good a scale.
    pub fn effective_samples(&self) -> f64 {
        let square = self.memory * self.memory;
        self.residuals.len() as f64 * (1.0 - square) / (1.0 + square)
    }

    fn constant(heights: &[f64], resolution: f64) -> Result<Self> {
        let centre = mean(heights);
        let residuals = collected(heights.iter().map(|height| height - centre))?;
        let (variance, memory) = variance_and_memory(&residuals);
        Ok(Self {
            residuals,
            scale: variance.sqrt(),
            memory,
            resolution,
            parameters: 1,
            is_bounded: true,
            ..Self::default()
        })
    }

    /// Sets the scale and the memory, as they are once the spread is divided out.
    fn measure(&mut self) -> Result<()> {
        let mut even = collected(self.residuals.iter().copied())?;
        divide(&mut even, self.spread.as_ref().map(|spread| &spread.factors[..]));
        self.scale = robust_scale(&even).max(self.resolution);
        (1..even.len()).for_each(|at| even[at - 1] -= even[at]);
        even.pop();
        self.memory =
            correlation(self.scale.powi(2), robust_scale(&even).max(self.resolution).powi(2));
        Ok(())
    }

    /// Decides what is large, and so what the graph is freed from.
    fn conclude(&mut self, record: &Record, trend: Trend, seasons: &[Season]) -> Result<()> {
        let change = self.spread.as_ref().map_or(0.0, |spread| spread.change);
        // The spread was found in the steps. With a long memory, the level may not show it.
        let has_spread =
            !self.wanders && change.powi(2) * self.effective_samples() > 12.0 * SCALE_VARIANCE;
        let year = record.input.calendar.year.map_or(1.0, |year| year / record.timeline.step);
        let cycles = seasons.iter().map(|season| 1.0 / (season.frequency * year)).collect();
        self.components = Components { cycles, spread: has_spread, ..Components::default() };
        self.parameters =
            trend.parameters() + seasons.iter().map(|season| season.parameters).sum::<usize>();
        match &self.spread {
            Some(spread) if has_spread => divide(&mut self.residuals, Some(&spread.factors)),
            Some(_) => self.scale = robust_scale(&self.residuals).max(self.resolution),
            None => {}
        }

        let is_large = |curve: &[f64]| deviation(curve) > LARGE * self.scale;
        self.drifts =
            !self.wanders && (is_large(&trend.curve) || (has_spread && change > LARGE_SPREAD));
        if self.drifts || seasons.iter().any(|season| is_large(&season.curve)) {
            let mut centre = if self.wanders {
                filled(record.len(), mean(&trend.curve))?
            } else {
                (self.components.trend, self.components.shifts) = (trend.degree(), trend.shifts());
                trend.curve
            };
            seasons.iter().for_each(|season| add(&mut centre, &season.curve, 1.0));
            self.centre = Some(centre);
        }
        Ok(())
    }
}

fn add(sums: &mut [f64], terms: &[f64], sign: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += sign * term);
}

fn divide(values: &mut [f64], factors: Option<&[f64]>) {
    values.iter_mut().zip(factors.unwrap_or_default()).for_each(|(value, factor)| *value /= factor);
}

/// Whether many values sit at one end of the range, as dry days do. That end is their baseline.
fn is_bounded(record: &Record) -> bool {
    let share_at = |at: usize| {
        let bound = record.heights[at];
        mean_of(&record.heights, |height| if height == bound { 1.0 } else { 0.0 })
    };
    share_at(record.bounds.0).max(share_at(record.bounds.1)) > 0.25
}

/// The standard deviation that rounding alone gives. The smallest bend shows the step.
fn resolution(heights: &[f64]) -> f64 {
    let bend = |three: &[f64]| (three[0] - 2.0 * three[1] + three[2]).abs();
    let bends = heights.windows(3).take(4096).map(bend);
    let least =
        range(&Vec::from_iter(bends.map(|bend| if bend > 0.0 { bend } else { f64::INFINITY }))).0;
    let step = if least.is_finite() { least } else { 0.0 };
    let size = deviation(heights);
    (step.min(size) / 12f64.sqrt()).max(1e-12 * size)
}

/// The heights with rare, huge spikes replaced by the median of their neighbourhood.
fn despiked(heights: &[f64]) -> Result<Vec<f64>> {
    let last = heights.len() - 1;
    let excess = |at: usize| {
        let middle = at.clamp(1, last - 1);
        let (a, b, c) = (heights[middle - 1], heights[middle], heights[middle + 1]);
        heights[at] - a.min(b).max(a.max(b).min(c))
    };
    let mut work = collected(heights.windows(2).map(|pair| pair[1] - pair[0]))?;
    let limit = 4.0 * robust_scale(&work);
    let jumps = places(&work, |step| step.abs() > limit);
    let near_jumps = jumps.chain((work[last - 1].abs() > limit).then_some(last));
    let spikes = collected(near_jumps.filter(|&at| excess(at).abs() > limit))?;
    work = collected(heights.iter().copied())?;
    // Frequent spikes may be a season, such as each December's sales.
    if spikes.len() <= 1 + heights.len() / 50 {
        spikes.into_iter().for_each(|at| work[at] -= excess(at));
    }
    Ok(work)
}

/// The seasons, and a stiff trend that keeps out of their way. Both are taken out of `rest`.
fn find_seasons(record: &Record, rest: &mut Vec<f64>, run: Run) -> Result<(Vec<Season>, Trend)> {
    let (times, span) = (&record.timeline.times[..], record.timeline.times[record.len() - 1] + 1.0);
    let frequencies =
        record.input.calendar.cycles.iter().map(|length| record.timeline.step / length);
    let known: Vec<_> =
        frequencies.filter(|frequency| frequency * span > 1.9 && *frequency < 0.3).collect();
    // A curve would take part of a cycle that repeats only a few times.
    let is_slow = known.iter().any(|frequency| frequency * span < 6.0);
    let mut rough =
        Trend::of_shape(times, rest, if is_slow { Shape::Line } else { Shape::Cubics(2) })?;
    add(rest, &rough.curve, -1.0);

    let mut seasons = Vec::new();
    let mut adopt = |frequency: f64, is_known: bool, rest: &mut Vec<f64>| -> Result<bool> {
        run.check()?;
        let is_new =
            seasons.iter().all(|other: &Season| (other.frequency - frequency).abs() * span > 0.9);
        let found =
            if is_new { Season::find(times, rest, frequency, is_known, run)? } else { None };
        let Some(season) = found else { return Ok(false) };
        seasons.push(season);
        // The fewer its cycles, the more a season shares with the trend.
        for _ in 0..if frequency * span < 20.0 { 2 } else { 1 } {
            add(rest, &rough.curve, 1.0);
            rough = Trend::of_shape(times, rest, rough.shape())?;
            add(rest, &rough.curve, -1.0);
            seasons.iter_mut().for_each(|season| season.refit(times, rest, run));
            run.check()?;
        }
        Ok(true)
    };
    for &frequency in &known {
        adopt(frequency, true, rest)?;
    }
    for _ in 0..MOST_UNKNOWN_CYCLES {
        let mut found = false;
        for line in spectrum::lines(times, rest, run) {
            let named = known.iter().find(|&frequency| (frequency - line).abs() * span < 0.3);
            found |= adopt(*named.unwrap_or(&line), named.is_some(), rest)?;
        }
        if !found {
            break;
        }
    }
    Ok((seasons, rough))
}
