"""The study of a batch of series, as frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.events.batch import Batch, Rows, nullable
from visiplex.events.detail import details_of
from visiplex.events.options import RULES, EventOptions
from visiplex.events.returns import reasons
from visiplex.inputs.columns import Layout
from visiplex.inputs.table import Table
from visiplex.inputs.times import Spacing
from visiplex.inputs.values import count_missing

_Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class BlockTables:
    """What is kept of a block of series. `cases` has a row for each series and tail.

    `table` is None if the data may be too large to keep.
    """

    events: pl.DataFrame
    cases: pl.DataFrame
    table: Table | None
    layout: Layout
    spacing: Spacing
    source: str | None


def study_table(options: EventOptions, table: Table, large: bool) -> BlockTables:
    batch = Batch.of(table, options)
    events, figures = _events(batch, compare=False)
    cases = _cases(batch, figures, _missing(table, batch, figures["missing"]))
    kept = None if large else table
    return BlockTables(events, cases, kept, table.layout, table.clock.spacing, table.source)


def comparison(batch: Batch) -> pl.DataFrame:
    """Every event that is listed or that a classical rule catches, in order of time."""
    methods = ("visibility", *RULES)
    finder = pl.coalesce(pl.when(pl.col(name)).then(pl.lit(name)) for name in methods)
    events = _events(batch, compare=True)[0].drop("scope")
    return events.with_columns(only=pl.when(pl.sum_horizontal(methods) == 1).then(finder))


def thresholds(cases: pl.DataFrame, options: EventOptions) -> pl.DataFrame:
    is_high, share = pl.col("tail") == "high", options.percentile
    above = "" if options.floor is None else f" of values above {options.floor:g}"

    def by_tail(high: str, low: str) -> pl.Expr:
        return pl.when(is_high).then(pl.lit(high)).otherwise(pl.lit(low))

    settings = [
        by_tail(f"mean + {options.sigmas:g}σ", f"mean - {options.sigmas:g}σ"),
        pl.lit("index above 2"),
        by_tail(f"percentile {share:g}{above}", f"percentile {100 - share:g}{above}"),
        "blocks of " + pl.col("block"),
    ]
    tables = [
        cases.with_row_index().select(
            "index",
            "series",
            "tail",
            rule=pl.lit(rule),
            setting=setting,
            threshold=f"{rule} threshold",
            samples=f"{rule} samples",
        )
        for rule, setting in zip(RULES, settings, strict=True)
    ]
    return pl.concat(tables).sort("index", maintain_order=True).drop("index")


def _events(batch: Batch, compare: bool) -> tuple[pl.DataFrame, _Columns]:
    """The table of events, and the figures of each case."""
    details = details_of(batch) if batch.options.rank_by != "degree" else []
    ranked = batch.with_scores([detail.scores for detail in details]) if details else batch
    found, figures = _core.extremes(ranked, batch.options, compare)
    cases = np.repeat(np.arange(len(batch)), figures["events"])
    if compare:
        order = np.lexsort((found["peak"], cases))
        found = {name: column[order] for name, column in found.items()}

    columns = batch.labels(cases)
    if batch.options.every is not None and not compare:
        columns["window"] = _window_starts(batch, cases, found["window"])
    columns |= batch.points(cases, found["peak"])
    columns |= {name: nullable(found[name]) for name in ("degree", "degree_rank", "height_rank")}
    if details:
        best = zip(cases.tolist(), found["central"].tolist(), strict=True)
        values = [details[case].centralities[row] if row >= 0 else None for case, row in best]
        columns["centrality"] = pl.Series(values, dtype=pl.Float64)
        columns["centrality_rank"] = nullable(found["centrality_rank"])
    columns |= {
        "start": batch.times_at(cases, found["start"]),
        "end": batch.times_at(cases, found["end"]),
        "scope": pl.Series(["local", "global"]).gather(found["is_global"].astype(np.int64)),
        "highest_since": batch.times_at(cases, found["highest_since"]),
        "p_value": nullable(found["p_value"]),
        "return_period": nullable(found["return_period"]),
        "truncated": pl.Series(found["truncated"]),
    }
    if compare:
        columns["visibility"] = pl.Series(found["window"] >= 0)
    applies = figures["caught"].reshape(-1, len(RULES))[cases] >= 0
    for bit, rule in enumerate(RULES):
        flags = np.where(applies[:, bit], (found["caught"] >> bit & 1).astype(np.int8), -1)
        columns[rule] = nullable(flags).cast(pl.Boolean)
    return pl.DataFrame(columns), figures


def _window_starts(batch: Batch, cases: Rows, windows: Rows) -> pl.Series:
    starts = [own for it in batch.distinct_calendars if (own := it.window_starts) is not None]
    firsts = np.cumsum([0, *map(len, starts)])
    calendars = np.array(batch.calendar_numbers)[cases // len(batch.columns)]
    return pl.concat(starts).gather(firsts[calendars] + windows)


def _cases(batch: Batch, figures: _Columns, missing: Rows) -> pl.DataFrame:
    cases = np.arange(len(batch))
    stretches = cases // len(batch.columns)
    rows = np.diff(batch.stretches).ravel()[stretches]
    blocks = [
        f"{it.block}" + " rows" * isinstance(it.block, int) for it in batch.distinct_calendars
    ]
    ends = np.cumsum(figures["cycle_counts"]).tolist()
    cycles = figures["cycles"].tolist()
    columns = batch.labels(cases) | {
        "rows": pl.Series(rows),
        "first": batch.times_at(cases, np.minimum(rows - 1, 0)),
        "last": batch.times_at(cases, rows - 1),
        "missing": pl.Series(missing),
        "absent": pl.Series(figures["absent"]),
        "trend": pl.Series([None, "straight", "curved"]).gather(figures["trend"]),
        "shifts": pl.Series(figures["shifts"]),
        "cycles": pl.Series([[]], dtype=pl.List(pl.Float64)).gather(0 * cases),
        "spread": pl.Series(figures["spread"]),
        "reason": reasons(figures["obstacle"]),
        "block": pl.Series(blocks).gather(np.array(batch.calendar_numbers)[stretches]),
    }
    if cycles:
        own = [cycles[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        columns["cycles"] = pl.Series(own, dtype=pl.List(pl.Float64))
    for number, rule in enumerate(RULES):
        columns[f"{rule} threshold"] = nullable(figures["thresholds"][number :: len(RULES)].copy())
        columns[f"{rule} samples"] = nullable(figures["caught"][number :: len(RULES)].copy())
    return pl.DataFrame(columns)


def _missing(table: Table, batch: Batch, after_transform: Rows) -> Rows:
    """The first value has no step, and yet was not missing."""
    if table.raw is None or table.transform not in ("diff", "log_return"):
        return after_transform
    missing, tails = np.maximum(after_transform - 1, 0), len(batch.options.tails)
    bounds = np.repeat(batch.stretches, len(batch.columns), axis=0)
    for case in np.flatnonzero(after_transform == bounds[:, 1] - bounds[:, 0]).tolist():
        column = table.raw.to_series(case % len(batch.columns) // tails)
        missing[case] = count_missing(column[slice(*bounds[case].tolist())])
    return missing
