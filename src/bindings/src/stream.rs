//! Streams of one or many series.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use visiplex_visibility::{Series, Stream, Values};

use crate::arrays::Samples;
use crate::graphs::in_column;
use crate::options::{RuleOptions, effort};
use crate::pool::compute;

/// The streams of several series that share their rows.
#[pyclass(module = "visiplex._core")]
struct Streams {
    streams: Vec<Stream>,
    /// The effort of one sample.
    effort: usize,
}

#[pymethods]
impl Streams {
    #[new]
    fn new(rule: RuleOptions<'_>, series: usize) -> PyResult<Self> {
        let rule = rule.rule()?.within(0..0);
        let streams = (0..series).map(|_| Stream::new(rule.clone())).collect();
        Ok(Self { streams, effort: effort(&rule, 1) })
    }

    /// The rows taken so far.
    #[getter]
    fn rows(&self) -> usize {
        self.streams.first().map_or(0, Stream::rows)
    }

    /// The rows still held in memory.
    #[getter]
    fn held(&self) -> usize {
        self.streams.first().map_or(0, Stream::held)
    }

    /// Fills `out`, which holds zeros, with the past degrees of each column in turn.
    /// All the series take their samples, or none does.
    fn push(
        &mut self,
        py: Python<'_>,
        samples: Samples<'_>,
        earliest: Option<PyReadonlyArray1<'_, i64>>,
        mut out: PyReadwriteArray1<'_, i32>,
    ) -> PyResult<()> {
        let (view, out, before) = (samples.view()?, out.as_slice_mut()?, self.rows());
        let earliest = earliest.as_ref().map_or(Ok(&[][..]), |rows| rows.as_slice())?;
        // In a dense graph each new sample sees the whole history.
        let effort = out.len().saturating_mul(self.effort * (1 + self.held() / 65536));
        let streams = self.streams.iter_mut().zip(out.chunks_mut(view.rows().max(1))).enumerate();
        compute(py, effort, |run| {
            // Checked first, since a push may change the type in which a series is held.
            (0..view.columns())
                .try_for_each(|c| in_column(&view, c, view.series(c)?.check_finite()))?;
            run.each(streams, |(column, (stream, out))| {
                stream.push(&view.series(column)?, earliest, run, out)
            })
        })
        .inspect_err(|_| self.streams.iter_mut().for_each(|stream| stream.rewind(before)))
    }

    /// The past degree of one more float of the only series, with no array to build.
    fn push_one(&mut self, py: Python<'_>, value: f64) -> PyResult<i32> {
        let (values, mut degree) = ([value], [0]);
        let sample = Series::from(Values::Doubles(values[..].into()));
        let (before, stream) = (self.rows(), &mut self.streams[0]);
        compute(py, 0, |run| {
            sample.check_finite().and_then(|()| stream.push(&sample, &[], run, &mut degree))
        })
        .inspect_err(|_| self.streams[0].rewind(before))?;
        Ok(degree[0])
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Streams>()
}
