//! The plain natural graph.
//!
//! Each sample has a *horizon* on either side: the ray that grazes its steepest blocker so far. Two
//! samples whose horizons together allow for all between them see each other just if each lies
//! above the other's ray. That test needs no order among the pairs, so it suits vectors.
//!
//! `near` finds the edges of up to 16 rows, and gives the first horizons. Two methods choose the
//! longer pairs to test. `maxima` is the quicker where it applies, and counts degrees only.
//! `halves` takes any series. Both refer close calls to the definition, through `doubt`.

mod block;
mod candidates;
mod columns;
mod doubt;
mod found;
mod halves;
mod hull;
mod join;
mod line;
mod lists;
mod maxima;
mod near;
mod pairs;
mod samples;
mod selection;

use std::sync::atomic::AtomicIsize;

use visiplex_runtime::{Error, Result, Run};

use crate::prepared::Prepared;
use crate::rule::Direction;
pub(crate) use found::{EdgeMask, Found};
use hull::Outline;
use maxima::Borders;
pub(crate) use near::NEAR;

/// The most rows that are solved together, within the fastest caches.
pub(crate) const BLOCK: usize = 4096;
/// The earlier half of a join, whose samples look into the future.
const EARLY: usize = 0;
/// The later half, whose samples look into the past.
const LATE: usize = 1;

/// Is told how many edges have just been found, and may end the search with an error.
pub(crate) type Admit<'a> = dyn Fn(usize) -> Result<()> + Sync + 'a;

/// What all parts of one call share.
struct Task<'a> {
    prepared: &'a Prepared<'a>,
    run: Run<'a>,
    /// What an edge adds to the degree of its earlier and of its later end.
    increments: [i32; 2],
    /// Edges are kept only if this is set.
    admit: Option<&'a Admit<'a>>,
    /// The rows that may still be read to settle doubts.
    budget: AtomicIsize,
    /// One for each block.
    outlines: Vec<Outline>,
}

impl<'a> Task<'a> {
    fn new(
        prepared: &'a Prepared,
        run: Run<'a>,
        rows: usize,
        increments: [i32; 2],
        admit: Option<&'a Admit>,
    ) -> Self {
        let budget = (doubt::BUDGET * (rows + BLOCK) as isize).into();
        Self { prepared, run, increments, admit, budget, outlines: Vec::new() }
    }
}

/// The rows in each block. A power of two of equal blocks makes the halves even.
fn block_size(rows: usize) -> usize {
    rows.div_ceil(rows.div_ceil(BLOCK).next_power_of_two()).max(1).next_multiple_of(NEAR)
}

/// `None` if a method gave up, which it does by stopping although nobody told it to.
fn unless_given_up<T>(outcome: Result<T>, run: Run) -> Result<Option<T>> {
    match outcome {
        Err(Error::Stopped) => run.check().map(|()| None),
        outcome => outcome.map(Some),
    }
}

/// Writes the degrees of the last rows, as many as `out` holds, from a multiple of [`NEAR`] on.
///
/// `before` outlines all earlier rows from above, by rows and heights. Returns the leaves that may
/// have a long edge to one of those, which is not counted, or `None` if too much is in doubt.
pub(crate) fn degrees(
    prepared: &Prepared,
    before: Vec<(usize, f64)>,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<Option<Vec<usize>>> {
    let (past, future) = direction.counts();
    let (rows, start) = (out.len(), prepared.heights.len() - out.len());
    let task = || Task::new(prepared, run, rows, [future, past], None);
    if start == 0
        && rows > NEAR
        && prepared.floats_hold_times(0, rows)
        && let Some(borders) = Borders::find(prepared, run)?
        && unless_given_up(task().count_by_maxima(&borders, out), run)?.is_some()
    {
        return Ok(Some(Vec::new()));
    }
    unless_given_up(task().join_halves(start, before, out).map(|solution| solution.unfinished), run)
}

/// The edges, or `None` if too much is in doubt. Blocks come in order, and the edges from any one
/// sample shortest first.
pub(crate) fn edges(prepared: &Prepared, admit: &Admit, run: Run) -> Result<Option<Vec<Found>>> {
    let task = Task::new(prepared, run, prepared.heights.len(), [0; 2], Some(admit));
    unless_given_up(task.join_halves(0, Vec::new(), &mut []).map(|solution| solution.edges), run)
}
