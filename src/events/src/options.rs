//! What the caller says about a series, and asks of its study.

use visiplex_visibility::{Clock, Direction, Kind, Series};

/// The options that all series of a call share.
#[derive(Clone, Copy)]
pub struct Options {
    /// How many events lead in each window.
    pub top: usize,
    /// The graph whose degrees rank the samples.
    pub kind: Kind,
    /// Which edges count.
    pub direction: Direction,
    /// Only the local maxima are nodes.
    pub peaks: bool,
    /// Rank the plain graph as it is: no baseline, and no allowance for ends or flat spells.
    pub plain: bool,
    /// The n of the rule mean + nσ.
    pub sigmas: f64,
    /// The share of the values under the percentile rule's threshold.
    pub quantile: f64,
    /// The percentile is taken among the values above this.
    pub floor: Option<f64>,
    /// After the listed events, add every other one that a classical rule catches.
    pub compare: bool,
}

/// One series, turned so that its extremes point up.
pub struct Input<'a> {
    /// The values at their times.
    pub series: Series<'a>,
    /// How those values relate to the user's.
    pub units: Units,
    /// What its dates say.
    pub calendar: Calendar<'a>,
    /// Events at most this far apart are merged.
    pub separation: Option<Separation<'a>>,
    /// One for each row, to rank by in place of the degree. Negative if the row is no node.
    pub scores: Option<&'a [i32]>,
}

/// The user's value is `offset + stored / divisor`.
#[derive(Clone, Copy)]
pub struct Units {
    /// Not zero if large integers were shifted to fit.
    pub offset: f64,
    /// A power of ten for decimals, and negative if the series was turned over.
    pub divisor: f64,
}

/// The rows of a series as its dates divide them.
#[derive(Clone, Copy)]
pub struct Calendar<'a> {
    /// The length of a year on the series' clock, if it has dates.
    pub year: Option<f64>,
    /// The lengths of the cycles that the dates suggest, on the same clock.
    pub cycles: &'a [f64],
    /// The first row of each window that lists its own leaders.
    pub windows: &'a [usize],
    /// The first row of each block of the rule of block maxima.
    pub blocks: &'a [usize],
}

/// A distance between rows.
pub struct Separation<'a> {
    /// The clock that measures it, which need not be the graph's.
    pub clock: Clock<'a>,
    /// Its length on that clock.
    pub length: f64,
}
