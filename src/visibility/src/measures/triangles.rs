//! Clustering: the share of the pairs of a node's neighbours that are linked.

use visiplex_runtime::{Result, Run, collected, filled};

use super::graph::Graph;

/// The mean of the local clustering coefficients.
pub(super) fn mean_clustering(graph: &Graph) -> Result<f64> {
    let (rows, after) = (graph.degrees.len(), |row| graph.adjacency.after(row));
    let mut triangles = filled(rows, 0)?;
    let add = |row: usize, _, count| triangles[row] += count;
    match graph.plain {
        true => count_in_plain_graph(rows, after, graph.run, add)?,
        false => count_in_any_graph(rows, after, graph.run, add)?,
    }
    let local = triangles.iter().zip(&graph.degrees).map(|(&count, &k)| share(count, k as usize));
    Ok(local.sum::<f64>() / graph.size())
}

/// For each row, the clustering among its earlier neighbours, and among its later ones
/// (Donges, Donner and Kurths, 2013). Edges are sorted by their earlier and then their later end,
/// and may point either way.
pub fn sided_clustering(rows: usize, edges: &[[i64; 2]], run: Run) -> Result<[Vec<f64>; 2]> {
    let laters = collected(edges.iter().map(|&[a, b]| a.max(b) as u32))?;
    let (mut starts, mut past_degrees) = (filled(rows + 1, 0)?, filled(rows, 0)?);
    for &[a, b] in edges {
        starts[a.min(b) as usize + 1] += 1;
        past_degrees[a.max(b) as usize] += 1;
    }
    (0..rows).for_each(|row| starts[row + 1] += starts[row]);
    let after = |row: usize| &laters[starts[row]..starts[row + 1]];
    let mut triangles = filled(rows, [0; 3])?;
    count_in_any_graph(rows, after, run, |row, corner, count| {
        triangles[row][corner as usize] += count;
    })?;
    let side = |corner: Corner, degree: &dyn Fn(usize) -> usize| {
        collected((0..rows).map(|row| share(triangles[row][corner as usize], degree(row))))
    };
    Ok([
        side(Corner::Last, &|row| past_degrees[row])?,
        side(Corner::First, &|row| after(row).len())?,
    ])
}

/// Zero with fewer than two neighbours.
fn share(triangles: u64, neighbours: usize) -> f64 {
    2.0 * triangles as f64 / (neighbours * neighbours.saturating_sub(1)).max(1) as f64
}

/// A node's place in time among the three of a triangle.
#[derive(Clone, Copy)]
enum Corner {
    First,
    Middle,
    Last,
}

/// Reports the triangles a < b < c by `add(row, corner, count)`. Cubic on a dense graph.
fn count_in_any_graph<'a>(
    rows: usize,
    after: impl Fn(usize) -> &'a [u32],
    run: Run,
    mut add: impl FnMut(usize, Corner, u64),
) -> Result<()> {
    let mut seen_from = filled(rows, u32::MAX)?;
    for a in 0..rows {
        let Some(&farthest) = after(a).last() else { continue };
        after(a).iter().for_each(|&b| seen_from[b as usize] = a as u32);
        for &b in after(a) {
            run.check()?;
            let mut shared = 0;
            for &c in after(b as usize).iter().take_while(|&&c| c <= farthest) {
                let closes = u64::from(seen_from[c as usize] == a as u32);
                add(c as usize, Corner::Last, closes);
                shared += closes;
            }
            add(a, Corner::First, shared);
            add(b as usize, Corner::Middle, shared);
        }
    }
    Ok(())
}

/// The same for a plain visibility graph, in time linear in its edges.
///
/// If a sees b and b sees c, then a sees c just if c is no earlier than the next sample that a
/// sees after b. So the triangles on the edge a-b are a tail of the later neighbours of b. A nearer
/// a looks up at b more steeply and has a shorter tail, so one cursor for each b finds them all.
fn count_in_plain_graph<'a>(
    rows: usize,
    after: impl Fn(usize) -> &'a [u32],
    run: Run,
    mut add: impl FnMut(usize, Corner, u64),
) -> Result<()> {
    // For each b: where its latest tail starts, and how many tails have covered the rest.
    let mut cursors = filled(rows, (0u32, 0u32))?;
    for a in 0..rows {
        run.check()?;
        let (mut first_in, (start, tails)) = (0, cursors[a]);
        after(a)[start as usize..]
            .iter()
            .for_each(|&c| add(c as usize, Corner::Last, tails.into()));
        for pair in after(a).windows(2) {
            let (b, next) = (pair[0] as usize, pair[1]);
            let (laters, (mut start, tails)) = (after(b), cursors[b]);
            while let Some(&c) = laters.get(start as usize).filter(|&&c| c < next) {
                add(c as usize, Corner::Last, tails.into());
                start += 1;
            }
            cursors[b] = (start, tails + 1);
            let shared = laters.len() as u64 - u64::from(start);
            add(b, Corner::Middle, shared);
            first_in += shared;
        }
        add(a, Corner::First, first_in);
    }
    Ok(())
}
