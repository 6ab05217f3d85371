//! The extreme events of a series. Knows no Python, and only high extremes: to find low ones, the
//! caller turns the series over.
//!
//! [`study`] goes through these modules in turn:
//!
//! | Module | Job |
//! |---|---|
//! | `record`, `timeline` | The samples that are present, and their long gaps |
//! | `baseline` | The trend, level shifts, seasons and spread that are clearly there |
//! | `graph`, `scores`, `ranking` | Degrees of what is left, and the order of the samples |
//! | `sight`, `grouping`, `queue`, `leaders` | Samples into events, and the events that are listed |
//! | `significance`, `returns` | Each event's p-value and return period |
//! | `classical` | The usual thresholds, for comparison |
//!
//! A *row* is a place in the caller's series. A *sample* is numbered among the rows with a value.

mod baseline;
mod classical;
mod detail;
mod graph;
mod grouping;
mod leaders;
mod options;
mod pareto;
mod queue;
mod ranking;
mod record;
mod returns;
mod rows;
mod scores;
mod sight;
mod significance;
mod stats;
mod study;
mod timeline;

pub use baseline::{Components, fit_cycles, subtract_cycles};
pub use classical::Threshold;
pub use detail::{Detail, ReturnLevels, detail, return_levels};
pub use grouping::inner_peaks;
pub use options::{Calendar, Input, Options, Separation, Units};
pub use ranking::Ranking;
pub use returns::{Obstacle, ReturnLevel};
pub use rows::EventRow;
pub use study::{Summary, study};

type Span = std::ops::Range<usize>;

/// Zeros that cost nothing until they are touched. A lack of memory is an error, not an abort.
fn zeros<T: bytemuck::Zeroable>(len: usize) -> visiplex_runtime::Result<Vec<T>> {
    let refused = |()| visiplex_runtime::Error::Memory(len * size_of::<T>());
    bytemuck::try_zeroed_vec(len).map_err(refused)
}

/// Like `Vec::push`, but a lack of memory is an error instead of an abort.
fn push<T>(vector: &mut Vec<T>, item: T) -> visiplex_runtime::Result<()> {
    visiplex_runtime::reserve(vector, 1)?;
    vector.push(item);
    Ok(())
}
