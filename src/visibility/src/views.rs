//! The neighbours of single samples, without the rest of the graph.

use visiplex_runtime::{Result, Run, collected, extend, filled};

use crate::prepared::Preparation;
use crate::rule::{Direction, Kind, Rule};
use crate::series::Series;
use crate::sweep::{self, Tree};

/// Answers "what does this sample see?" in time that grows with the answer, and O(n) memory.
pub struct Views<'a> {
    past: Past<'a>,
    /// The sweep only looks back, so the future is the past of the reversed series. Where steps
    /// are as small as their rounding, that may round a close call the other way.
    future: Past<'static>,
}

impl<'a> Views<'a> {
    /// Prepares the plain graph of this kind.
    pub fn new(series: &'a Series<'a>, kind: Kind, run: Run) -> Result<Self> {
        let series = series.snapped(kind, run)?;
        let reversed = series.reversed()?;
        let (past, future) =
            run.both(|| Past::new(series, kind, run), || Past::new(reversed, kind, run))?;
        Ok(Self { past, future })
    }

    /// What each of some distinct rows sees, in no order.
    pub fn views(&self, rows: &[usize], direction: Direction, run: Run) -> Result<Vec<Vec<usize>>> {
        let mut views = filled(rows.len(), Vec::new())?;
        if direction != Direction::Future {
            self.past.look(rows, |row| row, run, &mut views)?;
        }
        if direction != Direction::Past {
            self.future.look(rows, |row| self.past.series.len() - 1 - row, run, &mut views)?;
        }
        Ok(views)
    }
}

/// A series that is ready for its samples to look back.
struct Past<'a> {
    series: Series<'a>,
    preparation: Preparation,
    tree: Tree,
}

impl<'a> Past<'a> {
    fn new(series: Series<'a>, kind: Kind, run: Run) -> Result<Self> {
        let preparation = Preparation::new(&series, kind, run)?;
        let tree = Tree::over(&preparation.prepared(&series), run)?;
        Ok(Self { series, preparation, tree })
    }

    /// Adds what each row sees to its view. `flip` turns the caller's rows into ours, and back.
    fn look(
        &self,
        rows: &[usize],
        flip: impl Fn(usize) -> usize,
        run: Run,
        views: &mut [Vec<usize>],
    ) -> Result<()> {
        let mut viewers = collected(rows.iter().map(|&row| flip(row)).zip(0..rows.len()))?;
        viewers.sort_unstable();
        let (prepared, packets) =
            (self.preparation.prepared(&self.series), viewers.iter().map(|&(row, _)| row..row + 1));
        sweep::cast(&prepared, &self.tree, &Rule::default(), packets, run, |tiles| {
            for tile in tiles {
                // Each packet has one viewer.
                if let Some((_, viewer)) = tile.edges().next() {
                    let (_, view) = viewers[viewers.partition_point(|&(row, _)| row < viewer)];
                    extend(&mut views[view], tile.edges().map(|(seen, _)| flip(seen)))?;
                }
            }
            Ok(())
        })
    }
}
