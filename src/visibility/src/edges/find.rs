//! Runs a kernel, and files each of its edges under the block that holds the earlier end.

use std::sync::atomic::{AtomicUsize, Ordering};

use visiplex_runtime::{Error, Result, Run, extend, pieces, push};

use super::Links;
use super::outgoing::Outgoing;
use crate::horizontal::{self, BLOCK, BlockEdges};
use crate::kernel::Collector;
use crate::natural::{self, EdgeMask};
use crate::prepared::{LEAF, Prepared};
use crate::rule::Rule;
use crate::series::Series;
use crate::sweep::{self, Tile, Tree};

pub(super) struct Finder<'a> {
    pub rule: &'a Rule<'a>,
    /// The most edges that may be found.
    pub most: usize,
    pub run: Run<'a>,
    pub links: &'a mut Links,
}

/// Gives a function that is told how many more edges there are, and fails past `most` in all.
pub(super) fn limit(most: usize) -> impl Fn(usize) -> Result<()> + Sync {
    fn with_commas(number: usize) -> String {
        match number {
            ..1000 => number.to_string(),
            _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
        }
    }
    let count = AtomicUsize::new(0);
    move |more| {
        if count.fetch_add(more, Ordering::Relaxed) + more <= most {
            return Ok(());
        }
        Err(Error::Input(format!(
            "the graph has more edges than the limit of {}. Ask only for degrees, which need no \
             edge list, shorten the edges with max_span=, or raise max_edges=.",
            with_commas(most)
        )))
    }
}

impl Collector for Finder<'_> {
    /// A horizontal graph has under two edges a sample, so the limit can wait for their count.
    fn by_stack(&mut self, series: &Series) -> Result<()> {
        let blocks = &mut self.links.blocks;
        let keep = |edges: &mut BlockEdges, block: &mut Outgoing| {
            block.within = Some(std::mem::take(edges));
            Ok(())
        };
        let between = horizontal::solve(series, blocks, self.run, &keep)?;
        between
            .into_iter()
            .try_for_each(|link| push(&mut blocks[link[0] as usize / BLOCK].leaving, link))
    }

    fn by_halves(&mut self, prepared: &Prepared) -> Result<bool> {
        let Some(found) = natural::edges(prepared, &limit(self.most), self.run)? else {
            return Ok(false);
        };
        let (Links { blocks, later_rows, .. }, mut row) = (&mut *self.links, 0);
        let block = |mask: &EdgeMask| mask.earlier as usize / BLOCK;
        for some in found {
            self.run.check()?;
            for rows in pieces(row..row + some.near.len(), BLOCK) {
                let words = &some.near[rows.start - row..rows.end - row];
                extend(&mut blocks[rows.start / BLOCK].near, words.iter().copied())?;
            }
            row += some.near.len();
            for masks in some.masks.chunk_by(|a, b| block(a) == block(b)) {
                let moved =
                    |mask: &EdgeMask| EdgeMask { first: later_rows.len() + mask.first, ..*mask };
                extend(&mut blocks[block(&masks[0])].masks, masks.iter().map(moved))?;
            }
            extend(later_rows, some.later_rows.into_iter())?;
        }
        Ok(true)
    }

    fn by_sweep(&mut self, prepared: &Prepared) -> Result<()> {
        let Self { rule, run, most, .. } = *self;
        let (tree, admit) = (Tree::over(prepared, run)?, limit(most));
        let found = run.map(pieces(0..prepared.heights.len(), sweep::TASK), |viewers| {
            admit(0)?;
            let mut kept = Vec::<Tile>::new();
            sweep::cast(prepared, &tree, rule, pieces(viewers, LEAF), run, |tiles| {
                extend(&mut kept, tiles.iter().copied().filter(|tile| tile.bits != 0))?;
                admit(tiles.iter().map(|tile| tile.bits.count_ones() as usize).sum())
            })?;
            kept.sort_unstable_by_key(|tile| tile.packet);
            Ok(kept)
        })?;
        for tiles in found {
            run.check()?;
            for tile in tiles {
                push(&mut self.links.blocks[tile.leaf as usize * LEAF / BLOCK].tiles, tile)?;
            }
        }
        Ok(())
    }
}
