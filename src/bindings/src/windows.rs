//! The multiplex study of each window of a frame, from values to summary in one task.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::dispatch;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use visiplex_multiplex::{chance_turns, hub, pairwise};
use visiplex_runtime::{Result, Run, filled, resize};
use visiplex_visibility::{Clock, Direction, Rule, Series, degrees, edge_overlap};

use crate::arrays::{TimeArray, clock, ranges};
use crate::frame::Column;
use crate::layers::bin;
use crate::options::{self, effort};
use crate::pool::compute;
use crate::stale::idle_rows;

/// Python's `Settings`.
#[derive(FromPyObject)]
struct Settings {
    kind: String,
    min_rows: usize,
    keep_stale: bool,
    keep_pairs: bool,
    edge_overlap: bool,
    symbolic: bool,
    bins: usize,
    max_edges: usize,
}

/// The series, the same before their transform, and their times.
#[derive(Clone, Copy)]
struct Frame<'a> {
    columns: &'a [Column],
    raw: &'a [Column],
    clock: &'a Clock<'a>,
}

/// What one window gave. A mean over no pair is `None`.
#[derive(Default, IntoPyObject)]
struct Summary {
    rows: usize,
    stale: usize,
    /// Among the rows that no earlier window holds.
    missing: usize,
    layers: usize,
    information: Option<f64>,
    chance: Option<f64>,
    hub: Option<usize>,
    hub_degree: Option<usize>,
    edge_overlap: Option<f64>,
    symbolic: Option<f64>,
}

/// For each pair of columns, in the order of `pairwise`: its information, then its chance level.
type Triangle = Vec<f64>;

/// Studies each window of columns that are in name order. Stale rows are sought in `raw`, the
/// columns before their transform, if they had one. Earlier windows hold the first `seen` rows.
#[pyfunction]
fn study_windows<'py>(
    py: Python<'py>,
    columns: Vec<Column>,
    raw: Option<Vec<Column>>,
    times: Option<TimeArray<'_>>,
    windows: PyReadonlyArray2<'_, i64>,
    seen: usize,
    settings: Settings,
) -> PyResult<Vec<(Summary, Bound<'py, PyArray1<f64>>)>> {
    let (clock, windows) = (clock(&times)?, ranges(&windows)?);
    let rule = Rule::plain(options::kind(&settings.kind)?);
    let samples = windows.iter().map(ExactSizeIterator::len).sum::<usize>() * columns.len();
    let studies = compute(py, effort(&rule, samples * columns.len()), |run| {
        let frame =
            Frame { columns: &columns, raw: raw.as_ref().unwrap_or(&columns), clock: &clock };
        // Buffers for degrees pass from window to window, as a new one would have to be cleared.
        let spare = Mutex::new(Vec::new());
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        run.map(windows.iter().enumerate(), |(number, window)| {
            let seen = number.checked_sub(1).map_or(seen, |before| windows[before].end);
            let mut buffer = spare().pop().unwrap_or_default();
            let found = study(frame, window, seen, &rule, &settings, run, &mut buffer);
            spare().push(buffer);
            found
        })
    })?;
    Ok(studies
        .into_iter()
        .map(|(summary, pairs)| (summary, PyArray1::from_vec(py, pairs)))
        .collect())
}

fn study(
    Frame { columns, raw, clock }: Frame,
    window: &Range<usize>,
    seen: usize,
    rule: &Rule,
    settings: &Settings,
    run: Run,
    all_degrees: &mut Vec<i32>,
) -> Result<(Summary, Triangle)> {
    let idle = idle_rows(raw, window, settings.keep_stale);
    let unseen = seen.clamp(window.start, window.end)..window.end;
    let rows = window.len() - idle.rows.len();
    let mut skipped = idle.rows.iter().peekable();
    let kept = (!idle.rows.is_empty()).then(|| {
        Vec::from_iter((0..window.len()).filter(|row| skipped.next_if_eq(&row).is_none()))
    });
    let series_of = |column: usize| {
        let series =
            Series { clock: clock.slice(window.clone()), ..columns[column].series(window.clone()) };
        match (&kept, clock) {
            (None, _) => series,
            // With no times, a row that is left out takes up no room either.
            (Some(kept), Clock::Rows) => Series { clock: Clock::Rows, ..series.select(kept) },
            (Some(kept), _) => series.select(kept),
        }
    };
    resize(all_degrees, rows.max(1) * columns.len(), 0)?;
    let found = run.map(all_degrees.chunks_mut(rows.max(1)).enumerate(), |(column, out)| {
        let out = &mut out[..rows];
        degrees(&series_of(column), rule, Direction::Both, run, out)?;
        let enough = out.iter().filter(|&&degree| degree > 0).nth(settings.min_rows - 1).is_some();
        // Counted here, while the values are still in the cache.
        Ok((
            enough.then_some((column, &*out)),
            dispatch!(run.level, _simd => raw[column].series(unseen.clone()).missing()),
        ))
    })?;
    let (layers, missing): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let (numbers, sequences): (Vec<_>, Vec<_>) = layers.into_iter().flatten().unzip();
    let pairs = pairwise(&sequences, &chance_turns(numbers.len()), settings.min_rows, run)?;
    let information: Vec<_> = pairs.shared.iter().map(|shared| shared.information).collect();
    let ends: Vec<_> =
        (0..numbers.len() as u32).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
    let hub = hub(&ends, &information);
    let mut summary = Summary {
        rows,
        stale: idle.stale,
        missing: missing.into_iter().sum(),
        layers: numbers.len(),
        information: mean(information.iter().copied()),
        chance: mean(pairs.rotated.iter().copied()),
        hub: hub.map(|(layer, _)| numbers[layer as usize]),
        hub_degree: hub.map(|(_, degree)| degree),
        ..Summary::default()
    };
    if summary.information.is_some() && (settings.edge_overlap || settings.symbolic) {
        let series: Vec<_> = numbers.iter().map(|&column| series_of(column)).collect();
        if settings.edge_overlap {
            summary.edge_overlap =
                Some(edge_overlap(&series, rule, false, settings.max_edges, run)?.mean);
        }
        if settings.symbolic {
            let symbols = run.map(&series, |series| Ok(bin(series, settings.bins)))?;
            let pairs = pairwise(
                &Vec::from_iter(symbols.iter().map(Vec::as_slice)),
                &[],
                settings.min_rows,
                run,
            )?;
            summary.symbolic = mean(pairs.shared.iter().map(|shared| shared.information));
        }
    }
    let mut triangle = Triangle::new();
    if settings.keep_pairs {
        triangle = filled(columns.len() * (columns.len() - 1), f64::NAN)?;
        for (pair, &[a, b]) in ends.iter().enumerate() {
            let (a, b) = (numbers[a as usize], numbers[b as usize]);
            let cell = b * (b - 1) + 2 * a;
            (triangle[cell], triangle[cell + 1]) = (information[pair], pairs.rotated[pair]);
        }
    }
    Ok((summary, triangle))
}

/// The mean of the values that are not NaN.
fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let known = values.filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(study_windows, module)?)
}
