//! The neighbours of single samples in the plain natural graph, without the rest of it.

use visiplex_runtime::{Result, Run};

use crate::prepared::Preparation;
use crate::rule::{Direction, Kind};
use crate::series::Series;
use crate::sweep::{self, Tree};

/// Answers "what does this sample see?" in time that grows with the answer, and O(n) memory.
pub struct Views<'a> {
    series: Series<'a>,
    preparation: Preparation,
    tree: Tree,
}

impl<'a> Views<'a> {
    /// Prepares a series.
    pub fn new(series: &'a Series<'a>, run: Run) -> Result<Self> {
        let series = series.snapped(Kind::Natural, run)?;
        let preparation = Preparation::new(&series, Kind::Natural, run)?;
        let tree = Tree::over(&preparation.prepared(&series), run)?;
        Ok(Self { series, preparation, tree })
    }

    /// Appends the rows that one row sees: those before it and those after it, each nearest first.
    ///
    /// An edge is defined as its later end sees it. So where steps are as small as their rounding,
    /// a look into the future may settle a close call otherwise than the graph does.
    pub fn look(
        &self,
        row: usize,
        direction: Direction,
        run: Run,
        seen: &mut Vec<usize>,
    ) -> Result<()> {
        let prepared = self.preparation.prepared(&self.series);
        if direction != Direction::Future {
            sweep::look_alone::<true>(&prepared, &self.tree, row, run, seen)?;
        }
        if direction != Direction::Past {
            sweep::look_alone::<false>(&prepared, &self.tree, row, run, seen)?;
        }
        Ok(())
    }
}
