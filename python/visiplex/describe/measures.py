"""The measures of whole graphs, many at a time."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import check_count
from visiplex.inputs.table import Samples
from visiplex.series.rule import Rule

_COUNTS = ("nodes", "edges", "max_degree")


def measure(
    samples: Samples, rule: Rule, stretches: NDArray[np.int64], max_edges: int = limits.EDGES
) -> NDArray[np.float64]:
    """A line of `_core.MEASURES` for each stretch of each column. NaN where one is not defined."""
    flat = _core.measures(samples, rule, stretches, check_count("max_edges", max_edges, 0, 2**62))
    return flat.reshape(-1, len(_core.MEASURES))


def as_frame(measures: NDArray[Any]) -> pl.DataFrame:
    columns = (
        pl.Series(*named, nan_to_null=True)
        for named in zip(_core.MEASURES, measures.T, strict=True)
    )
    return pl.DataFrame([c.cast(pl.Int64) if c.name in _COUNTS else c for c in columns])
