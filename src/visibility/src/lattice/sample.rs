//! The first distinct values of a series, and the evidence that they lie on a lattice.

use serde::{Deserialize, Serialize};

use super::divisor::CommonStep;
use super::points::{Points, TINY_ERROR, differences, sorted};

/// A sample may stop growing at so many floats or visits, and must at five times as many.
const ENOUGH: (usize, u32) = (48, 256);
/// If so many floats fit no lattice, no more will.
const TELLING_FLOATS: usize = 24;
/// So many points show whether their steps are even.
const TELLING_POINTS: usize = 6;
/// So many floats that share their points are enough to tell rounding from jitter.
const TELLING_SPLITS: usize = 32;
/// Among the sorted gaps between floats, a jump of this many times parts rounding from steps.
const JUMP: f64 = 25.0;
/// Errors below this share of a step are too slight for jitter in values that also repeat.
const SLIGHT_ERROR: f64 = 4e-12;
/// Errors below this share are still less than those of the returns of any price.
const SMALL_ERROR: f64 = 4e-6;
/// Values at random must fit as well as the sample does no more often than this.
const CHANCE: f64 = 1e-5;

/// How a sample bears on a lattice.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Against,
    Lacking,
    /// For now. More values may turn it.
    Enough,
    Ample,
}

/// What a sample says so far.
pub(super) struct Finding {
    /// The coarsest lattice that the evidence supports, and how far later values may miss it.
    pub fit: Option<(CommonStep, f64)>,
    /// Whether a larger sample would say no more.
    pub is_final: bool,
}

/// Distinct floats in the order of their first visit, and how often each came again.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct FirstFloats {
    floats: Vec<f64>,
    repeats: Vec<u32>,
    visits: u32,
}

impl FirstFloats {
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
        let reaches = |times: usize| {
            floats.len() >= times * ENOUGH.0 || self.visits >= times as u32 * ENOUGH.1
        };
        let mut in_doubt = false;
        for place in (0..gaps.len()).rev() {
            let after_jump = place == 0 || gaps[place] > JUMP * gaps[place - 1];
            let Some(points) = after_jump.then(|| Points::new(&floats, gaps[place])).flatten()
            else {
                continue;
            };
            match self.weigh(&points, &gaps[..place]) {
                Evidence::Lacking => in_doubt = true,
                Evidence::Against if points.centres.len() >= TELLING_POINTS => {
                    return Finding { fit: None, is_final: true };
                }
                Evidence::Against => {}
                evidence => {
                    let enough = !in_doubt && (evidence == Evidence::Ample || reaches(1));
                    return Finding {
                        fit: points.divisor(&floats),
                        is_final: enough || reaches(5),
                    };
                }
            }
        }
        let enough = !in_doubt && (floats.len() >= TELLING_FLOATS || reaches(1));
        Finding { fit: None, is_final: enough || reaches(5) }
    }

    /// The evidence that floats miss their points by rounding. `splits` are the sorted gaps between
    /// floats that share a point.
    fn weigh(&self, points: &Points, splits: &[f64]) -> Evidence {
        let count = points.centres.len();
        let coarse = &splits[splits.partition_point(|&split| split < TINY_ERROR * points.step)..];
        // One float often recurs for reasons of its own, as zero does in rainfall.
        let commonest = self.repeats.iter().max().unwrap_or(&0);
        let repeats = (self.repeats.iter().sum::<u32>() - commonest) as usize;
        let tiny = points.error < TINY_ERROR;
        let jitter = splits.len() >= TELLING_SPLITS && 8 * repeats < splits.len();
        // Returns of prices crowd around a lattice too, but at ever new distances.
        let crowded = points.crowd > 3 && points.error >= SMALL_ERROR;
        if jitter || crowded || (!tiny && splits.is_empty() && points.is_curved()) {
            return Evidence::Against;
        }
        // Two outliers and all the other values also make three points.
        let enough_points = count > 3 || points.split > 1;
        let supported = if splits.is_empty() {
            tiny || !self.is_line(points)
        } else if coarse.is_empty() {
            enough_points && (points.error < SLIGHT_ERROR || 3 * repeats >= splits.len())
        } else if points.error < SMALL_ERROR {
            enough_points && repeats >= splits.len()
        } else {
            let one_last_bit = coarse.len() >= 3 && coarse[coarse.len() - 1] < 1.01 * coarse[0];
            count >= 5 && (one_last_bit || repeats >= 2 * self.floats.len())
        };
        let chance = (4.0 * points.error).powi(count as i32 - 2) * points.parts.powi(2);
        if !supported || chance > CHANCE {
            Evidence::Lacking
        } else if repeats >= 2 + splits.len() / 2 && (tiny || count >= TELLING_POINTS) {
            Evidence::Ample
        } else {
            Evidence::Enough
        }
    }

    /// Whether the values went through each point in turn, as noise on a steep line does.
    fn is_line(&self, points: &Points) -> bool {
        let monotone = self.floats.is_sorted() || self.floats.iter().rev().is_sorted();
        monotone
            && self.visits as usize == self.floats.len()
            && points.reach < points.centres.len() as f64
    }
}
