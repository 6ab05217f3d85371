//! The multiplex study of Lacasa, Nicosia and Latora (2015): series in, a window's summary out.
//!
//! [`study`] leaves out the stale rows of each window, builds its layers and compares them.
//! A layer is held as a sequence of small symbols, one a row, which are usually its degrees.
//! The symbol [`MISSING`] marks a row with no value, and a pair uses the rows that both have.

mod baselines;
mod counting;
mod cycles;
mod dependence;
mod pair_tests;
mod regimes;
mod rotation;
mod stale;
mod study;
mod tree;
mod uncertainty;
mod window;

pub use baselines::{bins, participation, step_correlation};
pub use counting::{Shared, cross};
pub use cycles::{Calendar, Cycle, Phases};
pub use dependence::Dependence;
pub use pair_tests::p_values;
pub use regimes::regimes;
pub use study::{Column, Options, Panel, Study, Window, study};
pub use tree::{Edge, heaviest_first, spanning_forest};
pub use uncertainty::Interval;
pub use window::{Summary, Treatment, is_constant};

/// The symbol of a row with no value. It is also the degree of such a row.
pub const MISSING: i32 = 0;

/// The `number`th of a sequence of points that covers [0, 1) evenly and falls in step with no
/// period: the multiples of the golden ratio.
fn scattered(number: usize) -> f64 {
    ((number + 1) as f64 * 0.618_033_988_749_895).fract()
}
