//! Reads 32-bit floats as the decimals that they were made from.
//!
//! 100.01, 100.02 and 100.03 lie on one line, but their 32-bit neighbours miss it by far more than
//! the margin of a 64-bit float.

use fearless_simd::{Level, dispatch};
use visiplex_runtime::{Result, collected};

/// A decimal grid that has held every value so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    /// Digits after the point; `None` until a value is not zero.
    places: Option<i32>,
    largest: f64,
}

impl Grid {
    /// Moves widened 32-bit values onto the grid, which gets finer if it must.
    ///
    /// Returns `None`, with the values spoilt, if only a grid finer than the floats would do:
    /// any value fits such a grid, so it proves nothing.
    pub(crate) fn snap(mut self, values: &mut [f64], level: Level) -> Option<Self> {
        dispatch!(level, _simd => {
            let sizes = values.iter().map(|value| (value.abs() as f32).max(0.0).to_bits());
            self.largest = self.largest.max(f32::from_bits(sizes.fold(0, u32::max)).into());
            if self.largest == 0.0 {
                return Some(self);
            }
            let coarsest = -(self.largest.log10().min(40.0) as i32);
            let spacing = f64::from((self.largest as f32).next_up()) - self.largest;
            let mut places = self.places.unwrap_or(coarsest);
            while 10f64.powi(places) * spacing < 1.0 {
                let scale = 10f64.powi(places);
                let nearest = |value: f64| (value * scale).round_ties_even() / scale;
                let misses = |value: f64| !value.is_nan() & (nearest(value) as f32 != value as f32);
                if !values.chunks(64).any(|some| some.iter().fold(false, |any, &v| any | misses(v))) {
                    values.iter_mut().for_each(|value| *value = nearest(*value));
                    return Some(Self { places: Some(places), ..self });
                }
                places += 1;
            }
            None
        })
    }
}

impl crate::Values<'_> {
    /// 32-bit floats, widened: to their decimals if they all are short ones, or else as they are.
    pub fn decimals(values: &[f32], level: Level) -> Result<Vec<f64>> {
        let widened = || collected(values.iter().map(|&value| f64::from(value)));
        let mut snapped = widened()?;
        if Grid::default().snap(&mut snapped, level).is_some() { Ok(snapped) } else { widened() }
    }
}
