//! Groups the samples of a series into events, and lists the leading ones. Knows no Python.
//!
//! A peak's *run* is the stretch around it that is no higher than it, and above the level halfway
//! between it and the median of what it sees. Runs that share a sample are one *event*. Only the
//! runs that could touch an event of interest are ever computed, and no edge list is kept.

mod echoes;
mod height;
mod leaders;
mod peaks;
mod ranking;
mod relief;
mod runs;
mod terrain;

pub use height::Height;
pub use leaders::{Listed, leaders};
pub use peaks::peaks;
pub use ranking::Ranking;
pub use runs::{Event, Events};
pub use terrain::Sight;

/// Which way to look from a sample.
#[derive(Clone, Copy)]
pub enum Side {
    /// To earlier samples.
    Before,
    /// To later samples.
    After,
}

type Span = std::ops::Range<usize>;

/// Zeros that cost nothing until they are touched. A lack of memory is an error, not an abort.
fn zeros<T: bytemuck::Zeroable>(len: usize) -> visiplex_runtime::Result<Vec<T>> {
    let refused = |()| visiplex_runtime::Error::Memory(len * size_of::<T>());
    bytemuck::try_zeroed_vec(len).map_err(refused)
}
