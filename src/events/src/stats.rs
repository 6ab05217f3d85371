//! Means, ranges, robust scales and quantiles, and the search for values that pass a test.

use visiplex_runtime::{Result, collected, ones, push, reserve, sum_pairs};

#[inline(always)]
pub fn mean_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_pairs(values, values, |value, _| term(value)) / values.len() as f64
}

/// The places of the items that pass a test. Few branches depend on which those are.
#[inline(always)]
pub fn places<T: Copy>(items: &[T], passes: impl Fn(T) -> bool) -> impl Iterator<Item = usize> {
    items.chunks(64).enumerate().flat_map(move |(word, items)| {
        let mut flags = [0; 64];
        flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = u8::from(passes(item)));
        // The product moves the lowest bit of each of eight bytes into the highest byte.
        let byte =
            |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bits = flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | byte(flags));
        ones(bits).map(move |bit| 64 * word + bit)
    })
}

/// The lowest and the highest value.
pub fn range(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), (least, most): (f64, f64)| {
        (if least < low { least } else { low }, if most > high { most } else { high })
    };
    // Separate partial results let the compiler use vectors.
    let (mut lows, mut highs) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    let (leaves, rest) = values.as_chunks::<8>();
    for leaf in leaves {
        for lane in 0..8 {
            (lows[lane], highs[lane]) = widen((lows[lane], highs[lane]), (leaf[lane], leaf[lane]));
        }
    }
    let all = lows.into_iter().zip(highs).chain(rest.iter().map(|&value| (value, value)));
    all.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// Counted from the first value, so that the mean of a constant is exact.
#[inline]
pub fn mean(values: &[f64]) -> f64 {
    values.first().map_or(f64::NAN, |&first| first + mean_of(values, |value| value - first))
}

pub fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    mean_of(values, |value| (value - mean).powi(2)).sqrt()
}

/// The mean square and the lag-one correlation of residuals, which lie around zero.
pub fn variance_and_memory(residuals: &[f64]) -> (f64, f64) {
    let variance = mean_of(residuals, |r| r * r);
    let steps = sum_pairs(residuals, &residuals[1..], |a, b| (b - a).powi(2));
    (variance, correlation(variance, steps / (residuals.len() - 1) as f64))
}

/// The lag-one correlation that the variances of a series and of its steps imply.
pub fn correlation(variance: f64, of_steps: f64) -> f64 {
    let found = 1.0 - of_steps / (2.0 * variance);
    if found.is_nan() { 0.0 } else { found.clamp(-0.99, 1.0 - 1e-9) }
}

/// The standard deviation of residuals that are Gaussian but for some outliers. It leaves out
/// what lies beyond 2.7 deviations until that settles, which needs no sorting.
pub fn robust_scale(residuals: &[f64]) -> f64 {
    const CUT: f64 = 2.7;
    const VARIANCE_WITHIN_CUT: f64 = 0.9433;
    // So many, in short pieces from all over, give the scale to a quarter of a per cent.
    const ENOUGH: usize = 1 << 17;
    if residuals.len() >= 2 * ENOUGH {
        let pieces = residuals.chunks(128).step_by(residuals.len().div_ceil(ENOUGH));
        return robust_scale(&pieces.collect::<Vec<_>>().concat());
    }
    let mut scale = 1.2533 * mean_of(residuals, f64::abs);
    for _ in 0..12 {
        let limit = CUT * scale;
        let share = mean_of(residuals, |r| if r.abs() < limit { 1.0 } else { 0.0 });
        let squares = mean_of(residuals, |r| if r.abs() < limit { r * r } else { 0.0 });
        if share < 0.6 || squares == 0.0 {
            // Most residuals tie, so they have no Gaussian core.
            return mean_of(residuals, |r| r * r).sqrt();
        }
        let former = std::mem::replace(&mut scale, (squares / share / VARIANCE_WITHIN_CUT).sqrt());
        if (scale - former).abs() < 0.02 * scale {
            break;
        }
    }
    scale
}

/// The upper median. Reorders the values, of which there must be some.
pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// The `count` highest values, with the lowest of them first. `count` is at least 1.
pub fn highest(values: &[f64], count: usize) -> Result<Vec<f64>> {
    // A small sample gives a bound that few values but the wanted ones pass.
    let mut sample = collected(values.iter().copied().step_by(values.len() / 1024 * 2 + 7))?;
    let expected = (count * sample.len() / values.len()) as f64;
    let passing = (expected + 3.0 * expected.sqrt()) as usize + 3;
    let mut kept = Vec::new();
    if let Some(place) = sample.len().checked_sub(passing) {
        let bound = *sample.select_nth_unstable_by(place, f64::total_cmp).1;
        reserve(&mut kept, 2 * count)?;
        places(values, |value| value >= bound).try_for_each(|at| push(&mut kept, values[at]))?;
    }
    if kept.len() < count {
        kept = collected(values.iter().copied())?;
    }
    let first = kept.len() - count;
    kept.select_nth_unstable_by(first, f64::total_cmp);
    kept.drain(..first);
    Ok(kept)
}

/// With linear interpolation, as NumPy's default.
pub fn quantile(values: &[f64], share: f64) -> Result<Option<f64>> {
    let Some(last) = values.len().checked_sub(1) else { return Ok(None) };
    let place = share * last as f64;
    let upper = highest(values, values.len() - place as usize)?;
    let next = upper[1..].iter().copied().reduce(f64::min).unwrap_or(upper[0]);
    Ok(Some(upper[0] + place.fract() * (next - upper[0])))
}
