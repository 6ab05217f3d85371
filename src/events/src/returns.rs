//! How often a height comes back, from the peaks over a threshold.

use visiplex_runtime::{Result, collected, filled};

use crate::baseline::Baseline;
use crate::pareto::Pareto;
use crate::push;
use crate::record::Record;
use crate::stats::{mean, places, quantile};

/// The threshold is the highest of these quantiles that leaves `ENOUGH_PEAKS`.
const QUANTILES: [f64; 6] = [0.99, 0.98, 0.95, 0.9, 0.8, 0.7];
const ENOUGH_PEAKS: usize = 40;
const LEAST_PEAKS: usize = 20;
const LEAST_DISTINCT_PEAKS: usize = 5;
/// No level is given for a period of more than this many times the record.
const FURTHEST: f64 = 30.0;

/// Why there is no return level.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// The record has too few separate peaks.
    FewPeaks,
    /// The highest values are nearly all the same.
    Ties,
    /// The level or the spread changes over the record.
    Drift,
    /// The series returns to no level.
    Wandering,
    /// The level would lie under the threshold.
    ShortPeriod,
    /// The period is far longer than the record.
    LongPeriod,
}

/// A level in the user's units, and the two ends of its 95% interval, the less extreme first.
pub type ReturnLevel = std::result::Result<[f64; 3], Obstacle>;

pub(crate) struct Tail<'a> {
    record: &'a Record<'a>,
    pub threshold: f64,
    /// The highest sample of each cluster over the threshold.
    pub peaks: Vec<usize>,
    law: Pareto,
}

impl<'a> Tail<'a> {
    pub fn fit(
        record: &'a Record<'a>,
        baseline: Option<&Baseline>,
    ) -> Result<std::result::Result<Self, Obstacle>> {
        match baseline {
            None if record.len() > LEAST_PEAKS => return Ok(Err(Obstacle::Ties)),
            None => return Ok(Err(Obstacle::FewPeaks)),
            Some(baseline) if baseline.wanders => return Ok(Err(Obstacle::Wandering)),
            Some(baseline) if baseline.drifts => return Ok(Err(Obstacle::Drift)),
            Some(_) => {}
        }
        let (heights, mut threshold, mut peaks) = (&record.heights, 0.0, Vec::new());
        for share in QUANTILES {
            if (1.0 - share) * (heights.len() as f64) < ENOUGH_PEAKS as f64 && share > 0.7 {
                continue;
            }
            threshold = quantile(heights, share)?.unwrap_or(0.0);
            peaks = cluster_peaks(record, threshold)?;
            if peaks.len() >= ENOUGH_PEAKS {
                break;
            }
        }
        let excesses = collected(peaks.iter().map(|&peak| heights[peak] - threshold))?;
        let distinct = std::iter::successors(Some(0.0), |&last| {
            excesses.iter().copied().filter(|&excess| excess > last).reduce(f64::min)
        });
        Ok(match (peaks.len(), distinct.skip(1).take(LEAST_DISTINCT_PEAKS).count()) {
            (0, _) | (LEAST_PEAKS.., ..LEAST_DISTINCT_PEAKS) => Err(Obstacle::Ties),
            (..LEAST_PEAKS, _) => Err(Obstacle::FewPeaks),
            _ => Ok(Self { record, threshold, peaks, law: Pareto::fit(excesses) }),
        })
    }

    /// The length of the record, without what is missing: in years, or in samples.
    pub fn duration(&self) -> f64 {
        self.record.len() as f64 * self.record.pace()
    }

    /// The mean time between peaks that reach each of these heights. Under the threshold no law is
    /// needed: it is counted how often the series rises to the height.
    pub fn periods(&self, heights: &[f64]) -> Result<Vec<f64>> {
        let mut common =
            collected(heights.iter().copied().filter(|&height| height <= self.threshold))?;
        common.sort_unstable_by(f64::total_cmp);
        let reached = |height: f64| common.partition_point(|&other| other <= height);
        let mut rises = filled(common.len() + 1, 0i64)?;
        if let Some(&lowest) = common.first() {
            let all = &self.record.heights;
            let pairs = places(&all[1..], |height| height >= lowest).map(|at| &all[at..at + 2]);
            for pair in pairs.filter(|pair| pair[0] < pair[1]) {
                rises[reached(pair[0])] += 1;
                rises[reached(pair[1])] -= 1;
            }
        }
        (1..rises.len()).for_each(|at| rises[at] += rises[at - 1]);
        let peaks = self.peaks.len() as f64;
        let count = |height: f64| match height - self.threshold {
            excess if excess > 0.0 => peaks * self.law.survival(excess),
            _ => peaks.max(rises[reached(height) - 1] as f64),
        };
        collected(heights.iter().map(|&height| self.duration() / count(height)))
    }

    pub fn level(&self, period: f64) -> ReturnLevel {
        let records = period / self.duration();
        let count = records * self.peaks.len() as f64;
        if count < 1.0 {
            return Err(Obstacle::ShortPeriod);
        } else if records > FURTHEST {
            return Err(Obstacle::LongPeriod);
        }
        let (low, high) = self.law.interval(count);
        Ok([self.law.level(count), low, high]
            .map(|excess| self.record.value_of(self.threshold + excess)))
    }
}

/// Samples over the threshold are one cluster if they are within the separation. Without one,
/// they are until the series falls halfway back to its mean.
fn cluster_peaks(record: &Record, threshold: f64) -> Result<Vec<usize>> {
    let heights = &record.heights;
    let calm = if record.input.separation.is_some() {
        threshold
    } else {
        threshold.midpoint(mean(heights))
    };
    let (mut peaks, mut last) = (Vec::<usize>::new(), 0);
    for at in places(heights, |height| height > threshold) {
        let stayed_high = || {
            heights[last..at].iter().all(|&height| height > calm)
                && record.timeline.unbroken(last).contains(&at)
        };
        match peaks.last_mut() {
            Some(peak) if record.are_close(last, at) || stayed_high() => {
                *peak = if heights[at] > heights[*peak] { at } else { *peak };
            }
            _ => push(&mut peaks, at)?,
        }
        last = at;
    }
    Ok(peaks)
}
