//! Groups samples into events.
//!
//! A peak's *run* is the stretch around it that is no higher than it, and above the level halfway
//! between it and the median of what it sees. Runs that share a sample are one *event*. In
//! `0 1 0 0 7 6 0 2 0` the 7 sees `0 1 0 0` and the 6, with median 0. So its level is 3.5, and its
//! run is `7 6`. Only the runs that could touch an event of interest are ever computed.

mod echoes;
mod peaks;
mod range_tree;
mod runs;

pub(crate) use echoes::Sightings;
pub(crate) use peaks::Peaks;
pub use peaks::inner_peaks;
pub(crate) use range_tree::RangeTree;
pub(crate) use runs::{Event, Events};

/// Which way to look from a sample.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Before,
    After,
}
