//! The study of many windows of one table.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use visiplex_runtime::{Result, Run, filled, pieces, reserve};
use visiplex_visibility::{Clock, Kind, Series};

use crate::cycles::Calendar;
use crate::window::{Summary, Treatment, study_window};

/// Windows are handed to the threads this many at a time.
const WINDOWS_AT_ONCE: usize = 1024;
/// A window with more pairs has all the threads to itself, so that only one is in memory.
const MANY_PAIRS: usize = 1 << 21;

/// Where the values of a series are kept.
pub trait Column: Sync {
    /// Some consecutive rows. Their clock plays no part.
    fn series(&self, rows: Range<usize>) -> Result<Series<'_>>;
}

impl Column for Series<'_> {
    fn series(&self, rows: Range<usize>) -> Result<Series<'_>> {
        Ok(self.slice(rows))
    }
}

/// Two or more series over the same rows. Ties between layers go to the earlier column.
pub struct Panel<'a> {
    /// The series that become layers.
    pub columns: &'a [&'a dyn Column],
    /// The same before their transform, if they had one. Stale values are sought in these.
    pub raw: Option<&'a [&'a dyn Column]>,
    /// The times that the graphs see.
    pub clock: Clock<'a>,
    /// The dates of the rows, if they have any.
    pub calendar: Option<Calendar<'a>>,
}

/// Some rows of a panel.
#[derive(Clone, Debug)]
pub struct Window {
    /// Which.
    pub rows: Range<usize>,
    /// Whether the row before them belongs to the same series.
    pub continues: bool,
    /// The first row that no earlier window holds.
    pub first_new: usize,
}

/// What to study.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The graph of a layer.
    pub kind: Kind,
    /// The rows that a pair must share. By default 20, and down to 12 in a short window.
    pub min_rows: Option<usize>,
    /// Whether values that merely repeat the row before are kept.
    pub keep_stale: bool,
    /// Whether to give the interval, the p-value, the hub and the drivers.
    pub inference: bool,
    /// Whether to give each pair's figures.
    pub pairs: bool,
    /// Whether to give the mean participation.
    pub participation: bool,
    /// To give the edge overlap: the most edges that a layer may have.
    pub edge_overlap: Option<usize>,
    /// To give the symbolic baseline: its bins.
    pub symbolic: Option<usize>,
    /// To give the correlation of steps: whether the values are steps already.
    pub correlation: Option<bool>,
}

/// What the windows gave. NaN stands for no result.
pub struct Study {
    /// One for each window.
    pub summaries: Vec<Summary>,
    /// For each window and column, its mean excess with the others.
    pub drivers: Vec<f64>,
    /// For each window and pair of columns, as [`crate::Dependence::write_pairs`] gives them.
    pub pairs: Vec<[f64; 3]>,
    /// For each column, the windows that gave it each [`Treatment`].
    pub treatments: Vec<[usize; Treatment::COUNT]>,
}

/// Studies each window by itself.
pub fn study(panel: &Panel, windows: &[Window], options: &Options, run: Run) -> Result<Study> {
    let width = panel.columns.len();
    let pairs_each = if options.pairs { width * (width - 1) / 2 } else { 0 };
    let mut found = Study {
        summaries: Vec::new(),
        drivers: Vec::new(),
        pairs: filled(windows.len() * pairs_each, [f64::NAN; 3])?,
        treatments: vec![[0; Treatment::COUNT]; width],
    };
    reserve(&mut found.summaries, windows.len())?;
    reserve(&mut found.drivers, windows.len() * width * usize::from(options.inference))?;
    // Buffers for degrees pass from window to window, as a new one would have to be cleared.
    let spare = Mutex::new(Vec::new());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let mut pairs = found.pairs.chunks_mut(pairs_each.max(1));
    let at_once = if width * width / 2 > MANY_PAIRS { 1 } else { WINDOWS_AT_ONCE };
    for some in pieces(0..windows.len(), at_once) {
        let tasks = windows[some].iter().map(|window| (window, pairs.next()));
        let studied = run.map(tasks, |(window, pairs)| {
            let mut degrees = spare().pop().unwrap_or_default();
            let studied = study_window(panel, window, options, &mut degrees, pairs, run);
            spare().push(degrees);
            studied
        })?;
        for window in studied {
            found.summaries.push(window.summary);
            found.drivers.extend(window.drivers);
            for (counts, treatment) in found.treatments.iter_mut().zip(window.treatments) {
                counts[treatment as usize] += 1;
            }
        }
    }
    Ok(found)
}
