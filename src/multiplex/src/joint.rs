//! From the cells of a joint histogram to mutual information.

use std::sync::LazyLock;

use crate::MISSING;

/// Terms are summed as integers of this many to the nat. The sum then has no rounding that could
/// depend on the order of the cells, and equal tables give equal results to the last bit.
const UNIT: f64 = (1u64 << 44) as f64;

static SMALL_TERMS: LazyLock<Vec<i64>> =
    LazyLock::new(|| (0..1 << 14).map(|count| compute(count) as i64).collect());

#[cold]
fn compute(count: u32) -> i128 {
    let count = f64::from(count.max(1));
    (count * count.ln() * UNIT) as i128
}

/// `count · ln(count)`.
#[inline(always)]
fn term(terms: &[i64], count: u32) -> i128 {
    terms.get(count as usize).map_or_else(|| compute(count), |&term| term.into())
}

/// What two sequences share, in nats. NaN if they have too few rows in common.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    /// The mutual information.
    pub information: f64,
    /// The mean of the two entropies.
    pub entropy: f64,
}

/// A joint histogram, taken a column at a time. Only its margins and Σ c·ln c are kept.
pub(crate) struct Joint {
    /// The total for each symbol of the first sequence.
    margins: Vec<u32>,
    cells: i128,
    columns: i128,
    terms: &'static [i64],
}

impl Joint {
    /// For symbols below `size`.
    pub(crate) fn new(size: usize) -> Self {
        Self { margins: vec![0; size], cells: 0, columns: 0, terms: &SMALL_TERMS }
    }

    /// Adds the counts of some symbols of the first sequence beside one of the second.
    /// Only one count for each symbol may be more than zero.
    #[inline(always)]
    pub(crate) fn add(&mut self, counts: impl Iterator<Item = (i32, u32)>) {
        let (margins, terms, mut cells, mut total) = (&mut self.margins[..], self.terms, 0, 0);
        for (symbol, count) in counts.filter(|&(symbol, _)| symbol != MISSING) {
            margins[symbol as usize] += count;
            cells += term(terms, count);
            total += count;
        }
        self.cells += cells;
        self.columns += term(terms, total);
    }

    /// Gives the result and empties the histogram. `symbols` are those of the first sequence.
    pub(crate) fn finish(&mut self, symbols: &[i32], least_rows: usize) -> Shared {
        let (mut both_margins, mut rows) = (std::mem::take(&mut self.columns), 0);
        for &symbol in symbols {
            let count = std::mem::take(&mut self.margins[symbol as usize]);
            both_margins += term(self.terms, count);
            rows += count;
        }
        let (whole, cells) = (term(self.terms, rows), std::mem::take(&mut self.cells));
        let scale =
            if (rows as usize) < least_rows.max(1) { f64::NAN } else { UNIT * f64::from(rows) };
        Shared {
            information: (whole + cells - both_margins).max(0) as f64 / scale,
            entropy: (2 * whole - both_margins) as f64 / (2.0 * scale),
        }
    }
}
