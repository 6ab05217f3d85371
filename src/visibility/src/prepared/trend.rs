//! Takes the trend out of integers that climb far, as counters and timestamps do. That changes no
//! edge, and may leave them small enough for floats to settle every tie.

use super::margin::SETTLED_BELOW;
use crate::series::Series;

/// Rows that are checked against the trend, which must account for all but one part in this many.
const SAMPLE: usize = 256;

/// The rise of a row, or zero if taking it out would not help.
pub(super) fn slope(series: &Series) -> i64 {
    let mut present = (0..series.len()).filter(|&row| series.is_present(row));
    let (Some(first), Some(last)) = (present.next(), present.next_back()) else { return 0 };
    let (rise, run) = (series.rise(first, last), (last - first) as f64);
    if rise.abs() * run < SETTLED_BELOW {
        return 0;
    }
    let stray = |row: usize| (series.rise(first, row) - rise / run * (row - first) as f64).abs();
    let sample = (first..last).step_by(1 + series.len() / SAMPLE);
    let mut strays = sample.filter(|&row| series.is_present(row)).map(stray);
    if strays.all(|stray| stray * (SAMPLE as f64) < rise.abs()) {
        (rise / run).round() as i64
    } else {
        0
    }
}

/// Writes the rows from `start`, less `origin` and less `slope` for each row. Missing ones are NaN.
pub(super) fn write(series: &Series, start: usize, origin: i64, slope: i64, heights: &mut [f64]) {
    for (row, height) in (start..).zip(heights) {
        let value = series.whole(row).filter(|_| series.is_present(row));
        *height = value.map_or(f64::NAN, |value| {
            let rest = i128::from(value) - i128::from(origin) - i128::from(slope) * row as i128;
            i64::try_from(rest).map_or_else(|_| rest as f64, |rest| rest as f64)
        });
    }
}
