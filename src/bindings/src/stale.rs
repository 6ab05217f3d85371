//! Finds the rows that carry no news, such as nights and weekends that were filled forward.

use std::ops::Range;

use visiplex_visibility::Series;

use crate::frame::Column;

/// The rows of a window that are left out, counted from its start.
#[derive(Default)]
pub struct Idle {
    pub rows: Vec<usize>,
    /// How many of them hold a value. In the others every series is missing.
    pub stale: usize,
}

/// The rows in which no series has a value or, unless `keep_stale`, none has a new one.
pub fn idle_rows(columns: &[Column], window: &Range<usize>, keep_stale: bool) -> Idle {
    let before = window.start.min(1);
    let mut rows: Vec<_> = (before..before + window.len()).collect();
    let mut filled = vec![false; before + window.len()];
    // Few rows outlast the first columns, so the others are hardly read.
    for column in columns {
        if rows.is_empty() {
            break;
        }
        let series = column.series(window.start - before..window.end);
        rows.retain(|&row| {
            let present = series.is_present(row);
            filled[row] |= present;
            !present || (!keep_stale && repeats(&series, row))
        });
    }
    let stale = rows.iter().filter(|&&row| filled[row]).count();
    Idle { rows: rows.into_iter().map(|row| row - before).collect(), stale }
}

fn repeats(series: &Series, row: usize) -> bool {
    row > 0 && series.is_present(row - 1) && series.compare(row - 1, row).is_eq()
}
