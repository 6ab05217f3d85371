//! Surrogates for the hypothesis that a series is reversible, and nothing more.
//!
//! An excursion leaves a level and comes back to it. If the series is reversible, it is as likely
//! to have run backwards, and turning it round makes no jump, as both its ends lie at that level.
//! For a reversible Markov chain that moves in single steps this is exact. Unlike a Fourier
//! surrogate, it assumes neither a linear process nor a stationary one.

use std::ops::Range;

use visiplex_runtime::{Result, Run, collected, reserve};

/// The stretches of a series that may be turned round. Each comes after those that it contains.
pub struct Excursions(Vec<Range<usize>>);

impl Excursions {
    /// No value may be NaN.
    pub fn of(values: &[f64], run: Run) -> Result<Self> {
        let mut found = Self(Vec::new());
        // Long stretches keep more of the series' memory, and many give more distinct surrogates.
        found.search(values, 0..values.len(), values.len().isqrt(), run)?;
        Ok(found)
    }

    /// Turns each stretch round on the toss of a coin.
    pub fn reverse_at_random<T>(&self, seed: u64, values: &mut [T]) {
        let mut random = fastrand::Rng::with_seed(seed);
        self.0.iter().filter(|_| random.bool()).for_each(|rows| values[rows.clone()].reverse());
    }

    /// Adds the stretches between the crossings of the median of some rows.
    fn search(&mut self, values: &[f64], rows: Range<usize>, least: usize, run: Run) -> Result<()> {
        if rows.len() <= 2 * least {
            return Ok(());
        }
        run.check()?;
        let crossings = median_crossings(values, rows.clone())?;
        if crossings.is_empty() {
            return Ok(());
        }
        // A walk or a trend stays on one side for long, and has excursions from other levels there.
        let mut start = rows.start;
        for &end in crossings.iter().chain([&rows.end]) {
            self.search(values, start..end, least, run)?;
            start = end;
        }
        // Short excursions are joined. An odd number of them begins and ends on the same side.
        let mut first = 0;
        while first + 1 < crossings.len() {
            let mut last = first + 1;
            while crossings[last] - crossings[first] < least && last + 2 < crossings.len() {
                last += 2;
            }
            reserve(&mut self.0, 1)?;
            self.0.push(crossings[first]..crossings[last]);
            first = last;
        }
        Ok(())
    }
}

/// The rows that lie on the other side of the median from the row before.
fn median_crossings(values: &[f64], rows: Range<usize>) -> Result<Vec<usize>> {
    let mut sorted = collected(values[rows.clone()].iter().copied())?;
    let (_, &mut median, higher) = sorted.select_nth_unstable_by(rows.len() / 2, f64::total_cmp);
    // Values at the median count as low, unless none would be high.
    let level =
        if higher.iter().any(|&value| value > median) { median } else { median.next_down() };
    drop(sorted);
    collected(rows.skip(1).filter(|&row| (values[row] > level) != (values[row - 1] > level)))
}
