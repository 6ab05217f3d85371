//! Lattices whose step is 1, 0.1, 0.01 and so on.
//!
//! These steps are known in advance. So they are found from two values, beside any outlier, and
//! in floats that barely tell them apart, such as cents at 100,000 in 32 bits.

use serde::{Deserialize, Serialize};

use super::Lattice;
use super::bits::{inherited_rounding, least, lowest_bit, single, spacing};
use super::scan::{Guess, Outcome};

/// The powers of ten that floats hold exactly.
const MOST_PLACES: i32 = 22;
/// A step of fewer floats than this fits any value too easily to rule out other lattices.
const CONVINCING: f64 = 64.0;
/// Values of more steps than this were printed in full, and not measured in those steps.
const MOST_STEPS: f64 = 1e10;
/// From this many steps on, every float is a whole number of them.
const ALL_WHOLE: f64 = (1u64 << 52) as f64;
/// Larger values could overflow when counted in steps.
const LARGEST: f64 = 1e200;

/// Each value is the 64-bit float nearest to its decimal.
pub(super) const DOUBLES: u8 = 0;
/// Each value is the 32-bit float nearest to its decimal.
pub(super) const SINGLES: u8 = 1;
/// Values may also carry the rounding of sums and differences.
pub(super) const COMPUTED: u8 = 2;

/// The fewest decimal places that hold all values so far, in one of the three forms above.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Decimals<const FORM: u8> {
    places: i32,
    scale: f64,
    /// The first two distinct values.
    firsts: [f64; 2],
    /// Whether values lie at more than one point. If not, their differences are all they have.
    spread: bool,
    /// Whether a coarser lattice, if there is one, should be preferred.
    pub doubtful: bool,
}

impl<const FORM: u8> Decimals<FORM> {
    #[inline(always)]
    pub(super) fn new(firsts: [f64; 2]) -> Option<Self> {
        if FORM == SINGLES && firsts.map(single) != firsts {
            return None;
        }
        // Large floats are whole numbers whatever they stand for.
        let doubtful = firsts.iter().all(|&value| value == 0.0 || spacing(value) > 1.0);
        let too_large = firsts.iter().all(|&value| value == 0.0 || value.abs() > 2.0 * ALL_WHOLE);
        let mut decimals = Self { places: 0, scale: 1.0, firsts, spread: false, doubtful };
        let fit = !too_large && firsts.iter().all(|&value| decimals.refine(value));
        decimals.spread = decimals.steps(firsts[0]) != decimals.steps(firsts[1]);
        fit.then_some(decimals)
    }

    pub(super) fn lattice(&self) -> Option<Lattice> {
        let [first, second] = self.firsts.map(|value| self.steps(value));
        // Counting from the first value keeps the steps small, unless it is an outlier.
        let base = if (second - first).abs() < second.abs() { first } else { 0.0 };
        self.spread.then_some(Lattice { origin: 0.0, scale: self.scale, base })
    }

    #[inline(always)]
    fn steps(&self, value: f64) -> f64 {
        (value * self.scale).round_ties_even()
    }

    #[inline(always)]
    fn fits(&self, value: f64) -> bool {
        let steps = self.steps(value);
        let decimal = steps / self.scale;
        let close = match FORM {
            DOUBLES => decimal == value,
            SINGLES => single(decimal) == value,
            _ => {
                // Beside zero, small values of a few bits would all pass for rounding.
                let share = if steps == 0.0 { 1e-9 } else { 1.0 / 16.0 };
                let error = least(3.0 * inherited_rounding(value), share * self.scale.recip());
                ((value - decimal).abs() <= error) | (single(decimal) == value)
            }
        };
        (close | (steps.abs() >= ALL_WHOLE)) & (value.abs() < LARGEST)
    }

    /// Adds places until the value fits. False if only a step that proves nothing would do.
    #[inline(always)]
    fn refine(&mut self, value: f64) -> bool {
        if self.fits(value) {
            return FORM == COMPUTED || !self.doubtful;
        }
        let [first, second] = self.firsts;
        let sizes = [first, second, second - first, value].map(f64::abs);
        let size = sizes.into_iter().filter(|&size| size > 0.0).fold(f64::INFINITY, least);
        let spacing = spacing(value);
        loop {
            (self.places, self.scale) = (self.places + 1, self.scale * 10.0);
            let too_fine = spacing * self.scale >= 1.0 || size * self.scale > MOST_STEPS;
            if too_fine || self.places > MOST_PLACES {
                return false;
            }
            if self.fits(value) {
                break;
            }
        }
        self.doubtful |= spacing * self.scale * CONVINCING > 1.0;
        // 100 + 1/128 is exact as it stands, though it is also the float nearest to 100.00781.
        let binary = lowest_bit(value) * self.scale >= CONVINCING;
        !self.doubtful || (FORM == COMPUTED && !binary)
    }
}

impl<const FORM: u8> Guess for Decimals<FORM> {
    #[inline(always)]
    fn agrees(&self, value: f64) -> bool {
        self.fits(value) & (self.spread | (self.steps(value) == self.steps(self.firsts[0])))
    }

    #[inline(always)]
    fn revise(&mut self, value: f64, _row: usize) -> Outcome {
        if !self.refine(value) {
            return Outcome::Refuted;
        }
        self.spread |= self.steps(value) != self.steps(self.firsts[0]);
        Outcome::Changed
    }

    /// Arithmetic leaves its mark on values throughout, so a sample shows that there was none.
    #[inline(always)]
    fn skips(&self, chunk: usize) -> bool {
        FORM != COMPUTED && chunk > 1 && !chunk.is_multiple_of(16)
    }
}
