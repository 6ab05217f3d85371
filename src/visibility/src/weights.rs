//! Edges in the forms that callers ask for: compressed, directed or weighted.

use visiplex_runtime::{Result, Run};

use crate::edges::Links;
use crate::rule::{Kind, Rule};
use crate::series::Series;

/// Edges that one thread takes at a time.
const BLOCK: usize = 16384;

/// A function of an edge's change in time and in value, from its source to its target.
#[derive(Clone, Copy, Debug)]
pub enum Weight {
    /// √(dx² + dy²).
    Distance,
    /// dx² + dy².
    SquaredDistance,
    /// dy.
    Vertical,
    /// dx.
    Horizontal,
    /// dy / dx.
    Slope,
    /// atan(dy / dx), in radians.
    Angle,
}

/// The edges as compressed sparse rows: where those of each row start, and their later ends.
pub fn later_rows(
    series: &Series,
    rule: &Rule,
    most: usize,
    run: Run,
) -> Result<(Vec<usize>, Vec<u32>)> {
    let adjacency = Links::find(series, rule, most, run)?.adjacency(run)?;
    Ok((adjacency.starts, adjacency.ends))
}

/// Turns each edge to run from its higher end. A tie runs from earlier to later.
pub fn point_downhill(series: &Series, run: Run, edges: &mut [[i64; 2]]) -> Result<()> {
    let series = series.snapped(Kind::Horizontal, run)?;
    run.map(edges.chunks_mut(BLOCK), |edges| {
        for edge in edges {
            let [a, b] = *edge;
            let climbs = series.rise(a as usize, b as usize) > 0.0;
            *edge = std::hint::select_unpredictable(climbs, [b, a], [a, b]);
        }
        Ok(())
    })?;
    Ok(())
}

/// Writes the weight of each edge. One unit of dx is `unit` steps of the series' clock.
pub fn weigh(
    series: &Series,
    weight: Weight,
    unit: f64,
    edges: &[[i64; 2]],
    run: Run,
    out: &mut [f64],
) -> Result<()> {
    run.map(edges.chunks(BLOCK).zip(out.chunks_mut(BLOCK)), |(edges, out)| {
        for (&[a, b], out) in edges.iter().zip(out) {
            let dx = series.clock.between(a as usize, b as usize) / unit;
            let dy = series.rise(a as usize, b as usize);
            let squared = dx * dx + dy * dy;
            *out = match weight {
                Weight::Distance if squared.is_normal() => squared.sqrt(),
                Weight::Distance => dx.hypot(dy),
                Weight::SquaredDistance => squared,
                Weight::Vertical => dy,
                Weight::Horizontal => dx,
                Weight::Slope => dy / dx,
                Weight::Angle => (dy / dx).atan(),
            };
        }
        Ok(())
    })?;
    Ok(())
}

/// Writes how many samples block each of the sorted `edges` of `rule`: that is the number of
/// stricter graphs that lack it.
pub fn penetrations(
    series: &Series,
    rule: &Rule,
    edges: &[[i64; 2]],
    run: Run,
    out: &mut [f64],
) -> Result<()> {
    out.fill(0.0);
    for penetrable in 0..rule.penetrable {
        let stricter = Links::find(series, &Rule { penetrable, ..rule.clone() }, usize::MAX, run)?;
        if stricter.count() == edges.len() {
            break;
        }
        let adjacency = stricter.adjacency(run)?;
        let mut counts = out.iter_mut();
        for from_one_row in edges.chunk_by(|a, b| a[0] == b[0]) {
            let mut kept = adjacency.after(from_one_row[0][0] as usize).iter().peekable();
            for (edge, count) in from_one_row.iter().zip(&mut counts) {
                *count += f64::from(kept.next_if(|&&later| i64::from(later) == edge[1]).is_none());
            }
        }
    }
    Ok(())
}
