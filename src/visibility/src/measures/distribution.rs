//! Measures that need only the number of nodes of each degree.

use visiplex_runtime::{Result, resize};

/// A tail of fewer nodes than this is noise, and is not fitted.
const LEAST_IN_TAIL: f64 = 5.0;
/// The degree from which the power law is fitted, as in Lacasa et al. (2009).
const POWER_LAW_FROM: f64 = 10.0;

pub(super) struct Distribution {
    counts: Vec<u32>,
    nodes: f64,
}

impl Distribution {
    /// Some distributions in one pass, from each row's degree in each of them.
    /// The `missing` rows have degree zero, and are no nodes.
    pub(super) fn each_of<const N: usize>(
        rows: impl Iterator<Item = [usize; N]>,
        missing: usize,
    ) -> Result<[Self; N]> {
        let mut tallies = [(); N].map(|()| vec![0u32; 32]);
        for degrees in rows {
            for (counts, degree) in tallies.iter_mut().zip(degrees) {
                if degree >= counts.len() {
                    resize(counts, 2 * degree, 0)?;
                }
                counts[degree] += 1;
            }
        }
        Ok(tallies.map(|mut counts| {
            counts[0] -= missing as u32;
            counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
            Self { nodes: counts.iter().sum::<u32>().into(), counts }
        }))
    }

    /// Each degree that occurs, and its count.
    fn occurring(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        let occurring = self.counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        occurring.map(|(degree, &count)| (degree as f64, count.into()))
    }

    /// The mean over the nodes of a function of their degree.
    pub(super) fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        self.occurring().map(|(degree, count)| count * function(degree)).sum::<f64>() / self.nodes
    }

    pub(super) fn mean(&self) -> f64 {
        self.mean_of(|degree| degree)
    }

    pub(super) fn standard_deviation(&self) -> f64 {
        let mean = self.mean();
        self.mean_of(|degree| (degree - mean).powi(2)).sqrt()
    }

    pub(super) fn max(&self) -> f64 {
        self.occurring().next_back().map_or(f64::NAN, |(degree, _)| degree)
    }

    pub(super) fn entropy(&self) -> f64 {
        let surprises = self.occurring().map(|(_, count)| count * (self.nodes / count).ln());
        surprises.sum::<f64>() / self.nodes
    }

    /// The least-squares slope of ln P(K ≥ k) against k, from the commonest degree on.
    pub(super) fn tail_slope(&self) -> f64 {
        let commonest = self.occurring().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let start = commonest.map_or(0.0, |(degree, _)| degree);
        let (mut beyond, [mut points, mut x, mut y, mut xx, mut xy]) = (self.nodes, [0.0; 5]);
        for (degree, count) in self.occurring() {
            if degree >= start && beyond >= LEAST_IN_TAIL {
                let (k, log) = (degree - start, beyond.ln());
                [points, x, y, xx, xy] = [points + 1.0, x + k, y + log, xx + k * k, xy + k * log];
            }
            beyond -= count;
        }
        (points * xy - x * y) / (points * xx - x * x)
    }

    /// The γ of P(k) ∝ k^-γ, by maximum likelihood (Clauset, Shalizi and Newman, 2009, Eq. 3.7).
    pub(super) fn power_law_exponent(&self) -> f64 {
        let (mut nodes, mut logs) = (0.0, 0.0);
        for (degree, count) in self.occurring().filter(|&(degree, _)| degree >= POWER_LAW_FROM) {
            nodes += count;
            logs += count * (degree / (POWER_LAW_FROM - 0.5)).ln();
        }
        if nodes < LEAST_IN_TAIL { f64::NAN } else { 1.0 + nodes / logs }
    }

    /// The Kullback-Leibler divergence of this law from that of as many other degrees.
    /// Half a count is added over their joint support, or it would often be infinite.
    pub(super) fn divergence_from(&self, other: &Self) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for degree in 0..self.counts.len().max(other.counts.len()) {
            let counts = [self, other].map(|law| law.counts.get(degree).copied().unwrap_or(0));
            if counts != [0, 0] {
                let [own, other] = counts.map(|count| f64::from(count) + 0.5);
                sum += own * (own / other).ln();
                total += own;
            }
        }
        sum / total
    }
}
