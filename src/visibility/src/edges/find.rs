//! Runs a kernel, and deals its edges out to the parts that hold their earlier ends.

use visiplex_runtime::{Result, Run, pieces, reserve};

use super::part::Part;
use crate::horizontal::{self, BLOCK, Block};
use crate::natural::{self, Admit, Fan};
use crate::prepared::{LEAF, Prepared};
use crate::rule::Rule;
use crate::series::Series;
use crate::sweep::{self, Tile, Tree};

pub(super) fn by_skyline(
    series: &Series,
    admit: &Admit,
    run: Run,
    parts: &mut [Part],
) -> Result<()> {
    let keep = |block: &mut Block, part: &mut Part| part.block = Some(std::mem::take(block));
    let between = horizontal::solve(series, parts, run, &keep)?;
    between.iter().for_each(|&link| parts[link[0] as usize / BLOCK].leaving.push(link));
    let within = run.map(parts.iter().filter_map(|part| part.block.as_ref()), |block| {
        Ok(block.near.iter().map(|byte| byte.count_ones()).sum::<u32>() as usize + block.far.len())
    })?;
    admit(between.len() + within.into_iter().sum::<usize>())
}

/// Returns the later ends of the fans.
pub(super) fn by_horizons(
    prepared: &Prepared,
    admit: &Admit,
    run: Run,
    parts: &mut [Part],
) -> Result<Vec<u32>> {
    let (found, mut laters, mut row) = (natural::edges(prepared, admit, run)?, Vec::new(), 0);
    reserve(&mut laters, found.iter().map(|some| some.laters.len()).sum())?;
    for some in found {
        for rows in pieces(row..row + some.near.len(), BLOCK) {
            parts[rows.start / BLOCK].near.extend(&some.near[rows.start - row..rows.end - row]);
        }
        row += some.near.len();
        for fans in
            some.fans.chunk_by(|a, b| a.earlier as usize / BLOCK == b.earlier as usize / BLOCK)
        {
            let part = &mut parts[fans[0].earlier as usize / BLOCK];
            reserve(&mut part.fans, fans.len())?;
            part.fans
                .extend(fans.iter().map(|&fan| Fan { first: laters.len() + fan.first, ..fan }));
        }
        laters.extend(some.laters);
    }
    Ok(laters)
}

pub(super) fn by_rays(
    prepared: &Prepared,
    rule: &Rule,
    admit: &Admit,
    run: Run,
    parts: &mut [Part],
) -> Result<()> {
    let tree = Tree::over(prepared, run)?;
    let found = run.map(pieces(0..prepared.heights.len(), sweep::TASK), |viewers| {
        admit(0)?;
        let mut kept = Vec::<Tile>::new();
        sweep::cast(prepared, &tree, rule, viewers, run, |tiles| {
            reserve(&mut kept, tiles.len())?;
            kept.extend(tiles.iter().filter(|tile| tile.bits != 0));
            admit(tiles.iter().map(|tile| tile.bits.count_ones() as usize).sum())
        })?;
        kept.sort_unstable_by_key(|tile| tile.packet);
        Ok(kept)
    })?;
    found.into_iter().flatten().try_for_each(|tile| {
        let tiles = &mut parts[tile.leaf as usize * LEAF / BLOCK].tiles;
        reserve(tiles, 1).map(|()| tiles.push(tile))
    })
}
