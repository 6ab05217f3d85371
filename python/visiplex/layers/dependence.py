"""How much two layers have to do with each other, as matrices over all pairs.

Symbols are series × rows, with 0 where a value is missing.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from visiplex import _core

Symbols: TypeAlias = NDArray[np.int32]
Matrix: TypeAlias = NDArray[np.float64]


def square(pairs: NDArray[np.float64], size: int) -> Matrix:
    """The symmetric matrix of values in the kernels' order of pairs. Its diagonal is NaN."""
    matrix = np.full((size, size), np.nan)
    below = np.tri(size, k=-1, dtype=bool)
    matrix[below] = matrix.T[below] = pairs
    return matrix


def information(rows: Symbols, columns: Symbols, min_rows: int, normalised: bool = False) -> Matrix:
    """The mutual information of each line of `rows` with each line of `columns`."""
    return _core.cross(rows, columns, min_rows, normalised).reshape(len(rows), len(columns))


def correlation(degrees: Symbols, min_rows: int) -> Matrix:
    """Pearson's coefficient, over the rows that both layers have."""
    size = len(degrees)
    rows, sums, squares, products = np.zeros((4, size, size))
    for block in np.array_split(degrees, degrees.size // 4_000_000 + 1, axis=1):
        values, present = block.astype(np.float64), (block > 0).astype(np.float64)
        rows += present @ present.T
        sums += values @ present.T
        squares += values**2 @ present.T
        products += values @ values.T
    spread = rows * squares - sums**2
    defined = (rows >= min_rows) & (spread > 0) & (spread.T > 0)
    scale = np.sqrt(np.where(defined, spread * spread.T, np.nan))
    return np.asarray((rows * products - sums * sums.T) / scale)


def transfer_entropy(past: Symbols, min_rows: int) -> Matrix:
    """I(target now; source before | target before), from lines to columns (Schreiber, 2000).

    That is I(target now and before; source before) - I(target before; source before).
    """
    before, now = np.ascontiguousarray(past[:, :-1]), past[:, 1:]
    known = (before > 0) & (now > 0)
    steps = np.zeros_like(before)
    for line, rows in enumerate(known):
        codes = before[line, rows].astype(np.int64) << 32 | now[line, rows]
        steps[line, rows] = np.unique(codes, return_inverse=True)[1] + 1
    gain = information(before, steps, min_rows) - information(before, before * known, min_rows)
    return np.maximum(gain, 0)
