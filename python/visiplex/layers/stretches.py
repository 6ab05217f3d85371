"""The multiplex measures of many stretches of rows, as `features` lists them."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.table import Table, load_table
from visiplex.layers.checks import check_layers, default_min_rows
from visiplex.layers.study import StudyOptions, study_table

MULTIPLEX_MEASURES = ("information", "chance", "excess", "edge_overlap", "participation")


def multiplex_measures(table: Table, stretches: NDArray[np.int64]) -> pl.DataFrame:
    """A row of `MULTIPLEX_MEASURES` for each stretch, as `snapshots` would study it.

    stretches: the first row of each, and one past its last.
    """
    firsts = [0] if table.groups is None else table.groups["start"].to_numpy()
    return _measures(table, stretches, ~np.isin(stretches[:, 0], firsts))


def multiplex_measures_of_samples(samples: NDArray[Any]) -> pl.DataFrame:
    """The same for each sample of samples × series × rows, as `multiplex` would study it."""
    count, series, rows = samples.shape
    table = load_table(samples.swapaxes(0, 1).reshape(series, count * rows), axis=1)
    stretches = rows * (np.arange(count)[:, None] + [0, 1])
    least = max(default_min_rows(rows, series), 2)
    return _measures(table, stretches, np.zeros(count, bool), min_rows=least, keep_stale=True)


def _measures(
    table: Table, stretches: NDArray[np.int64], continues: NDArray[np.bool_], **options: Any
) -> pl.DataFrame:
    check_layers(table.values.columns, table.values.height, from_array=False)
    wanted = StudyOptions(measures=MULTIPLEX_MEASURES, **options)
    found = study_table(table, stretches, continues, wanted)
    found["excess"] = found["information"] - found["chance"]
    return pl.DataFrame({name: found[name] for name in MULTIPLEX_MEASURES}, nan_to_null=True)
