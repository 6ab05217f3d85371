//! Numbers integers that lie on a short grid, such as the times of bars, with a bit for each point.
//!
//! The bits stay in the cache where a hash table would not, so shuffled rows cost no more.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled, ones, pieces};

use crate::{BLOCK, Rows};

/// A grid may have this many points for each row.
const POINTS_A_ROW: u64 = 8;

/// Writes to `codes` the place of each key among the sorted distinct keys, and returns those.
/// Gives up if the keys lie on no grid that is short beside their number.
pub fn rank_on_grid<'a>(
    keys: impl Rows<'a, i64>,
    run: Run,
    codes: &mut [u32],
) -> Result<Option<Vec<i64>>> {
    let blocks = run.map(pieces(0..codes.len(), BLOCK), |rows| Ok(Grid::of(&keys(rows)?)))?;
    let Some(grid) = blocks.into_iter().reduce(Grid::join) else { return Ok(None) };
    let last = grid.high.abs_diff(grid.low) / grid.step.max(1);
    if last >= (POINTS_A_ROW * codes.len() as u64).min(u32::MAX.into()) {
        return Ok(None);
    }
    let (words, divisor) = (last as usize / 64 + 1, Divisor::new(grid.step.max(1)));
    let share = codes.len().div_ceil(run.threads()).max(BLOCK);
    let shares = run.map(codes.chunks_mut(share).enumerate(), |(number, codes)| {
        let mut bits = filled(words, 0u64)?;
        for rows in pieces(0..codes.len(), BLOCK) {
            run.check()?;
            let keys = keys(number * share + rows.start..number * share + rows.end)?;
            for (code, key) in codes[rows].iter_mut().zip(keys.iter()) {
                *code = divisor.quotient(key.wrapping_sub(grid.low) as u64) as u32;
                bits[*code as usize / 64] |= 1 << (*code % 64);
            }
        }
        Ok(bits)
    })?;
    let mut count = 0;
    // Each word of bits, with the number of those before it.
    let ranked = collected((0..words).map(|word| {
        let bits = shares.iter().fold(0, |bits, share| bits | share[word]);
        count += bits.count_ones();
        (bits, count - bits.count_ones())
    }))?;
    if u64::from(count) <= last {
        run.each(codes.chunks_mut(BLOCK), |codes| {
            dispatch!(run.level, _simd => {
                for code in codes {
                    let (bits, before) = ranked[*code as usize / 64];
                    *code = before + (bits & !(!0 << (*code % 64))).count_ones();
                }
            });
            Ok(())
        })?;
    }
    let mut points = (0..)
        .zip(&ranked)
        .flat_map(|(word, (bits, _))| ones(*bits).map(move |bit| 64 * word + bit as u64));
    let key = |point: u64| grid.low.wrapping_add((point * grid.step) as i64);
    collected((0..count).filter_map(|_| points.next().map(key))).map(Some)
}

/// The ends of some keys, and the greatest step that leads to them all. Zero for a single key.
#[derive(Clone, Copy)]
struct Grid {
    low: i64,
    high: i64,
    step: u64,
}

impl Grid {
    fn of(keys: &[i64]) -> Self {
        let (mut low, mut high) = (keys[0], keys[0]);
        let (mut step, mut divisor) = (0, None::<Divisor>);
        for &key in keys {
            (low, high) = (low.min(key), high.max(key));
            let distance = key.abs_diff(keys[0]);
            if !divisor.map_or(distance == 0, |divisor| divisor.divides(distance)) {
                step = gcd(step, distance);
                divisor = Some(Divisor::new(step));
            }
        }
        Self { low, high, step }
    }

    fn join(self, other: Self) -> Self {
        let step = gcd(gcd(self.step, other.step), self.low.abs_diff(other.low));
        Self { low: self.low.min(other.low), high: self.high.max(other.high), step }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Exact division as a product with the inverse modulo 2⁶⁴.
#[derive(Clone, Copy)]
struct Divisor {
    inverse: u64,
    twos: u32,
    largest: u64,
}

impl Divisor {
    fn new(divisor: u64) -> Self {
        let twos = divisor.trailing_zeros();
        let odd = divisor >> twos;
        // Newton's method doubles the right bits, of which an odd number has three to begin with.
        let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x)));
        Self { inverse: (0..5).fold(odd, newton), twos, largest: u64::MAX / divisor }
    }

    /// Of a multiple. Any other number gives more than `largest`.
    fn quotient(self, multiple: u64) -> u64 {
        multiple.wrapping_mul(self.inverse).rotate_right(self.twos)
    }

    fn divides(self, number: u64) -> bool {
        self.quotient(number) <= self.largest
    }
}
