//! What single samples see in the natural graph.

use visiplex_runtime::{Result, Run, reserve};
use visiplex_visibility::{Direction, Series, Views};

use crate::Span;
use crate::record::Record;

/// Room for this many spares most views from growing.
const USUAL_VIEW: usize = 256;

pub(crate) struct Sight<'a> {
    record: &'a Record<'a>,
    views: Views<'a>,
}

impl<'a> Sight<'a> {
    /// `series` has a row for each of the record's.
    pub fn new(record: &'a Record<'a>, series: &'a Series<'a>, run: Run) -> Result<Self> {
        Ok(Self { record, views: Views::new(series, run)? })
    }

    /// What the first sample of a span sees before it, and its last after it.
    pub fn seen_from(&self, span: Span, run: Run) -> Result<Vec<usize>> {
        let mut view = Vec::new();
        reserve(&mut view, USUAL_VIEW)?;
        for (at, direction) in [(span.start, Direction::Past), (span.end - 1, Direction::Future)] {
            self.views.look(self.record.row(at), direction, run, &mut view)?;
        }
        view.iter_mut().for_each(|seen| *seen = self.record.sample_from(*seen));
        Ok(view)
    }
}
