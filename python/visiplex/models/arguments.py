"""The seed and the size, which every model takes."""

import numpy as np
from numpy.typing import NDArray

from visiplex.base.errors import InputError, check_count

MOST_VALUES = 200_000_000
# Fourier transforms need about 100 bytes a sample.
MOST_FOURIER = 10_000_000

Seed = int | np.random.Generator | None


def generator(seed: Seed) -> np.random.Generator:
    """Return the source of random numbers that a seed stands for."""
    if seed is not None and not isinstance(seed, np.random.Generator):
        seed = check_count("seed", seed, most=2**64 - 1)
    return np.random.default_rng(seed)


def seeds_of(seed: Seed, count: int) -> NDArray[np.uint64]:
    """Return a seed for each of many draws, so that threads can make them in any order."""
    return generator(seed).integers(2**64, size=count, dtype=np.uint64)


def check_size(rows: int, series: int) -> None:
    """Refuse a table of more values than a model makes."""
    if rows * series > MOST_VALUES:
        raise InputError(
            f"{rows:,} rows of {series:,} series are more than the {MOST_VALUES:,} values "
            "that a model makes in one call."
        )
