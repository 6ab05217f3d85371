//! The order of samples: by score, then by height, then the earlier first.

use std::cmp::{Ordering, Reverse};

use visiplex_runtime::{Result, Run, collected, filled, pieces};

const SAMPLES_PER_TASK: usize = 1 << 18;

/// What a sample is ranked by. The greater key ranks first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Key {
    score: i32,
    height: f64,
    at: u32,
}

impl Key {
    pub fn sample(&self) -> usize {
        self.at as usize
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_height = || self.height.partial_cmp(&other.height).unwrap_or(Ordering::Equal);
        self.score.cmp(&other.score).then_with(by_height).then_with(|| other.at.cmp(&self.at))
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Eq for Key {}

/// Orders the samples of a series.
#[derive(Clone, Copy)]
pub struct Ranking<'a> {
    /// One for each sample.
    pub heights: &'a [f64],
    /// One for each sample, negative if it is no node. With none, height alone decides.
    pub scores: Option<&'a [i32]>,
}

impl<'a> Ranking<'a> {
    pub(crate) fn by_height(heights: &'a [f64]) -> Self {
        Self { heights, scores: None }
    }

    pub(crate) fn key(&self, at: usize) -> Key {
        Key {
            score: self.scores.map_or(0, |scores| scores[at]),
            height: self.heights[at],
            at: at as u32,
        }
    }

    /// The node that ranks first among some rising samples.
    pub(crate) fn best(&self, samples: impl Iterator<Item = usize>) -> Option<usize> {
        let mut keys = samples.map(|at| self.key(at));
        let mut best = keys.next()?;
        for key in keys {
            // Quicker than `Ord`, since most samples lose on their score alone.
            if key.score >= best.score && (key.score > best.score || key.height > best.height) {
                best = key;
            }
        }
        (best.score >= 0).then_some(best.sample())
    }

    /// All nodes, the first in rank first.
    pub fn order(&self, run: Run) -> Result<Vec<u32>> {
        let keys = (0..self.heights.len()).map(|at| self.key(at));
        let mut keys = collected(keys.filter(|key| key.score >= 0))?;
        sort(&mut keys, run)?;
        collected(keys.iter().rev().map(|key| key.at))
    }

    /// The ranks of a few samples, from 1, without sorting the rest.
    pub fn ranks(&self, chosen: &[usize], run: Run) -> Result<Vec<u32>> {
        let mut keys = collected(chosen.iter().map(|&at| self.key(at)))?;
        keys.sort_unstable_by_key(|&key| Reverse(key));
        let Some(&weakest) = keys.last() else { return Ok(Vec::new()) };
        let place = |key: Key| keys.partition_point(|&other| other > key);

        let step = SAMPLES_PER_TASK.max(16 * keys.len());
        let tallies = run.map(pieces(0..self.heights.len(), step), |piece| {
            let mut tally = filled(keys.len(), 0)?;
            let mut last = 0;
            let may_count = |key: &Key| {
                key.score > weakest.score
                    || (key.score == weakest.score && key.height >= weakest.height)
            };
            for key in piece.map(|at| self.key(at)).filter(may_count).filter(|&key| key >= weakest)
            {
                // Neighbours in time tend to be neighbours in rank.
                if key < keys[last] || (last > 0 && key >= keys[last - 1]) {
                    last = place(key);
                }
                tally[last] += 1;
            }
            Ok(tally)
        })?;
        let mut so_far = 0;
        let rank = |place: usize| {
            so_far += tallies.iter().map(|tally| tally[place]).sum::<u32>();
            so_far
        };
        let ranks = collected((0..keys.len()).map(rank))?;
        collected(chosen.iter().map(|&at| ranks[place(self.key(at))]))
    }
}

/// Halves the work until it is brief, so that threads can share it and Ctrl-C can stop it.
fn sort(keys: &mut [Key], run: Run) -> Result<()> {
    if keys.len() <= SAMPLES_PER_TASK {
        keys.sort_unstable();
        return Ok(());
    }
    let (lower, _, upper) = keys.select_nth_unstable(keys.len() / 2);
    run.each([lower, upper], |half| sort(half, run))
}
