//! The plain natural graph, by joining halves.
//!
//! Each sample keeps a horizon on each side: the ray that grazes its steepest blocker so far. Two
//! samples in neighbouring stretches see each other just if each lies above the other's horizon.
//! Few rays reach the other stretch at all, so only short lists of lookers meet. What they see
//! raises their horizons, and the two stretches become one.

mod block;
mod columns;
mod fans;
mod halves;
mod join;
mod landmarks;
mod lookers;
mod meet;
mod near;
mod pairs;
mod picks;
mod roof;
mod stage;

use visiplex_runtime::{Result, Run, collected};

use crate::prepared::Prepared;
use crate::rule::{Direction, Kind, Rule, Span};
pub(crate) use fans::{Fan, Fans};
use halves::Job;
pub(crate) use near::NEAR;

/// The most rows that are solved together, within the fastest caches.
const BLOCK: usize = 4096;
/// The side of a meeting that looks into the future.
const EARLY: usize = 0;
/// The side that looks into the past.
const LATE: usize = 1;

/// Hears of each handful of edges, and may refuse them.
pub(crate) type Admit<'a> = dyn Fn(usize) -> Result<()> + Sync + 'a;

/// What may end the work early. Edges are kept only if there is an `admit` to hear of them.
#[derive(Clone, Copy)]
struct Watch<'a> {
    run: Run<'a>,
    admit: Option<&'a Admit<'a>>,
}

/// Whether this kernel can build the graph of the rows from `start`.
pub(crate) fn serves(prepared: &Prepared, rule: &Rule, start: usize) -> bool {
    let plain =
        rule.kind == Kind::Natural && rule.penetrable == 0 && matches!(rule.span, Span::Any);
    plain
        && !prepared.margin.needs_sifting()
        && prepared.floats_hold_times(start.saturating_sub(NEAR), BLOCK + 2 * NEAR)
}

/// Writes the degrees of the last rows, as many as `out` holds, from a multiple of [`NEAR`] on.
///
/// `before` are the rows and heights of corners above all earlier rows. Returns the rows that may
/// have a long edge to one of those, which is not counted.
pub(crate) fn degrees(
    prepared: &Prepared,
    before: Vec<(usize, f64)>,
    direction: Direction,
    run: Run,
    out: &mut [i32],
) -> Result<Vec<usize>> {
    let (past, future) = direction.counts();
    let start = prepared.heights.len() - out.len();
    let open = Job::run(prepared, start, before, [future, past], Watch { run, admit: None }, out)?;
    collected(open.lookers[LATE].iter().map(|looker| looker.row as usize))
}

/// The edges, from one block of rows or one join at a time. Blocks come in order, and the edges
/// from any one sample shortest first.
pub(crate) fn edges(prepared: &Prepared, admit: &Admit, run: Run) -> Result<Vec<Fans>> {
    let watch = Watch { run, admit: Some(admit) };
    Ok(Job::run(prepared, 0, Vec::new(), [0; 2], watch, &mut [])?.edges)
}
