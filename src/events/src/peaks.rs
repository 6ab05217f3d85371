//! Local maxima.

use visiplex_runtime::Result;

use crate::{Height, zeros};

/// The first sample of each flat top or single sample that is higher than both its neighbours.
/// With `ends`, one neighbour is enough at either end of the series.
pub fn peaks<H: Height>(heights: &[H], ends: bool) -> Result<Vec<u32>> {
    let mut found = zeros(heights.len() / 2 + 1)?;
    let (mut count, mut top, mut climbing) = (0, 0, ends);
    // Written without branches, which noise would mispredict half the time.
    for (at, pair) in (1..).zip(heights.windows(2)) {
        let (rises, falls) = (pair[1] > pair[0], pair[1] < pair[0]);
        found[count] = top;
        count += usize::from(climbing & falls);
        top = std::hint::select_unpredictable(rises, at, top);
        climbing = rises | (climbing & !falls);
    }
    found.truncate(count);
    if ends && climbing && top > 0 {
        found.push(top);
    }
    Ok(found)
}
