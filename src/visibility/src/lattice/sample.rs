//! Fits a lattice to the first distinct values of a series, and weighs the evidence for it.

use super::divisor::{Divisor, FAR};
use super::scan::Outcome;

/// A sample may stop growing at so many floats or visits, and must at five times as many.
const ENOUGH: (usize, u32) = (48, 256);
/// If so many floats fit no lattice, no more will.
const TELLING_FLOATS: usize = 16;
/// So many floats that share their points are enough to tell rounding from jitter.
const TELLING_SPLITS: usize = 32;
/// Among the sorted gaps between floats, a jump of this many times parts rounding from steps.
const JUMP: f64 = 25.0;
/// The share of a step by which the sample may miss its lattice.
const MOST_ERROR: f64 = 1.0 / 40.0;
/// Errors below this share of a step are those of 64-bit arithmetic, and need less evidence.
const TINY_ERROR: f64 = 1.5e-8;
/// Errors below this share are still less than those of the returns of any price.
const SMALL_ERROR: f64 = 4e-6;
/// Values at random must fit as well as the sample does no more often than this.
const CHANCE: f64 = 1e-5;

/// What a sample says so far.
pub(super) struct Finding {
    /// The coarsest lattice that the evidence supports, and how far later values may miss it.
    pub fit: Option<(Divisor, f64)>,
    /// Whether a larger sample would say no more.
    pub is_final: bool,
}

/// Distinct floats in the order of their first visit, and how often each came again.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    floats: Vec<f64>,
    repeats: Vec<u32>,
    visits: u32,
}

impl Sample {
    pub(super) fn new(firsts: [f64; 2]) -> Self {
        let (floats, repeats) = (Vec::with_capacity(ENOUGH.0), Vec::with_capacity(ENOUGH.0));
        let mut sample = Self { floats, repeats, visits: 0 };
        firsts.into_iter().for_each(|value| sample.add(value));
        sample
    }

    #[inline(always)]
    pub(super) fn add(&mut self, value: f64) {
        self.visits += 1;
        match self.floats.iter().position(|&float| float == value) {
            Some(place) => self.repeats[place] += 1,
            None => {
                self.floats.push(value);
                self.repeats.push(0);
            }
        }
    }

    /// Keeps the floats, but gathers evidence anew, since later values may be of another kind.
    pub(super) fn reopen(&mut self) {
        self.repeats.fill(0);
        self.visits = 0;
    }

    /// Whether it has grown enough for another fit.
    pub(super) fn is_due(&self) -> bool {
        self.visits >= 8 && self.visits.is_power_of_two()
    }

    pub(super) fn fit(&self) -> Finding {
        let floats = sorted(self.floats.iter().copied());
        let gaps = sorted(differences(&floats));
        let after_jump = |&place: &usize| place == 0 || gaps[place] > JUMP * gaps[place - 1];
        let mut in_doubt = false;
        let fit = (0..gaps.len()).rev().filter(after_jump).find_map(|place| {
            let points = Points::new(&floats, gaps[place])?;
            let supported = self.supports(&points, &gaps[..place]);
            in_doubt |= supported.is_none();
            supported?.then(|| points.divisor(&floats))?
        });
        let reaches = |times: usize| {
            floats.len() >= times * ENOUGH.0 || self.visits >= times as u32 * ENOUGH.1
        };
        let refuted = fit.is_none() && floats.len() >= TELLING_FLOATS;
        Finding { is_final: reaches(5) || (!in_doubt && (refuted || reaches(1))), fit }
    }

    /// Whether the floats miss their points by rounding. `None` if it is too early to tell.
    /// `splits` are the sorted gaps between floats that share a point.
    fn supports(&self, points: &Points, splits: &[f64]) -> Option<bool> {
        let count = points.centres.len();
        if (4.0 * points.error).powi(count as i32 - 2) > CHANCE {
            return Some(false);
        }
        if splits.is_empty() {
            return Some(
                points.error < TINY_ERROR || !(points.is_curved() || self.is_line(points)),
            );
        }
        // One float often recurs for reasons of its own, as zero does in rainfall.
        let commonest = self.repeats.iter().max().unwrap_or(&0);
        let repeats = (self.repeats.iter().sum::<u32>() - commonest) as usize;
        let coarse = &splits[splits.partition_point(|&split| split < TINY_ERROR * points.step)..];
        // Two outliers and all the other values also make three points.
        let enough_points = count > 3 || points.split > 1;
        let supported = if coarse.is_empty() {
            enough_points && 3 * repeats >= splits.len()
        } else if points.error < SMALL_ERROR {
            enough_points && repeats >= splits.len()
        } else if points.crowd <= 3 {
            // Returns of prices crowd around a lattice too, but at ever new distances.
            let one_last_bit = coarse.len() >= 3 && coarse[coarse.len() - 1] < 1.01 * coarse[0];
            count >= 5 && (one_last_bit || repeats >= 2 * self.floats.len())
        } else {
            return Some(false);
        };
        let jitter = splits.len() >= TELLING_SPLITS && 8 * repeats < splits.len();
        (supported || jitter).then_some(supported)
    }

    /// Whether the values went through each point in turn, as noise on a steep line does.
    fn is_line(&self, points: &Points) -> bool {
        let monotone = self.floats.is_sorted() || self.floats.iter().rev().is_sorted();
        monotone && points.reach < points.centres.len() as f64
    }
}

/// Floats, grouped around the points of a lattice. Outliers are left out.
struct Points {
    centres: Vec<f64>,
    step: f64,
    /// Steps from the first point to the last.
    reach: f64,
    /// The share of a step by which a float misses its point, at most.
    error: f64,
    /// The points that have more than one float.
    split: usize,
    /// The most floats at one point. Those that differ by a tiny error count as one.
    crowd: usize,
}

impl Points {
    /// `floats` are sorted, and `gap` is about one step.
    fn new(floats: &[f64], gap: f64) -> Option<Self> {
        let floats = floats.chunk_by(|a, b| b - a <= FAR * gap).max_by_key(|run| run.len())?;
        let groups = || floats.chunk_by(|a, b| b - a < gap);
        let centres =
            Vec::from_iter(groups().map(|group| group[0].midpoint(group[group.len() - 1])));
        if centres.len() < 3 {
            return None;
        }
        // Short gaps first, so that the step is known well enough to count the long ones.
        let (mut step, mut length, mut reach) = (f64::INFINITY, 0.0, 0.0);
        for gap in sorted(differences(&centres)) {
            (length, reach) = (length + gap, reach + (gap / step).round().max(1.0));
            step = length / reach;
        }
        let steps = floats.iter().map(|float| (float - centres[0]) / step);
        let error = steps.map(|steps| (steps - steps.round()).abs()).fold(0.0, f64::max);
        if error > MOST_ERROR {
            return None;
        }
        let split = groups().filter(|group| group.len() > 1).count();
        let crowds = groups().map(|group| group.chunk_by(|a, b| b - a < TINY_ERROR * step).count());
        Some(Self { centres, step, reach, error, split, crowd: crowds.max()? })
    }

    /// Whether the steps grow or shrink steadily, as in the logarithm of a lattice.
    fn is_curved(&self) -> bool {
        let gaps = Vec::from_iter(differences(&self.centres).map(|gap| {
            let steps = (gap / self.step).round();
            (gap / steps, steps)
        }));
        let bends =
            sorted(gaps.windows(2).map(|two| (two[1].0 - two[0].0) / (two[0].1 + two[1].1)));
        (0.25..4.0).contains(&(bends[0] / bends[bends.len() - 1]))
    }

    fn divisor(&self, floats: &[f64]) -> Option<(Divisor, f64)> {
        let ends = [self.centres[0], self.centres[self.centres.len() - 1]];
        let least = f64::EPSILON * ends[0].abs().max(ends[1].abs()) / self.step;
        let seen = self.error.max(least);
        // Later values may be larger, and a running sum gathers rounding as it goes.
        let error = (16.0 * seen).max((1024.0 * seen).min(1e-6)) * self.step;
        let mut divisor = Divisor::new(ends[0], self.step, self.reach)?;
        let mut admit = |&float: &f64| {
            divisor.holds(float, error) || divisor.admit(float, error, 0) != Outcome::Refuted
        };
        floats.iter().all(&mut admit).then_some((divisor, error))
    }
}

fn differences(sorted: &[f64]) -> impl Iterator<Item = f64> {
    sorted.windows(2).map(|two| two[1] - two[0])
}

fn sorted(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable_by(f64::total_cmp);
    numbers
}
