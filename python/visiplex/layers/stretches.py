"""The multiplex measures of many stretches of rows, as `features` lists them."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError
from visiplex.inputs.table import Table, load_table
from visiplex.layers.multiplex import multiplex_of

MULTIPLEX_MEASURES = ("information", "chance", "excess", "edge_overlap", "participation")


def multiplex_measures(table: Table, stretches: NDArray[np.int64]) -> pl.DataFrame:
    """A row of `MULTIPLEX_MEASURES` for each stretch: its first row, and one past its last."""
    return _frame([_shared(table.rows(*rows)) for rows in stretches.tolist()])


def multiplex_measures_of_samples(samples: NDArray[Any]) -> pl.DataFrame:
    """The same for each sample of an array of samples × series × rows."""
    return _frame([_shared(load_table(sample, axis=1)) for sample in samples])


def _shared(table: Table) -> tuple[float, ...]:
    layers = multiplex_of(replace(table, from_array=False), "horizontal")
    try:
        information, chance = layers.mean_information(), layers.chance()
    except InputError:  # too few rows, which in one window of many is no fault
        return (np.nan,) * len(MULTIPLEX_MEASURES)
    participation = float(np.nanmean(layers.participation()))
    return information, chance, information - chance, layers.edge_overlap(), participation


def _frame(rows: list[tuple[float, ...]]) -> pl.DataFrame:
    schema = dict.fromkeys(MULTIPLEX_MEASURES, pl.Float64)
    return pl.DataFrame(rows, schema=schema, orient="row").fill_nan(None)
