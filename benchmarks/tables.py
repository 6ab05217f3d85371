"""The way in: a job should cost little more, whatever shape its data comes in."""

import tempfile
from functools import partial

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks.shapes import market
from benchmarks.timing import apart, number, repeated, row, target, targets
from visiplex.inputs.table import load_table

ROWS = 2_000_000


def as_long(wide):
    return wide.unpivot(index="time", variable_name="ticker", value_name="close")


def long_tables(rng, options):
    targets("A long table of 35 × 400,000 with names as text, against the same data wide")
    wide = market(rng, 400_000)
    long, plain = as_long(wide), repeated(partial(vx.snapshots, wide), 5)
    orders = {
        "By series": np.arange(long.height),
        "By time": np.arange(long.height).reshape(35, -1).T.ravel(),
        "Shuffled": rng.permutation(long.height),
    }
    for name, order in orders.items():
        target(name, repeated(partial(vx.snapshots, long[order])) / plain, "x", most=4)


def transforms(rng, options):
    targets("A transform, against none")
    wide = market(rng, 400_000)
    groups = as_long(market(rng, 200, series=20_000))
    jobs = {
        "`snapshots` of 35 × 400,000": partial(vx.snapshots, wide),
        "`features(by=)` of 20,000 × 200": partial(vx.features, groups, by="ticker"),
    }
    for name, job in jobs.items():
        returns = repeated(partial(job, transform="log_return"), 5)
        target(f'{name}, `"log_return"`', returns / repeated(job, 5), "x", most=1.5)


def many_columns(rng, options):
    targets("Loading thousands of short columns, in microseconds a column")
    for series, rows in ((1500, 1200), (5000, 250)):
        frame = market(rng, rows, series=series)
        array = frame.drop("time").to_numpy(order="c")
        for name, data in {"frame": frame, "array": array, "long table": as_long(frame)}.items():
            seconds = repeated(partial(load_table, data))
            target(f"{series:,} × {rows:,}, {name}", seconds / series * 1e6, " µs", most=50)


def parquet(rng, options):
    targets("The finance study from Parquet")
    with tempfile.TemporaryDirectory() as folder:
        market(rng, ROWS).write_parquet(path := f"{folder}/prices.parquet")
        study, read = (repeated(partial(call, path)) for call in (vx.snapshots, pl.read_parquet))
    target("35 × 2,000,000, against `pl.read_parquet` alone", study / read, "x", most=1.5)


def scale(rng, options):
    targets("Ten times the finance study from Parquet: peak memory of the whole process")
    frame = market(rng, ROWS)
    with tempfile.TemporaryDirectory() as dated, tempfile.TemporaryDirectory() as text:
        for part in range(10):
            later = frame.with_columns(pl.col("time").dt.offset_by(f"{part * 5844}d"))
            later.write_parquet(f"{dated}/{part}.parquet")
            later.cast({"time": pl.String}).write_parquet(f"{text}/{part}.parquet")
        calls = {
            "Plain": f"{dated!r}",
            '`transform="log_return"`': f"{dated!r}, transform='log_return'",
            '`transform="anomaly"`': f"{dated!r}, transform='anomaly'",
            '`resample="10m"`': f"{dated!r}, resample='10m'",
            "Dates as text": f"{text!r}",
            "`missing=-1`": f"vx.DataFile({dated!r}, missing=-1)",
        }
        found = {name: apart("", f"vx.snapshots({call})") for name, call in calls.items()}
        tenth = apart("", f"vx.snapshots({dated + '/0.parquet'!r})")[0]
    for name, (seconds, _, peak) in found.items():
        target(f"{name}, in {number(seconds)} s", peak / 1e6, " MB", most=1000)
    row("One tenth, plain", f"{number(tenth)} s", "", "")
    target("The time of ten times the rows", found["Plain"][0] / tenth, "x", most=12)


SUITES = (long_tables, transforms, many_columns, parquet, scale)
