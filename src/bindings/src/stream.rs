//! Streams of one or many series.

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use visiplex_visibility::{Series, Span, Stream, Values};

use crate::arrays::{Samples, to_samples};
use crate::graphs::in_column;
use crate::options::{RuleOptions, effort};
use crate::pool::{compute, raise};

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
        let rule = rule.rule()?.within(0..0).map_err(raise)?;
        let streams = (0..series).map(|_| Stream::new(rule.clone())).collect();
        Ok(Self { streams, effort: effort(&rule, 1) })
    }

    /// Continues streams from what `save` gave.
    #[staticmethod]
    fn resume(
        py: Python<'_>,
        rule: RuleOptions<'_>,
        saved: Vec<(Samples<'_>, Bound<'_, PyBytes>)>,
    ) -> PyResult<Self> {
        let rule = rule.rule()?;
        let resume = |(samples, summary): &(Samples, Bound<PyBytes>)| {
            let (view, summary) = (samples.view()?, summary.as_bytes());
            compute(py, view.rows(), |_| {
                Stream::resume(rule.within(0..view.rows())?, &view.series(0)?, summary)
            })
        };
        let streams = saved.iter().map(resume).collect::<PyResult<_>>()?;
        Ok(Self { streams, effort: effort(&rule, 1) })
    }

    /// The history of each stream, and a summary of the rows that it has dropped.
    fn save<'py>(&self, py: Python<'py>) -> PyResult<Vec<(Bound<'py, PyTuple>, Vec<u8>)>> {
        let save = |stream: &Stream| Ok((to_samples(py, stream.history())?, stream.summary()));
        self.streams.iter().map(save).collect()
    }

    /// With a span in time, the earliest row that each row that is held may see.
    #[getter]
    fn earliest<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
        let Span::Since(rows) = &self.streams.first()?.rule().span else { return None };
        Some(PyArray1::from_slice(py, rows))
    }

    /// The rows taken so far.
    #[getter]
    fn rows(&self) -> usize {
        self.streams.first().map_or(0, Stream::rows)
    }

    /// The rows still held in memory.
    #[getter]
    fn held(&self) -> usize {
        self.streams.first().map_or(0, |stream| stream.history().len())
    }

    /// Fills `out`, which holds zeros, with the past degrees of each column of each block in turn.
    /// All the series take their samples, or none does.
    fn push(
        &mut self,
        py: Python<'_>,
        blocks: Vec<Samples<'_>>,
        earliest: Option<PyReadonlyArray1<'_, i64>>,
        mut out: PyReadwriteArray1<'_, i32>,
    ) -> PyResult<()> {
        let views = blocks.iter().map(Samples::view).collect::<PyResult<Vec<_>>>()?;
        let columns = || views.iter().flat_map(|view| (0..view.columns()).map(move |c| (view, c)));
        let (out, before, count) = (out.as_slice_mut()?, self.rows(), self.streams.len());
        let earliest = earliest.as_ref().map_or(Ok(&[][..]), |rows| rows.as_slice())?;
        // In a dense graph each new sample sees the whole history.
        let effort = out.len().saturating_mul(self.effort * (1 + self.held() / 65536));
        let streams = self.streams.iter_mut().zip(out.chunks_mut((out.len() / count).max(1)));
        compute(py, effort, |run| {
            // Checked first, since a push may change the type in which a series is held.
            columns().enumerate().try_for_each(|(number, (view, column))| {
                in_column(number, count, view.series(column)?.check_finite())
            })?;
            run.each(streams.zip(columns()), |((stream, out), (view, column))| {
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
