//! The neighbours of single samples, without the rest of the graph.

use visiplex_runtime::{Result, Run};

use crate::rays::{self, Terrain};
use crate::rule::{Direction, Kind, Rule};
use crate::series::Series;

/// Answers "what does this sample see?" in time that grows with the answer, and O(n) memory.
pub struct Lookout<'a> {
    rule: Rule<'static>,
    forwards: (&'a Series<'a>, Terrain),
    /// Rays only run into the past, so the future is the past of the mirrored series.
    backwards: (Series<'static>, Terrain),
}

impl<'a> Lookout<'a> {
    /// Prepares the plain graph of this kind.
    pub fn new(series: &'a Series<'a>, kind: Kind, run: Run) -> Result<Self> {
        let forwards = (series, Terrain::new(series, kind, run)?);
        let mirrored = series.reversed()?;
        let terrain = Terrain::new(&mirrored, kind, run)?;
        Ok(Self { rule: Rule::plain(kind), forwards, backwards: (mirrored, terrain) })
    }

    /// The rows that `row` sees, rising.
    pub fn sees(&self, row: usize, direction: Direction, run: Run) -> Result<Vec<usize>> {
        let last = self.forwards.0.len() - 1;
        let mut seen = Vec::new();
        let mut look = |series: &Series, terrain: &Terrain, mirrored: bool| {
            let place = |row: usize| if mirrored { last - row } else { row };
            let viewer = place(row)..place(row) + 1;
            rays::cast(&terrain.ground(series), &self.rule, viewer, run, |tiles| {
                // Kept strictly from near to far, one side needs no real sorting.
                for tile in tiles {
                    let first = seen.len();
                    seen.extend(tile.edges().map(|(a, _)| place(a)));
                    seen[first..].reverse();
                }
                Ok(())
            })
        };
        if direction != Direction::Future {
            look(self.forwards.0, &self.forwards.1, false)?;
        }
        if direction != Direction::Past {
            look(&self.backwards.0, &self.backwards.1, true)?;
        }
        seen.sort_unstable();
        Ok(seen)
    }
}
