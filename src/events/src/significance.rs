//! The chance that ordinary fluctuation gives so high an event anywhere in the record.
//!
//! Ordinary means Gaussian, with the baseline and the lag-one correlation of the series. An event
//! is tested for its height above the baseline, and for how far its peak rises above what its two
//! neighbours predict, which finds spikes on a random walk. A series that often rests at its
//! extreme, as rain does at zero, is tested for the length of those spells instead. Each test
//! gives the expected number of such events. The smallest counts, times the number of tests.

use std::f64::consts::PI;
use std::iter::once;

use visiplex_runtime::{Result, collected};

use crate::baseline::{Baseline, SCALE_VARIANCE};
use crate::record::Record;
use crate::stats::{mean_of, robust_scale};
use crate::{Span, push};

/// An event stands out if its p-value is at most this.
pub const SIGNIFICANT: f64 = 0.05;
/// Up to this p-value, a sample is more likely an event than a chance peak.
const NOTABLE: f64 = 0.25;
/// A spike is judged against this many samples on either side, if they scatter more than usual.
const NEIGHBOURHOOD: usize = 20;
const TESTS: f64 = 2.0;

/// The up-crossings of a level by a Gaussian series whose scale was estimated.
struct Crossings {
    samples: f64,
    scale: f64,
    memory: f64,
    freedom: f64,
}

impl Crossings {
    /// 2n·T(z, √((1-ρ)/(1+ρ))), with Student's tails in the integrand of Owen's T.
    fn expected(&self, height: f64) -> f64 {
        const NODES: usize = 6;
        let (z, freedom) = (height.max(0.0) / self.scale, self.freedom);
        // The integrand is negligible past the second bound.
        let reach =
            (self.memory.acos() / 2.0).min((6.0 * (z.powi(-2) + 1.0 / freedom).sqrt()).atan());
        let integrand = |node: usize| {
            let cosine = (reach * (node as f64 + 0.5) / NODES as f64).cos();
            (1.0 + (z / cosine).powi(2) / freedom).powf(-freedom / 2.0)
        };
        // The first sample may lie above the level without crossing it.
        let at_start = 0.5 * integrand(0) / (1.0 + z);
        self.samples / PI * reach * (0..NODES).map(integrand).sum::<f64>() / NODES as f64 + at_start
    }

    /// A height below which nothing is notable.
    fn harmless(&self) -> f64 {
        let mut height = 2.0 * self.scale;
        while height < 64.0 * self.scale && p_value(self.expected(1.25 * height)) > NOTABLE {
            height *= 1.25;
        }
        height
    }
}

fn p_value(expected: f64) -> f64 {
    -(-TESTS * expected).exp_m1()
}

/// Spells at the highest value, taken to end with the same chance at each step.
struct Spells {
    count: f64,
    samples: f64,
}

impl Spells {
    /// The chance to go on is estimated from the other spells.
    fn expected(&self, len: usize) -> f64 {
        let going_on =
            (self.samples - self.count - len as f64 + 2.0) / (self.samples - len as f64 + 2.0);
        self.count * going_on.powi(len as i32 - 1)
    }
}

/// A sample that ordinary fluctuation would seldom give.
#[derive(Clone, Copy)]
pub(crate) struct Outlier {
    pub at: usize,
    pub p_value: f64,
    /// It is notable only for its rise above its neighbours, and not for its height.
    pub is_spike: bool,
}

pub(crate) struct Significance<'a> {
    record: &'a Record<'a>,
    baseline: &'a Baseline,
    level: Crossings,
    spike: Crossings,
    spells: Option<Spells>,
    /// How far each sample lies above what its neighbours predict, with the spread divided out.
    surprises: Vec<f64>,
}

impl<'a> Significance<'a> {
    pub fn new(record: &'a Record<'a>, baseline: &'a Baseline) -> Result<Self> {
        let (samples, memory) = (record.len() as f64, baseline.memory);
        // The error of the scale, which is greater where it is read from a fitted curve.
        let curve =
            baseline.spread.as_ref().map_or(0.0, |spread| spread.parameters as f64 / samples);
        let freedom = |effective: f64, curve: f64| {
            (0.5 / SCALE_VARIANCE / (1.0 / effective + 2.0 * curve)).max(2.0)
        };
        // An ordinary sample pulls the fit towards itself and an outlier does not.
        let leverage =
            (baseline.parameters as f64 / samples * (1.0 + memory) / (1.0 - memory)).min(0.5);
        let level = Crossings {
            samples,
            scale: baseline.scale * (1.0 + leverage),
            memory,
            freedom: freedom(
                baseline.effective_samples(),
                curve * f64::from(baseline.components.spread),
            ),
        };
        let mut test = Self {
            record,
            baseline,
            spike: Crossings {
                scale: 0.0,
                memory: 0.0,
                freedom: freedom(samples / (1.0 + memory * memory / 2.0), curve),
                samples,
            },
            level,
            spells: spells(record),
            surprises: Vec::new(),
        };
        let norm = (1.0 + memory * memory).sqrt().recip();
        let (residuals, last) = (&baseline.residuals, record.len() - 1);
        let between = |three: &[f64]| three[1] / norm - norm * memory * (three[0] + three[2]);
        let [first, end] = [[0, 1], [last, last - 1]]
            .map(|[at, beside]| residuals[at] - memory * residuals[beside]);
        test.surprises =
            collected(once(first).chain(residuals.windows(3).map(between)).chain(once(end)))?;
        if let (Some(spread), None) = (&baseline.spread, baseline.factors()) {
            test.surprises
                .iter_mut()
                .zip(&spread.factors)
                .for_each(|(surprise, factor)| *surprise /= factor);
        }
        let shrinkage = 1.0 + baseline.parameters as f64 / samples;
        let scale = if baseline.is_bounded {
            mean_of(&test.surprises, |s| s * s).sqrt()
        } else {
            robust_scale(&test.surprises)
        };
        test.spike.scale = shrinkage * scale.max(baseline.resolution);
        Ok(test)
    }

    pub fn p_value(&self, span: Span, peak: usize) -> f64 {
        let [by_height, as_spike] = self.expected(span, peak);
        p_value(by_height.min(as_spike))
    }

    /// The p-value of the last sample, for an observer who has watched since the start and will
    /// go on. The chances at all lengths n add up to 1 with weights 1/(n·ln²n).
    pub fn p_value_so_far(&self) -> f64 {
        let last = self.record.len() - 1;
        let weight = (self.record.len() as f64).ln().powi(2) / 16f64.ln();
        let [by_height, as_spike] = self.expected(last..last + 1, last);
        p_value(weight * by_height.min(as_spike))
    }

    /// The notable samples, in order of time.
    pub fn outliers(&self) -> Result<Vec<Outlier>> {
        let (level, spike) = (self.level.harmless(), self.spike.harmless());
        let (heights, residuals) = (&self.record.heights, &self.baseline.residuals);
        let starts_spell =
            |at: usize| self.spells.is_some() && (at == 0 || heights[at - 1] < heights[at]);
        let mut found = Vec::new();
        for (at, (&residual, &surprise)) in residuals.iter().zip(&self.surprises).enumerate() {
            if residual > level || surprise > spike || starts_spell(at) {
                let [by_height, as_spike] = self.expected(at..at + 1, at).map(p_value);
                let (p_value, is_spike) = (by_height.min(as_spike), by_height > NOTABLE);
                if !is_spike || p_value <= SIGNIFICANT {
                    push(&mut found, Outlier { at, p_value, is_spike })?;
                }
            }
        }
        Ok(found)
    }

    /// How many events so high or so long, and how many so sharp, an ordinary record would have.
    fn expected(&self, span: Span, peak: usize) -> [f64; 2] {
        if let Some(spells) = &self.spells {
            let (heights, end) = (&self.record.heights, self.record.timeline.unbroken(peak).end);
            let len = heights[peak..end]
                .iter()
                .take_while(|&&height| height == heights[self.record.bounds.1])
                .count();
            return [
                if len == 0 { f64::INFINITY } else { spells.expected(len) / TESTS },
                f64::INFINITY,
            ];
        }
        let height = self.baseline.residuals[span].iter().copied().fold(f64::MIN, f64::max);
        [self.level.expected(height), self.spike.expected(self.spike_at(peak))]
    }

    /// A sample's surprise if it rises above both neighbours. One beside a deep dip, or at the
    /// edge of a step, does not.
    fn spike_at(&self, at: usize) -> f64 {
        let (residuals, times, memory) =
            (&self.baseline.residuals, &self.record.timeline.times, self.baseline.memory);
        let beside =
            || [at.wrapping_sub(1), at + 1].into_iter().filter(|&other| other < residuals.len());
        let rises = || beside().map(|other| residuals[at] - memory * residuals[other]);
        if rises().fold(f64::MAX, f64::min) < 0.25 * rises().fold(f64::MIN, f64::max) {
            return 0.0;
        }
        // A neighbour that is several steps away predicts less.
        let steps = beside().map(|other| (times[other] - times[at]).abs()).fold(1.0, f64::max);
        let square = memory * memory;
        let widening = ((1.0 - square.powf(steps)) / (1.0 - square)).sqrt();
        // Real series have rough spells, in which an ordinary wiggle would pass for a spike.
        let near = at.saturating_sub(NEIGHBOURHOOD)..(at + NEIGHBOURHOOD + 1).min(residuals.len());
        let size = |other: usize| (self.surprises[other].abs() / self.spike.scale).min(4.0);
        let (count, sum) = near
            .filter(|other| other.abs_diff(at) > 1)
            .fold((0.0, 0.0), |(count, sum), other| (count + 1.0, sum + size(other)));
        self.surprises[at] / widening / (1.2533 * sum / count).max(1.0)
    }
}

fn spells(record: &Record) -> Option<Spells> {
    let (heights, top) = (&record.heights, record.heights[record.bounds.1]);
    let share = mean_of(heights, |height| if height == top { 1.0 } else { 0.0 });
    (share > 0.25).then(|| {
        let starts = heights.windows(2).filter(|pair| pair[0] < top && pair[1] == top).count();
        let count = starts + usize::from(heights[0] == top);
        Spells { count: count as f64, samples: share * heights.len() as f64 }
    })
}
