//! Python's names for the options of a graph.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use visiplex_visibility::{Direction, Kind, Rule, Span, Weight};

fn unknown<T>(name: &str) -> PyResult<T> {
    Err(PyValueError::new_err(format!("unknown option {name:?}")))
}

pub fn kind(name: &str) -> PyResult<Kind> {
    match name {
        "natural" => Ok(Kind::Natural),
        "horizontal" => Ok(Kind::Horizontal),
        _ => unknown(name),
    }
}

pub fn direction(name: &str) -> PyResult<Direction> {
    match name {
        "both" => Ok(Direction::Both),
        "past" => Ok(Direction::Past),
        "future" => Ok(Direction::Future),
        _ => unknown(name),
    }
}

pub fn weight(name: &str) -> PyResult<Weight> {
    match name {
        "distance" => Ok(Weight::Distance),
        "sq_distance" => Ok(Weight::SquaredDistance),
        "v_distance" => Ok(Weight::Vertical),
        "h_distance" => Ok(Weight::Horizontal),
        "slope" => Ok(Weight::Slope),
        "angle" => Ok(Weight::Angle),
        _ => unknown(name),
    }
}

/// Python's `Rule`: the kind, the penetrable samples, and the span as a number of rows or as
/// the earliest row that each row may see.
#[derive(FromPyObject)]
pub struct RuleOptions<'py>(
    Bound<'py, pyo3::types::PyString>,
    usize,
    Option<usize>,
    Option<PyReadonlyArray1<'py, i64>>,
);

impl RuleOptions<'_> {
    pub fn rule(&self) -> PyResult<Rule<'_>> {
        let span = match (self.2, &self.3) {
            (_, Some(earliest)) => Span::Since(earliest.as_slice()?.into()),
            (Some(rows), None) => Span::Rows(rows),
            (None, None) => Span::Any,
        };
        Ok(Rule { kind: kind(self.0.to_str()?)?, penetrable: self.1, span })
    }
}

/// The effort of a graph over so many samples, for `pool::compute`.
pub fn effort(rule: &Rule, samples: usize) -> usize {
    samples.saturating_mul(if rule.is_plain_horizontal() { 1 } else { 8 * (rule.penetrable + 1) })
}
