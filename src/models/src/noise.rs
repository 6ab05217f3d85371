//! Linear processes.

use visiplex_runtime::{Result, Run};

/// Turns shocks into the series x(t) = `phi`·x(t - 1) + shock(t), from x = 0.
pub fn autoregress(shocks: &mut [f64], phi: f64, run: Run) -> Result<()> {
    let mut last = 0.0;
    for value in shocks {
        run.check()?;
        last = *value + phi * last;
        *value = last;
    }
    Ok(())
}
