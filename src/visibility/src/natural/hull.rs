//! Upper hulls over the blocks, which tell a sample at which join it may next see something.

use std::ops::Range;

use fearless_simd::prelude::*;
use visiplex_runtime::{Result, collected, push};

use super::EARLY;
use super::candidates::Candidates;
use super::halves::Waiting;
use super::line::{BoundingLine, Point};
use crate::prepared::{LEAF, Prepared, load};

/// A row, and a height over it.
pub(super) type Vertex = (usize, f64);

/// The ends of a bounding line over some rows, of which the first starts a leaf.
#[inline(always)]
pub(super) fn outline<S: Simd>(simd: S, prepared: &Prepared, rows: &Range<usize>) -> [Vertex; 2] {
    let (first, ends) = (rows.start / LEAF, [rows.start, rows.end - 1]);
    let line = BoundingLine::over(
        simd,
        ends.map(|row| prepared.time(rows.start, row)),
        rows.len().div_ceil(LEAF),
        #[inline(always)]
        |leaf: usize| {
            [prepared.times(simd, rows.start, first + leaf), prepared.tops(simd, first + leaf)]
        },
    );
    [0, 1].map(|end| (ends[end], line.0[end].height))
}

/// The upper convex hull of some vertices in order of time, by Andrew's monotone chain.
pub(super) fn upper_hull(
    prepared: &Prepared,
    vertices: impl Iterator<Item = Vertex>,
) -> Result<Vec<Vertex>> {
    let mut hull = Vec::<Vertex>::new();
    for next in vertices.filter(|(_, height)| height.is_finite()) {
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
    /// For the rays of one side that start under the line between `ends`.
    pub(super) fn new(
        prepared: &Prepared,
        pending: Option<&PendingJoin>,
        side: usize,
        origin: usize,
        ends: [Point; 2],
    ) -> Result<Self> {
        // From below the line through two points, a ray under the farther is under the nearer too.
        let hides = |near: Point, far: Point| {
            let line = if side == EARLY { [near, far] } else { [far, near] };
            near.time != far.time && !ends.iter().any(|end| end.is_above(line))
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
