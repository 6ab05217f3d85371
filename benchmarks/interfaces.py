"""Each feature through NumPy, Polars and the command line, and the cost of getting started."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks.shapes import SHAPES, market
from benchmarks.timing import number, repeated, row, table, target, targets


def command(*arguments):
    subprocess.run(
        [sys.executable, "-m", "visiplex", *map(str, arguments)], check=True, capture_output=True
    )


def interfaces(rng, options):
    lengths = [length for length in options.lengths if length != 100_000]
    table("Interfaces: milliseconds for n values", "Call", *(f"n = {n:,}" for n in lengths))
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        one, many, out = (Path(folder, f"{name}.parquet") for name in ("one", "many", "out"))
        for length in lengths:
            values, wide = (
                SHAPES["trend"](rng, length),
                market(rng, length // 4, 4, 1 + length // 100_000),
            )
            frame = pl.DataFrame(
                {"time": np.datetime64("2000", "ms") + 60_000 * np.arange(length), "value": values}
            )
            frame.write_parquet(one)
            wide.write_parquet(many)
            for name, call in {
                "degrees, NumPy": partial(vx.degrees, values),
                "degrees, Polars": partial(frame.select, pl.col("value").vx.degree("time")),
                "degrees, command": partial(command, "graph", one, "--show", "degrees", "-o", out),
                "edges, NumPy": partial(vx.graph, values),
                "edges, Polars": partial(vx.graph, frame["value"], frame["time"]),
                "edges, command": partial(command, "graph", one, "-o", out),
                "extremes, NumPy": partial(vx.extremes, values),
                "extremes, Polars": partial(vx.extremes, frame),
                "extremes, command": partial(command, "extremes", one),
                "features, NumPy": partial(vx.features, values),
                "features, Polars": partial(vx.features, frame),
                "features, command": partial(command, "features", one),
                "snapshots, NumPy": partial(
                    vx.snapshots, wide.drop("time").to_numpy(), every=25_000
                ),
                "snapshots, Polars": partial(vx.snapshots, wide),
                "snapshots, command": partial(command, "snapshots", many),
            }.items():
                found.setdefault(name, []).append(
                    repeated(call, 1 if "command" in name or length > 10**6 else 3)
                )
    for name, times in found.items():
        row(name, *(number(seconds * 1e3) for seconds in times))


def start(rng, options):
    targets("Getting started")
    script = "import numpy, polars, timeit; print(timeit.timeit('import visiplex', number=1))"
    # An installed package has its bytecode cached.
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    runs = (subprocess.check_output([sys.executable, "-c", script], env=cached) for _ in range(5))
    seconds = min(map(float, runs))
    target("`import visiplex` beyond NumPy and Polars", seconds * 1e3, " ms", most=50)


SUITES = (interfaces, start)
