"""Does a series look different when it runs backwards?"""

from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import check_choice, check_count
from visiplex.base.forks import fork_safe
from visiplex.describe.batch import GraphBatch
from visiplex.describe.measures import LEAST_NODES, as_frame
from visiplex.describe.rows import check_windows, describe_rows
from visiplex.inputs.table import Table
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.values import kernel_column
from visiplex.inputs.windows import Duration
from visiplex.models.arguments import Seed, seeds_of
from visiplex.models.nulls import METHODS, Method, batches_of_surrogates
from visiplex.series.rule import Kind, Rule, rule_of

MOST_SURROGATES = 1_000_000
_NO_SEEDS = np.empty(0, np.uint64)


@fork_safe
def irreversibility(
    data: Any,
    kind: Kind = "horizontal",
    surrogates: int = 199,
    seed: Seed = None,
    *,
    method: Method = "reversed",
    time: Any = None,
    columns: Any = None,
    by: str | None = None,
    value: Any = None,
    exclude: Any = None,
    every: Duration | None = None,
    period: Duration | None = None,
    transform: Transform | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
    executor: Executor | None = None,
) -> pl.DataFrame:
    """Test whether time has a direction in each series, group or window.

    `irreversibility` is the Kullback-Leibler divergence of the future degrees' law from the past
    degrees' (Lacasa et al., 2012). `chance` is its mean over the surrogates, and `excess` the
    difference. `p_value` is (1 + the surrogates that reach it) / (1 + all surrogates). All four are
    null for fewer than 20 values.

    data, by, every, period, executor: as for `features`.
    method: that of `models.surrogates`. The default assumes nothing but reversibility. The others
        test narrower hypotheses, which a reversible series may fail too.
    seed: the same seed gives a series the same result, alone or among others.
    """
    check_windows(every, period)
    check_choice("method", method, METHODS)
    seeds = seeds_of(seed, check_count("surrogates", surrogates, 1, MOST_SURROGATES))
    describe = partial(_test, rule_of(kind), method, seeds)
    choices = {"columns": columns, "by": by, "value": value, "exclude": exclude}
    keywords = {"time": time, "transform": transform, "spacing": spacing, "axis": axis}
    return describe_rows(describe, data, every, period, executor, **choices, **keywords)


def _test(
    rule: Rule, method: Method, seeds: NDArray[np.uint64], table: Table, rows: NDArray[np.int64]
) -> pl.DataFrame:
    lines = _measure(
        GraphBatch.of_table(table, rows), rule, seeds if method == "reversed" else _NO_SEEDS
    )
    nodes, observed, chance, reached = lines.T
    if method != "reversed":
        # Each of these costs hundreds of Fourier transforms or shuffles, and this loop nothing.
        for line in np.flatnonzero(nodes >= LEAST_NODES):
            column, stretch = divmod(int(line), len(rows))
            found = _of_surrogates(table.rows(*rows[stretch]), column, rule, method, seeds)
            chance[line], reached[line] = found.mean(), (found >= observed[line]).sum()
    p_value = (1 + reached) / (1 + len(seeds))
    values = np.column_stack([observed, chance, observed - chance, p_value])
    values[nodes < LEAST_NODES] = np.nan
    return as_frame(values, ["irreversibility", "chance", "excess", "p_value"])


def _of_surrogates(
    table: Table, column: int, rule: Rule, method: Method, seeds: NDArray[np.uint64]
) -> NDArray[np.float64]:
    whole, found = np.array([[0, table.values.height]]), []
    values = kernel_column(table.values.to_series(column))
    if values.dtype.is_integer():  # Large ones would merge as floats.
        wide = values.cast(pl.Int128)
        values = wide - wide.bottom_k(1)
    for lines in batches_of_surrogates(values, seeds, method):
        batch = GraphBatch((lines.T, None, table.clock.ticks), whole, np.ones(len(lines)))
        found.append(_measure(batch, rule, _NO_SEEDS)[:, 1])
    return np.concatenate(found)


def _measure(batch: GraphBatch, rule: Rule, seeds: NDArray[np.uint64]) -> NDArray[np.float64]:
    """Lines of nodes, irreversibility, its mean over the surrogates, and how many reach it."""
    lines = batch.lines(4)
    _core.irreversibility(batch.columns, rule, batch.stretches, seeds, lines)
    return lines
