//! The order of samples: by score, then by height, then the earlier first.

use std::cmp::Reverse;

use visiplex_runtime::{Result, Run, collected, filled, pieces};

use crate::Span;
use crate::stats::{places, range};

const SAMPLES_PER_TASK: usize = 1 << 18;

/// What a sample is ranked by, as one number: its score, its height and its place, from the highest
/// bits down. The greater key ranks first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u128);

impl Key {
    fn new(score: i32, height: f64, at: usize) -> Self {
        // These bits sort as the heights do. Adding zero turns -0 into 0.
        let bits = (height + 0.0).to_bits();
        let height = bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63);
        let score = (score ^ i32::MIN).cast_unsigned();
        Self(u128::from(score) << 96 | u128::from(height) << 32 | u128::from(!(at as u32)))
    }

    pub fn sample(self) -> usize {
        !(self.0 as u32) as usize
    }

    fn is_node(self) -> bool {
        self.0 >> 127 == 1
    }
}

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
        Key::new(self.scores.map_or(0, |scores| scores[at]), self.heights[at], at)
    }

    /// The node that ranks first in a span.
    pub(crate) fn best(&self, span: Span) -> Option<usize> {
        let Some(scores) = self.scores else {
            let highest = range(self.heights.get(span.clone())?).1;
            return span.into_iter().find(|&at| self.heights[at] == highest);
        };
        let (scores, first) = (scores.get(span.clone())?, span.start);
        let most = scores.iter().copied().max()?;
        self.best_of(places(scores, |score| score == most).map(|at| first + at))
    }

    /// The node that ranks first among some samples.
    pub(crate) fn best_of(&self, samples: impl Iterator<Item = usize>) -> Option<usize> {
        samples.map(|at| self.key(at)).max().filter(|best| best.is_node()).map(Key::sample)
    }

    /// All nodes, the first in rank first.
    pub fn order(&self, run: Run) -> Result<Vec<u32>> {
        let keys = (0..self.heights.len()).map(|at| self.key(at));
        let mut keys = collected(keys.filter(|key| key.is_node()))?;
        run.sort_by(&mut keys, &Key::cmp)?;
        collected(keys.iter().rev().map(|key| key.sample() as u32))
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
            let first = piece.start;
            let count = |at: usize| {
                let key = self.key(first + at);
                if key < weakest {
                    return;
                }
                // Neighbours in time tend to be neighbours in rank.
                if key < keys[last] || (last > 0 && key >= keys[last - 1]) {
                    last = place(key);
                }
                tally[last] += 1;
            };
            match self.scores {
                Some(scores) => places(&scores[piece], |score| score >= scores[weakest.sample()])
                    .for_each(count),
                None => {
                    places(&self.heights[piece], |height| height >= self.heights[weakest.sample()])
                        .for_each(count)
                }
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
