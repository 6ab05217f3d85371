//! The form of `Series::restored` that it is taking the place of.

use visiplex_runtime::{Level, Result, Run};

impl crate::Values<'_> {
    /// 32-bit floats, widened to the values that they stand for.
    pub fn decimals(values: &[f32], _level: Level) -> Result<Vec<f64>> {
        crate::Series::from(crate::Values::Singles(values.into())).restored(Run::default())
    }
}
