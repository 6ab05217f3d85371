//! Fits a lattice to some sorted floats.

use super::divisor::{CommonStep, FAR};
use super::scan::Outcome;

/// In a sparse sample, the shortest gap may be up to this many steps.
const MOST_PARTS: u32 = 12;
/// The share of a step by which the sample may miss its lattice.
const MOST_ERROR: f64 = 1.0 / 40.0;
/// Errors below this share of a step are those of 64-bit arithmetic, and need less evidence.
pub(super) const TINY_ERROR: f64 = 1.5e-8;

/// Floats, grouped around the points of a lattice. Outliers are left out.
pub(super) struct Points {
    pub centres: Vec<f64>,
    pub step: f64,
    /// Steps in the shortest gap between points.
    pub parts: f64,
    /// Steps from the first point to the last.
    pub reach: f64,
    /// The share of a step by which a float misses its point, at most.
    pub error: f64,
    /// The points that have more than one float.
    pub split: usize,
    /// The most floats at one point. Those that differ by a tiny error count as one.
    pub crowd: usize,
}

impl Points {
    /// `floats` are sorted, and those closer than `gap` share a point.
    pub(super) fn new(floats: &[f64], gap: f64) -> Option<Self> {
        let floats = floats.chunk_by(|a, b| b - a <= FAR * gap).max_by_key(|run| run.len())?;
        let groups = || floats.chunk_by(|a, b| b - a < gap);
        // Any two points are a lattice.
        groups().nth(2)?;
        let centres =
            Vec::from_iter(groups().map(|group| group[0].midpoint(group[group.len() - 1])));
        let gaps = sorted(differences(&centres));
        let (parts, step, reach, error) = (1..=MOST_PARTS).map(f64::from).find_map(|parts| {
            let (step, reach) = count_steps(&gaps, parts)?;
            let steps = floats.iter().map(|float| (float - centres[0]) / step);
            let error = steps.map(|steps| (steps - nearest(steps)).abs()).fold(0.0, f64::max);
            (error <= MOST_ERROR).then_some((parts, step, reach, error))
        })?;
        let split = groups().filter(|group| group.len() > 1).count();
        let crowds = groups().map(|group| group.chunk_by(|a, b| b - a < TINY_ERROR * step).count());
        Some(Self { centres, step, parts, reach, error, split, crowd: crowds.max()? })
    }

    /// Whether the steps grow or shrink steadily, as in the logarithm of a lattice.
    pub(super) fn is_curved(&self) -> bool {
        let gaps = Vec::from_iter(differences(&self.centres).map(|gap| {
            let steps = nearest(gap / self.step);
            (gap / steps, steps)
        }));
        let bends =
            sorted(gaps.windows(2).map(|two| (two[1].0 - two[0].0) / (two[0].1 + two[1].1)));
        bends.len() > 1 && (0.25..4.0).contains(&(bends[0] / bends[bends.len() - 1]))
    }

    pub(super) fn divisor(&self, floats: &[f64]) -> Option<(CommonStep, f64)> {
        let ends = [self.centres[0], self.centres[self.centres.len() - 1]];
        let least = f64::EPSILON * ends[0].abs().max(ends[1].abs()) / self.step;
        let seen = self.error.max(least);
        // Later values may be larger, and a running sum gathers rounding as it goes.
        let error = (16.0 * seen).max((1024.0 * seen).min(1e-6)) * self.step;
        let mut divisor = CommonStep::new(ends[0], self.step, self.reach)?;
        let mut admit = |&float: &f64| {
            divisor.holds(float, error) || divisor.admit(float, error, 0) != Outcome::Refuted
        };
        floats.iter().all(&mut admit).then_some((divisor, error))
    }
}

/// The step, and the steps in all the sorted gaps, if the shortest has so many `parts`.
fn count_steps(gaps: &[f64], parts: f64) -> Option<(f64, f64)> {
    // Short gaps come first, so that the step is known well enough to count the long ones.
    let (length, reach) = gaps[1..].iter().try_fold((gaps[0], parts), |(length, reach), gap| {
        let steps = gap * reach / length;
        ((steps - nearest(steps)).abs() < 0.125).then_some((length + gap, reach + nearest(steps)))
    })?;
    Some((length / reach, reach))
}

/// The whole number nearest to a small one, with no call to the math library.
fn nearest(number: f64) -> f64 {
    const NO_FRACTIONS: f64 = (3u64 << 51) as f64;
    number + NO_FRACTIONS - NO_FRACTIONS
}

pub(super) fn differences(sorted: &[f64]) -> impl Iterator<Item = f64> {
    sorted.windows(2).map(|two| two[1] - two[0])
}

pub(super) fn sorted(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable_by(f64::total_cmp);
    numbers
}
