//! Values and times as whole steps, where they are.

use visiplex_runtime::{Result, Run, collected};

use crate::rule::Kind;
use crate::series::{Series, Values};

impl Series<'_> {
    /// The series as the kernels of this kind of graph read it.
    pub fn snapped(&self, _kind: Kind, _run: Run) -> Result<Series<'_>> {
        Ok(self.slice(0..self.len()))
    }

    /// The values in their own units, with the ties that rounding broke. NaN is missing.
    pub fn restored(&self, run: Run) -> Result<Vec<f64>> {
        if let (Values::Singles(values), None) = (&self.values, &self.masked) {
            return Values::decimals(values, run.level);
        }
        let value = |row| if self.is_present(row) { self.float(row) } else { f64::NAN };
        collected((0..self.len()).map(value))
    }
}
