//! The order of rows: by series, and within each by time.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled, pieces};

use crate::BLOCK;

/// The first row that is no later than the one before it, and is not among the rising `starts`.
pub fn first_disorder<T: PartialOrd + Sync>(
    times: &[T],
    starts: &[i64],
    run: Run,
) -> Result<Option<usize>> {
    let is_start = |row: usize| starts.binary_search(&(row as i64)).is_ok();
    let is_fault = |&row: &usize| times[row] <= times[row - 1] && !is_start(row);
    let found = run.map(pieces(1..times.len(), 2 * BLOCK), |mut rows| {
        let pairs = times[rows.start - 1..].iter().zip(&times[rows.clone()]);
        let stuck = dispatch!(run.level, _simd => pairs.fold(false, |any, (a, b)| any | (b <= a)));
        Ok(if stuck { rows.find(is_fault) } else { None })
    })?;
    Ok(found.into_iter().flatten().next())
}

/// Writes to `order` the rows sorted by series, then by time if there is one, then as they came.
/// `codes` number the series from zero, and are below `series`.
pub fn sort_rows(
    codes: &[u32],
    series: usize,
    times: Option<&[i64]>,
    run: Run,
    order: &mut [u32],
) -> Result<()> {
    let mut next = filled(series + 1, 0)?;
    codes.iter().for_each(|&code| next[code as usize + 1] += 1);
    (0..series).for_each(|code| next[code + 1] += next[code]);
    for rows in pieces(0..codes.len(), BLOCK) {
        run.check()?;
        for row in rows {
            let place = &mut next[codes[row] as usize];
            order[*place] = row as u32;
            *place += 1;
        }
    }
    let Some(times) = times else { return Ok(()) };
    // Each counter has moved on to the end of its series.
    let (mut rest, mut start) = (order, 0);
    let groups = collected(
        next[..series]
            .iter()
            .filter_map(|&end| rest.split_off_mut(..end - std::mem::replace(&mut start, end))),
    )?;
    run.each(groups, |rows| {
        if !rows.is_sorted_by_key(|&row| times[row as usize]) {
            let mut timed = collected(rows.iter().map(|&row| (times[row as usize], row)))?;
            timed.sort_unstable();
            rows.iter_mut().zip(timed).for_each(|(place, (_, row))| *place = row);
        }
        Ok(())
    })
}
