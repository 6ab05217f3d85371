"""`vx.read` of text in several layouts, beside Polars on the same data as a clean CSV."""

import tempfile
from functools import partial
from pathlib import Path

import polars as pl

import visiplex as vx
from benchmarks.shapes import market
from benchmarks.timing import repeated, target, targets


def layouts(frame):
    """Each layout's bytes, and how many times as long as Polars it may take."""
    csv = frame.write_csv().encode()
    yield "A clean CSV", csv, 1.3
    yield "With a footer", csv + b"\nAll rights reserved\n", 3
    yield "Parted by spaces", csv.replace(b",", b" "), 3
    yield "Parted by runs of spaces", csv.replace(b",", b"   "), 3
    yield "In Windows-1252", "Température\n".encode("cp1252") + csv, 3


def reading(rng, options, rows=2_000_000):
    targets(f"Reading {rows:,} × 11 cells, against `pl.read_csv` of a clean CSV")
    frame = market(rng, rows, series=10)
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "prices.csv"))
        dated = repeated(partial(pl.read_csv, path, try_parse_dates=True))
        undated = repeated(partial(pl.read_csv, path))
        for name, text, most in layouts(frame):
            path.write_bytes(text)
            ours = repeated(partial(vx.read, path))
            target(f"{name}, Polars parsing dates too", ours / dated, "x", most=most)
            target(f"{name}, Polars leaving dates as text", ours / undated, "x", most=most)


SUITES = (reading,)
