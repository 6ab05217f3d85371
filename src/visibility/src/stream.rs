//! Past degrees of samples as they arrive.

use std::borrow::Cow;
use std::sync::Mutex;

use visiplex_runtime::{Result, Run};

use crate::degrees::{count_rays, count_tiles};
use crate::natural::{self, NEAR};
use crate::prepared::{LEAF, Preparation, Prepared};
use crate::rule::{Direction, Rule, Span};
use crate::series::{Clock, Series, Values};
use crate::sweep::{self, Tree};

/// Rows out of sight are dropped once there are this many, and as many as are still in sight.
const LEAST_DROPPED: usize = 4096;

/// A push of this many rows is first solved on its own, as a batch would be.
const LEAST_JOINED: usize = 1024;

/// The history of one series, and the same preparation over it as a batch would build.
pub struct Stream {
    rule: Rule<'static>,
    /// Its values are `Ints` only until the first one arrives and sets their type.
    history: Series<'static>,
    preparation: Preparation,
    tree: Tree,
    dropped: usize,
}

impl Stream {
    /// An empty stream. With `Span::Since`, each push brings the earliest rows of its samples.
    pub fn new(rule: Rule<'static>) -> Self {
        let (history, preparation) =
            (Values::Ints(Vec::new().into()).into(), Preparation::empty(rule.kind));
        Self { rule, history, preparation, tree: Tree::default(), dropped: 0 }
    }

    /// The rows taken so far.
    pub fn rows(&self) -> usize {
        self.dropped + self.history.len()
    }

    /// The rows still held in memory.
    pub fn held(&self) -> usize {
        self.history.len()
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
        self.forget();
        let start = self.history.len();
        self.append(new);
        if let Span::Since(rows) = &mut self.rule.span {
            rows.to_mut().extend(earliest.iter().map(|row| row - self.dropped as i64));
        }
        let changed = self.preparation.extend(&self.history, run)?;
        let prepared = self.preparation.prepared(&self.history);
        self.tree.grow(&prepared, changed, run)?;
        if new.len() >= LEAST_JOINED && natural::serves(&prepared, &self.rule, start) {
            return count_long_push(&prepared, &self.tree, start, run, out);
        }
        count_rays(
            &prepared,
            &self.tree,
            &self.rule,
            start..self.history.len(),
            Direction::Past,
            run,
            out,
        )
    }

    /// Goes back to when the stream had taken `rows`, which was before the last push.
    pub fn rewind(&mut self, rows: usize) {
        if rows < self.rows() {
            self.keep(0..rows - self.dropped);
        }
    }

    fn forget(&mut self) {
        let held = self.history.len();
        let out_of_sight = held.checked_sub(1).map_or(0, |last| self.rule.span.earliest(last));
        if out_of_sight >= LEAST_DROPPED.max(held / 2) {
            self.keep(out_of_sight..held);
        }
    }

    fn keep(&mut self, rows: std::ops::Range<usize>) {
        let kept = self.history.select(&Vec::from_iter(rows.clone()));
        let clock = if let Clock::Rows = self.history.clock { Clock::Rows } else { kept.clock };
        self.history = Series { clock, ..kept };
        self.rule = self.rule.within(rows.clone());
        self.dropped += rows.start;
        self.preparation = Preparation::empty(self.rule.kind);
    }

    fn append(&mut self, new: &Series) {
        let (held, rows) = (self.history.len(), 0..new.len());
        let informative = rows.clone().any(|row| new.is_present(row));
        if informative {
            self.widen_for(new);
        }
        match &mut self.history.values {
            Values::Doubles(values) => match &new.values {
                Values::Doubles(more) => values.to_mut().extend(&**more),
                _ => values.to_mut().extend(rows.clone().map(|row| new.float(row))),
            },
            Values::Singles(values) => {
                values.to_mut().extend(rows.clone().map(|row| new.float(row) as f32))
            }
            Values::Longs(values) => {
                values.to_mut().extend(rows.clone().map(|row| new.whole(row).unwrap_or(0)))
            }
            Values::Ints(values) => values.to_mut().resize(held + new.len(), 0),
        }
        if self.history.masked.is_some() || new.masked.is_some() || !informative {
            let masked = self.history.masked.get_or_insert_with(|| vec![false; held].into());
            masked.to_mut().extend(rows.map(|row| !new.is_present(row)));
        }
        match (&mut self.history.clock, &new.clock) {
            (_, Clock::Rows) => {}
            (Clock::Ticks(ticks), Clock::Ticks(more)) if held > 0 => ticks.to_mut().extend(&**more),
            (Clock::Real(times), Clock::Real(more)) if held > 0 => times.to_mut().extend(&**more),
            (Clock::Real(times), Clock::Ticks(more)) if held > 0 => {
                times.to_mut().extend(more.iter().map(|&tick| tick as f64));
            }
            (Clock::Ticks(ticks), Clock::Real(more)) if held > 0 => {
                let times = ticks.iter().map(|&tick| tick as f64).chain(more.iter().copied());
                self.history.clock = Clock::Real(times.collect());
                self.preparation = Preparation::empty(self.rule.kind);
            }
            (clock, first) => *clock = first.select(&Vec::from_iter(0..new.len())),
        }
    }

    /// Gives the history a type that also holds `new`, as joining the pushes in NumPy would.
    fn widen_for(&mut self, new: &Series) {
        let rows = 0..self.history.len();
        self.history.values = match (&self.history.values, &new.values) {
            (Values::Doubles(_), _)
            | (Values::Singles(_), Values::Singles(_))
            | (Values::Longs(_), Values::Longs(_) | Values::Ints(_)) => return,
            (Values::Ints(_), Values::Singles(_)) => Values::Singles(vec![0.0; rows.len()].into()),
            (Values::Ints(_), Values::Longs(_) | Values::Ints(_)) => {
                Values::Longs(vec![0; rows.len()].into())
            }
            _ => Values::Doubles(Cow::from_iter(rows.map(|row| self.history.float(row)))),
        };
        self.preparation = Preparation::empty(self.rule.kind);
    }
}

/// The past degrees of the rows from `start`. Only the few that may see beyond them cast rays.
fn count_long_push(
    prepared: &Prepared,
    tree: &Tree,
    start: usize,
    run: Run,
    out: &mut [i32],
) -> Result<()> {
    let (first, end) = (start.next_multiple_of(NEAR), start + out.len());
    let outline = tree.outline(first / LEAF);
    let open =
        natural::degrees(prepared, outline, Direction::Past, run, &mut out[first - start..])?;
    let mut leaves = Vec::from_iter((start..first).chain(open).map(|row| row / LEAF));
    leaves.dedup();
    let rows = |leaf: &usize| start.max(leaf * LEAF)..end.min((leaf + 1) * LEAF);
    leaves.iter().map(rows).for_each(|rows| out[rows.start - start..rows.end - start].fill(0));
    let out = Mutex::new(out);
    run.each(leaves.chunks(sweep::TASK / LEAF), |leaves| {
        sweep::cast_scattered(
            prepared,
            tree,
            leaves.iter().map(rows),
            run,
            count_tiles(&out, start, Direction::Past, run),
        )
    })
}
