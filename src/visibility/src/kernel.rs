//! Picks the kernel. All kernels give the same edges, so the choice affects only the time.

use visiplex_runtime::{Result, Run};

use crate::natural::NEAR;
use crate::prepared::{Preparation, Prepared};
use crate::rule::{Kind, Rule};
use crate::series::Series;

/// Rows that are added to a longer series are worth dividing only if there are this many.
const LEAST_ADDED: usize = 1024;

/// Collects degrees or edges, in the form in which each kernel finds them.
pub(crate) trait Collector {
    fn by_stack(&mut self, series: &Series) -> Result<()>;
    /// False if the kernel gave up, as it does where rounding leaves too many edges in doubt.
    fn by_halves(&mut self, prepared: &Prepared) -> Result<bool>;
    fn by_sweep(&mut self, prepared: &Prepared) -> Result<()>;
}

/// What a graph is built from.
pub(crate) enum Source<'a> {
    Whole(&'a Series<'a>),
    /// The rows from this one on, which a stream has just added and prepared.
    Added(&'a Prepared<'a>, usize),
}

/// Runs the fastest kernel that can build this graph.
pub(crate) fn build(source: Source, rule: &Rule, run: Run, out: &mut impl Collector) -> Result<()> {
    let (preparation, whole);
    let (prepared, start, worth_dividing) = match source {
        Source::Whole(series) if rule.is_plain_horizontal() => return out.by_stack(series),
        Source::Whole(series) => {
            preparation = Preparation::new(series, rule.kind, run)?;
            whole = preparation.prepared(series);
            (&whole, 0, true)
        }
        Source::Added(prepared, start) => {
            (prepared, start, prepared.heights.len() - start >= LEAST_ADDED)
        }
    };
    let by_halves = worth_dividing
        && rule.is_plain(Kind::Natural)
        && !prepared.margin.needs_sifting()
        && prepared.floats_hold_times(start.saturating_sub(NEAR), crate::natural::BLOCK + 2 * NEAR);
    if by_halves && out.by_halves(prepared)? { Ok(()) } else { out.by_sweep(prepared) }
}
