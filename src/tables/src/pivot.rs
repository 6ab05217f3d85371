//! Turns the rows of a long table into a line of cells for each series.

use visiplex_runtime::{Result, Run, filled, pieces};

use crate::{BLOCK, Rows};

/// Writes each row's value to `cells[series * length + time]`, and `blank` where no row falls.
/// Returns whether two rows fell in one cell.
///
/// Each thread owns the lines of some series, and picks their rows out of the whole table.
pub fn pivot<'a, T: Copy + Send + Sync + 'a>(
    values: impl Rows<'a, T>,
    (series, times): (&[u32], &[u32]),
    (length, blank): (usize, T),
    run: Run,
    cells: &mut [T],
) -> Result<bool> {
    if cells.is_empty() {
        return Ok(false);
    }
    let lines = (cells.len() / length).div_ceil(run.threads());
    let placed = run.map(cells.chunks_mut(lines * length).enumerate(), |(number, cells)| {
        let first = (number * lines) as u32;
        let line_of = |code: u32| code.wrapping_sub(first) as usize;
        let mut taken = filled(cells.len().div_ceil(64), 0u64)?;
        let mut own = [0u16; BLOCK];
        for rows in pieces(0..series.len(), BLOCK) {
            run.check()?;
            let (series, times) = (&series[rows.clone()], &times[rows.clone()]);
            // With no branch, since in a shuffled table it could not be predicted.
            let mut count = 0;
            for (row, &code) in series.iter().enumerate() {
                own[count % BLOCK] = row as u16;
                count += usize::from(line_of(code) < lines);
            }
            let values = values(if count == 0 { 0..0 } else { rows })?;
            for row in own[..count].iter().map(|&row| usize::from(row)) {
                let cell = line_of(series[row]) * length + times[row] as usize;
                cells[cell] = values[row];
                taken[cell / 64] |= 1 << (cell % 64);
            }
        }
        for (cells, &bits) in cells.chunks_mut(64).zip(&taken).filter(|(_, bits)| **bits != !0) {
            for (bit, cell) in cells.iter_mut().enumerate() {
                *cell = if bits >> bit & 1 == 1 { *cell } else { blank };
            }
        }
        Ok(taken.iter().map(|bits| bits.count_ones() as usize).sum::<usize>())
    })?;
    Ok(placed.iter().sum::<usize>() < series.len())
}
