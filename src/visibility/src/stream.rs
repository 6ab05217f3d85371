//! Past degrees of samples as they arrive.

use std::ops::Range;

use visiplex_runtime::{Error, Result, Run, reserve};

use crate::degrees::past_degrees_from;
use crate::lattice::{Held, LAGS};
use crate::past::Interpretation;
use crate::prepared::Preparation;
use crate::rule::{Rule, Span};
use crate::series::Series;
use crate::sweep::Tree;

/// Rows out of sight are dropped once there are this many, and as many as are still in sight.
const LEAST_DROPPED: usize = 4096;

/// The history of one series, and the same preparation over it as a batch would build.
pub struct Stream {
    rule: Rule<'static>,
    history: Series<'static>,
    dropped: usize,
    reading: Interpretation,
    /// The reading when rows were last dropped. All else follows from it and the history.
    checkpoint: Interpretation,
    preparation: Preparation,
    tree: Tree,
}

impl Stream {
    /// An empty stream. With `Span::Since`, each push brings the earliest rows of its samples.
    pub fn new(rule: Rule<'static>) -> Self {
        Self {
            preparation: Preparation::empty(rule.kind),
            rule,
            history: Series::empty(),
            dropped: 0,
            reading: Interpretation::default(),
            checkpoint: Interpretation::default(),
            tree: Tree::default(),
        }
    }

    /// Continues a stream from its [`Self::rule`], [`Self::history`] and [`Self::summary`].
    pub fn resume(rule: Rule<'static>, history: &Series, summary: &[u8]) -> Result<Self> {
        let damaged = |_| Error::Input("the saved stream is damaged.".into());
        let (dropped, reading): (_, Option<Interpretation>) =
            postcard::from_bytes(summary).map_err(damaged)?;
        let checkpoint = reading.unwrap_or_default();
        let mut stream =
            Self { dropped, reading: checkpoint.clone(), checkpoint, ..Self::new(rule) };
        stream.history.append(history)?;
        Ok(stream)
    }

    /// The rule, with the span counted in the rows that are held.
    pub fn rule(&self) -> &Rule<'static> {
        &self.rule
    }

    /// The rows still held in memory.
    pub fn history(&self) -> &Series<'static> {
        &self.history
    }

    /// What the dropped rows leave behind, in a few kilobytes at most.
    pub fn summary(&self) -> Vec<u8> {
        let reading = (self.dropped > 0).then_some(&self.checkpoint);
        postcard::to_allocvec(&(self.dropped, reading)).expect("every field has a known length")
    }

    /// The rows taken so far.
    pub fn rows(&self) -> usize {
        self.dropped + self.history.len()
    }

    /// Appends samples, and writes their past degrees into `out`, which must hold zeros.
    ///
    /// Their times must follow those so far, and `earliest` counts rows from the first ever pushed.
    /// Their values must have passed `check_finite`. After an error, call [`Self::rewind`].
    pub fn push(
        &mut self,
        new: &Series,
        earliest: &[i64],
        run: Run,
        out: &mut [i32],
    ) -> Result<()> {
        self.drop_unseen(run)?;
        let first = self.history.len();
        if !self.history.append(new)? {
            self.prepare_anew();
        }
        if let Span::Since(rows) = &mut self.rule.span {
            reserve(rows.to_mut(), earliest.len())?;
            rows.to_mut().extend(earliest.iter().map(|row| row - self.dropped as i64));
        }
        let mut start = first;
        while start < self.history.len() {
            let end = self.read_alike(start, run)?;
            self.count(start..end, run, &mut out[start - first..end - first])?;
            start = end;
        }
        Ok(())
    }

    /// Goes back to when the stream had taken `rows`, which was before the last push.
    pub fn rewind(&mut self, rows: usize) {
        if rows < self.rows() {
            self.reading = self.checkpoint.clone();
            self.keep(0..rows - self.dropped);
        }
    }

    /// Reads some rows from `start`, none of which changes how the others are read. Returns their end.
    fn read_alike(&mut self, start: usize, run: Run) -> Result<usize> {
        let (mut end, dropped) = (self.history.len(), self.dropped);
        loop {
            let before = (end > start + 1).then(|| self.reading.checkpoint());
            let series = &self.history.slice(0..end);
            let changed = self.reading.read(Held { series, dropped }, self.rule.kind, run)?;
            match before {
                Some(before) if changed > dropped + start => self.reading = before,
                _ => {
                    if changed >= dropped + start {
                        self.prepare_anew();
                    }
                    return Ok(end);
                }
            }
            end = changed - dropped;
        }
    }

    /// Writes the past degrees of the last rows that were read.
    fn count(&mut self, rows: Range<usize>, run: Run, out: &mut [i32]) -> Result<()> {
        let series = self.history.slice(0..rows.end);
        let snapped = self.reading.search.snap(&series);
        let changed = self.preparation.extend(&snapped, Some(&self.reading.resolution), run)?;
        let prepared = self.preparation.prepared(&snapped);
        self.tree.grow(&prepared, changed, run)?;
        past_degrees_from(&prepared, &self.tree, &self.rule, rows.start, run, out)
    }

    fn drop_unseen(&mut self, run: Run) -> Result<()> {
        let held = self.history.len();
        let unseen = held.checked_sub(LAGS).map_or(0, |row| self.rule.span.earliest(row));
        if unseen >= LEAST_DROPPED.max(held / 2) {
            let mut reading = self.reading.checkpoint();
            reading.catch_up(Held { series: &self.history, dropped: self.dropped }, run)?;
            (self.checkpoint, self.reading) = (reading.clone(), reading);
            self.keep(unseen..held);
        }
        Ok(())
    }

    fn keep(&mut self, rows: Range<usize>) {
        self.history.keep(rows.clone());
        if let Span::Since(earliest) = &mut self.rule.span {
            let earliest = earliest.to_mut();
            earliest.truncate(rows.end);
            earliest.drain(..rows.start);
            earliest.iter_mut().for_each(|row| *row -= rows.start as i64);
        }
        self.dropped += rows.start;
        self.prepare_anew();
    }

    fn prepare_anew(&mut self) {
        self.preparation = Preparation::empty(self.rule.kind);
    }
}
