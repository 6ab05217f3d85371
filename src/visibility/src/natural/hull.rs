//! Upper hulls over the blocks, which tell a sample at which join it may next see something.

use std::ops::Range;

use fearless_simd::prelude::*;
use visiplex_runtime::{Result, collected, push};

use super::EARLY;
use super::candidates::Candidates;
use super::halves::Waiting;
use super::line::{BoundingLine, Leaves, Point, intercept};
use crate::prepared::{LEAF, Prepared, load};

/// A row, and a height over it.
pub(super) type Vertex = (usize, f64);

/// A polyline above the tops of a block.
#[derive(Default)]
pub(super) struct Outline {
    pub rows: Range<usize>,
    pub vertices: [Vertex; 3],
}

impl Outline {
    /// A bounding line, cut off at the highest top. Without the cut, all samples on the flat of a
    /// stair would seem to see something at the step before it.
    #[inline(always)]
    pub(super) fn fit<S: Simd>(&mut self, simd: S, prepared: &Prepared) {
        let (start, last) = (self.rows.start, self.rows.end - 1);
        let (count, time) = (self.rows.len().div_ceil(LEAF), |row| prepared.time(start, row));
        let leaves = leaves_from(simd, prepared, start);
        let BoundingLine([a, b]) =
            BoundingLine::over(simd, [time(start), time(last)], count, leaves);
        self.vertices = [(start, a.height), (last, b.height), (last, b.height)];
        if (b.height - a.height).abs() > 0.0 {
            let highest = intercept(simd, a.time, 0.0, count, &leaves);
            // The bend is at the last row, going uphill, where the line is under the highest top.
            let (mut under, mut over) =
                if a.height < b.height { (start, last) } else { (last, start) };
            while under.abs_diff(over) > 1 {
                let row = under.midpoint(over);
                let is_under = Point { time: time(row), height: highest }.is_above([a, b]);
                *(if is_under { &mut under } else { &mut over }) = row;
            }
            // On a straight ramp the bend would add a corner, and cut off nothing.
            if over != start && over != last {
                let [first, end] = [a, b].map(|end| end.height.min(highest));
                self.vertices = [(start, first), (under, highest), (last, end)];
            }
        }
    }
}

#[inline(always)]
pub(super) fn leaves_from<S: Simd>(
    simd: S,
    prepared: &Prepared,
    start: usize,
) -> impl Leaves<S> + Copy {
    #[inline(always)]
    move |leaf: usize| {
        [prepared.times(simd, start, start / LEAF + leaf), prepared.tops(simd, start / LEAF + leaf)]
    }
}

/// The upper convex hull of some vertices in order of time, by Andrew's monotone chain.
pub(super) fn upper_hull(
    prepared: &Prepared,
    vertices: impl Iterator<Item = Vertex>,
) -> Result<Vec<Vertex>> {
    let mut hull = Vec::<Vertex>::new();
    for next in vertices.filter(|(_, height)| height.is_finite()) {
        // Of two vertices over one row, only the higher counts.
        let next =
            hull.pop_if(|last| last.0 == next.0).map_or(next, |last| (next.0, next.1.max(last.1)));
        while let [.., before, last] = hull[..]
            && let [before, last, next] = [before, last, next].map(|v| point(prepared, last.0, v))
            && !last.is_above([before, next])
        {
            hull.pop();
        }
        push(&mut hull, next)?;
    }
    Ok(hull)
}

/// A vertex, with its time measured from row `origin`.
pub(super) fn point(prepared: &Prepared, origin: usize, (row, height): Vertex) -> Point {
    Point { time: prepared.time(origin, row), height }
}

/// A join that a stretch has yet to take part in. Joins are numbered from 1, outermost first.
pub(super) struct PendingJoin<'a> {
    pub number: u8,
    /// The side that the stretch is on, and the hull over the other side.
    pub side: usize,
    pub hull: Vec<Vertex>,
    pub outer: Option<&'a PendingJoin<'a>>,
}

/// The vertices that rays from a stretch may pass under, nearest first, each with its join.
pub(super) struct Targets(Vec<(Vertex, Point, u8)>);

impl Targets {
    /// For the rays of one side that start under the polyline through `above`.
    pub(super) fn new(
        prepared: &Prepared,
        pending: Option<&PendingJoin>,
        side: usize,
        origin: usize,
        above: &[Point],
    ) -> Result<Self> {
        // From below the line through two points, a ray under the farther is under the nearer too.
        let hides = |near: Point, far: Point| {
            let line = if side == EARLY { [near, far] } else { [far, near] };
            near.time != far.time && !above.iter().any(|point| point.is_above(line))
        };
        let mut targets = Vec::<(Vertex, Point, u8)>::new();
        let joins = std::iter::successors(pending, |join| join.outer);
        for PendingJoin { hull, number, .. } in joins.filter(|join| join.side == side) {
            let mut previous = None;
            for step in 0..hull.len() {
                let vertex = hull[if side == EARLY { step } else { hull.len() - 1 - step }];
                let own = point(prepared, origin, vertex);
                if previous.replace(own).is_some_and(|previous| hides(previous, own)) {
                    break;
                }
                if !targets.last().is_some_and(|&(_, last, _)| hides(last, own)) {
                    push(&mut targets, (vertex, own, *number))?;
                }
            }
        }
        Ok(Self(targets))
    }

    /// The few points that a ray must pass under to pass under any target.
    pub(super) fn hull(
        &self,
        prepared: &Prepared,
        side: usize,
        origin: usize,
    ) -> Result<Vec<Point>> {
        let vertices = self.0.iter().map(|target| target.0);
        let hull = match side {
            EARLY => upper_hull(prepared, vertices)?,
            _ => upper_hull(prepared, vertices.rev())?,
        };
        collected(hull.into_iter().map(|vertex| point(prepared, origin, vertex)))
    }

    /// The leaf of candidates from `first`, to wait for the first join that any of its rays reach.
    #[inline(always)]
    pub(super) fn wait<S: Simd>(
        &self,
        simd: S,
        leaf: u32,
        candidates: Candidates,
        first: usize,
    ) -> Waiting {
        let mut join = 0;
        for &(_, point, number) in &self.0 {
            if candidates.pass_under(simd, first, point).any_true() {
                join = number;
                break;
            }
        }
        Waiting { leaf, join, horizons: *load(simd, candidates.horizons, first) }
    }
}
