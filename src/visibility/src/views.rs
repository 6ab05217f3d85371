//! The neighbours of single samples, without the rest of the graph.

use visiplex_runtime::{Result, Run};

use crate::prepared::Preparation;
use crate::rule::{Direction, Kind};
use crate::series::Series;
use crate::sweep::{self, Tree};

/// Answers "what does this sample see?" in time that grows with the answer, and O(n) memory.
pub struct Views<'a> {
    forwards: (Series<'a>, (Preparation, Tree)),
    /// Rays only run into the past, so the future is the past of the mirrored series.
    backwards: (Series<'static>, (Preparation, Tree)),
}

impl<'a> Views<'a> {
    /// Prepares the plain graph of this kind.
    pub fn new(series: &'a Series<'a>, kind: Kind, run: Run) -> Result<Self> {
        let series = series.snapped(kind, run)?;
        let prepare = |series: &Series| {
            let preparation = Preparation::new(series, kind, run)?;
            Tree::over(&preparation.prepared(series), run).map(|tree| (preparation, tree))
        };
        let mirror = || series.reversed().and_then(|mirrored| Ok((prepare(&mirrored)?, mirrored)));
        let (forwards, (backwards, mirrored)) = run.both(|| prepare(&series), mirror)?;
        Ok(Self { forwards: (series, forwards), backwards: (mirrored, backwards) })
    }

    /// What each of a few distinct rows sees, in no order.
    pub fn views(&self, rows: &[usize], direction: Direction, run: Run) -> Result<Vec<Vec<usize>>> {
        let last = self.forwards.0.len().saturating_sub(1);
        let mut views = vec![Vec::new(); rows.len()];
        let mut look =
            |series: &Series, (preparation, tree): &(Preparation, Tree), mirrored: bool| {
                let place = |row: usize| if mirrored { last - row } else { row };
                let viewers = rows.iter().map(|&row| place(row)..place(row) + 1);
                sweep::cast_scattered(&preparation.prepared(series), tree, viewers, run, |tiles| {
                    for tile in tiles {
                        // Each packet has one viewer.
                        let viewer = tile.edges().next().map(|(_, viewer)| place(viewer));
                        if let Some(number) =
                            viewer.and_then(|viewer| rows.iter().position(|&row| row == viewer))
                        {
                            views[number].extend(tile.edges().map(|(seen, _)| place(seen)));
                        }
                    }
                    Ok(())
                })
            };
        if direction != Direction::Future {
            look(&self.forwards.0, &self.forwards.1, false)?;
        }
        if direction != Direction::Past {
            look(&self.backwards.0, &self.backwards.1, true)?;
        }
        Ok(views)
    }
}
