//! From the cells of a joint histogram to mutual information.

use std::sync::LazyLock;

use crate::MISSING;

/// Terms are summed as integers of this many to the nat. The sum then has no rounding that could
/// depend on the order of the cells, and equal tables give equal results to the last bit.
const UNIT: f64 = (1u64 << 44) as f64;

static SMALL_TERMS: LazyLock<Vec<i64>> =
    LazyLock::new(|| (0..4096).map(|c| compute(c) as i64).collect());

fn compute(count: u32) -> i128 {
    let count = f64::from(count.max(1));
    (count * count.ln() * UNIT) as i128
}

/// What two sequences share, in nats. NaN if they have too few rows in common.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    /// The mutual information.
    pub information: f64,
    /// The mean of the two entropies.
    pub entropy: f64,
}

/// A joint histogram, of which only the margins and Σ c·ln c are kept.
pub(crate) struct Joint {
    margins: [Vec<u32>; 2],
    cells: i128,
    terms: &'static [i64],
}

impl Joint {
    /// For symbols below `size`.
    pub(crate) fn new(size: usize) -> Self {
        Self { margins: [vec![0; size], vec![0; size]], cells: 0, terms: &SMALL_TERMS }
    }

    #[inline(always)]
    fn term(&self, count: u32) -> i128 {
        self.terms.get(count as usize).map_or_else(|| compute(count), |&term| term.into())
    }

    /// Adds a whole cell. No cell may come twice.
    #[inline(always)]
    pub(crate) fn add(&mut self, a: i32, b: i32, count: u32) {
        if a != MISSING && b != MISSING {
            self.margins[0][a as usize] += count;
            self.margins[1][b as usize] += count;
            self.cells += self.term(count);
        }
    }

    /// Gives the result and empties the histogram. `symbols` lists those of each side.
    pub(crate) fn finish(&mut self, symbols: [&[i32]; 2], least_rows: usize) -> Shared {
        let (mut both_margins, mut twice_rows) = (0, 0);
        for (side, symbols) in symbols.into_iter().enumerate() {
            for &symbol in symbols {
                let count = std::mem::take(&mut self.margins[side][symbol as usize]);
                both_margins += self.term(count);
                twice_rows += u64::from(count);
            }
        }
        let (rows, cells) = ((twice_rows / 2) as u32, std::mem::take(&mut self.cells));
        let whole = self.term(rows);
        let scale =
            if (rows as usize) < least_rows.max(1) { f64::NAN } else { UNIT * f64::from(rows) };
        Shared {
            information: (whole + cells - both_margins).max(0) as f64 / scale,
            entropy: (2 * whole - both_margins) as f64 / (2.0 * scale),
        }
    }
}
