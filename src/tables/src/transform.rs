//! Logarithms, differences and logarithmic returns. A missing value is NaN.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::Range;

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, pieces};

use crate::{BLOCK, Rows};

/// What is done to each value. A step is taken from the last value that is there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transform {
    /// The natural logarithm.
    Log,
    /// The value less the one before.
    Diff,
    /// The logarithm of the value over the one before.
    LogReturn,
}

/// Transforms a column in which a new series begins at each of the rising `starts`.
/// Returns the first row whose value is infinite or, for a logarithm, not above zero.
pub fn transform<'a>(
    values: impl Rows<'a, f64>,
    starts: &[i64],
    kind: Transform,
    run: Run,
    out: &mut [f64],
) -> Result<Option<usize>> {
    let floor = if kind == Transform::Diff { f64::NEG_INFINITY } else { 0.0 };
    let is_barred = |value: f64| (value <= floor) | (value == f64::INFINITY);
    let blocks = pieces(0..out.len(), BLOCK).zip(out.chunks_mut(BLOCK));
    let barred = run.map(blocks, |(rows, out)| {
        let block = values(rows.clone())?;
        let (gaps, barred) = dispatch!(run.level, _simd => {
            block.iter().fold((0, 0), |(gaps, barred), &value| {
                (gaps + u64::from(value.is_nan()), barred + u64::from(is_barred(value)))
            })
        });
        if barred > 0 {
            return Ok(block
                .iter()
                .position(|&value| is_barred(value))
                .map(|row| rows.start + row));
        }
        if kind != Transform::Log && gaps < block.len() as u64 {
            write_previous(&values, &block, rows, starts, out)?;
        }
        dispatch!(run.level, _simd => apply(kind, &block, out));
        Ok(None)
    })?;
    Ok(barred.into_iter().flatten().next())
}

/// The first of so many rows whose value is infinite.
pub fn first_infinite<'a>(
    values: impl Rows<'a, f64>,
    rows: usize,
    run: Run,
) -> Result<Option<usize>> {
    let found = run.map(pieces(0..rows, BLOCK), |rows| {
        let block = values(rows.clone())?;
        let flags = || block.iter().map(|value| value.is_infinite());
        let any = dispatch!(run.level, _simd => flags().map(u64::from).sum::<u64>() > 0);
        Ok(if any { flags().position(|flag| flag).map(|row| rows.start + row) } else { None })
    })?;
    Ok(found.into_iter().flatten().next())
}

/// Writes for each of `rows` the last value before it in its series.
fn write_previous<'a>(
    values: &impl Rows<'a, f64>,
    block: &[f64],
    rows: Range<usize>,
    starts: &[i64],
    out: &mut [f64],
) -> Result<()> {
    let (begun, later) = starts.split_at(starts.partition_point(|&row| row as usize <= rows.start));
    let (first, mut end) = (begun.last().map_or(0, |&row| row as usize), rows.start);
    let mut last = f64::NAN;
    while last.is_nan() && end > first {
        let start = end.saturating_sub(64).max(first);
        last = values(start..end)?.iter().copied().rfind(|value| !value.is_nan()).unwrap_or(last);
        end = start;
    }
    let ends =
        later.iter().map(|&row| row as usize - rows.start).take_while(|&row| row < rows.len());
    let mut start = 0;
    for end in ends.chain([rows.len()]).filter(|&end| end > 0) {
        let (series, out) = (&block[start..end], &mut out[start..end]);
        if let Some((head, tail)) = out.split_first_mut() {
            *head = last;
            tail.copy_from_slice(&series[..tail.len()]);
        }
        if series.iter().fold(false, |any, value| any | value.is_nan()) {
            for previous in out {
                last = if previous.is_nan() { last } else { *previous };
                *previous = last;
            }
        }
        (start, last) = (end, f64::NAN);
    }
    Ok(())
}

/// For a step, `out` holds the previous values.
#[inline(always)]
fn apply(kind: Transform, values: &[f64], out: &mut [f64]) {
    let pairs = out.iter_mut().zip(values);
    match kind {
        Transform::Diff => return pairs.for_each(|(out, value)| *out = value - *out),
        Transform::LogReturn => pairs.for_each(|(out, value)| *out = value / *out),
        Transform::Log => pairs.for_each(|(out, value)| *out = *value),
    }
    let is_extreme = |x: f64| (x < f64::MIN_POSITIVE) | (x == f64::INFINITY);
    if out.iter().map(|&x| u64::from(is_extreme(x))).sum::<u64>() > 0 {
        out.iter_mut().for_each(|x| *x = if is_extreme(*x) { x.ln() } else { ln(*x) });
    } else {
        for x in out {
            *x = ln(*x);
        }
    }
}

/// The logarithm of a positive normal number or NaN, to a unit in the last place.
/// Unlike the system's, it compiles to vectors and gives the same bits everywhere.
#[inline(always)]
fn ln(x: f64) -> f64 {
    // ln 2 in two parts, of which the first is short enough for its multiples to be exact.
    const HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 20 << 20);
    const LOW: f64 = (LN_2 - HIGH) + 2.319_046_813_846_299_6e-17;
    const WHOLE: f64 = (1u64 << 52) as f64;
    // x = 2^e · (1 + f), with 1 + f between √½ and √2.
    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let e = f64::from_bits(WHOLE.to_bits() | shifted >> 52) - (WHOLE + 1023.0);
    let f = f64::from_bits((shifted << 12 >> 12) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    // ln(1 + f) = 2 artanh s = 2s + s · (2s²/3 + 2s⁴/5 + ...), and 2s = f - s·f.
    let s = f / (2.0 + f);
    let (z, term) = (s * s, |k: f64| 2.0 / (2.0 * k + 1.0));
    let (z2, pair) = (z * z, |k: f64| term(k) + z * term(k + 1.0));
    let z4 = z2 * z2;
    let rest = (pair(1.0) + z2 * pair(3.0)) + z4 * (pair(5.0) + z2 * pair(7.0) + z4 * pair(9.0));
    let ln = e * HIGH + (f - (s * (f - z * rest) - e * LOW));
    if x.is_nan() { x } else { ln }
}
