"""The times at which several series have an event."""

import numpy as np
import polars as pl


def joint_events(events: pl.DataFrame) -> pl.DataFrame:
    """Each event is placed at the peak, its own or another's, that lies within it and within the
    most other events. So storms that peak an hour apart are one row, and no event counts twice.
    """
    tails = events.partition_by("tail", maintain_order=True) or [events]
    placed = pl.concat(map(_placed, tails))
    rows = placed.group_by("tail", "time", maintain_order=True).agg(
        pl.col("index").first(), pl.col("series").unique(maintain_order=True)
    )
    counted = rows.select(
        "index", "time", pl.col("series").list.len().cast(pl.Int64).alias("count"), "series", "tail"
    )
    return counted.filter(pl.col("count") > 1).sort(
        "count", "time", "tail", descending=[True, False, False]
    )


def _placed(events: pl.DataFrame) -> pl.DataFrame:
    peaks = events.group_by("time").agg(pl.col("index").first(), pl.len()).sort("time")
    if events.is_empty():
        return events.select("series", "tail", "index", "time")
    count = peaks.height
    first = peaks["time"].search_sorted(events["start"], "left").to_numpy().astype(np.int64)
    past = peaks["time"].search_sorted(events["end"], "right").to_numpy().astype(np.int64)
    within = np.cumsum(
        np.bincount(first, minlength=count + 1) - np.bincount(past, minlength=count + 1)
    )
    # From the worst time to the best: within the most events, then the peak of the most.
    order = np.lexsort((-np.arange(count), peaks["len"].to_numpy(), within[:count]))
    merit = np.append(np.argsort(order), 0)
    # In order of start, the ranges between the events' own add up to little.
    by_start, best = np.argsort(first), np.empty_like(first)
    best[by_start] = np.maximum.reduceat(merit, np.column_stack([first, past])[by_start].ravel())[
        ::2
    ]
    return events.select("series", "tail").hstack(peaks.select("index", "time")[order[best]])
