"""Every public call, on a small and a large input. The shapes played no part in tuning them."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks.shapes import SHAPES, market
from benchmarks.timing import number, row, table

SIZES = (2_000, 1_000_000)


def of_one_series(values, frame):
    """Calls by name. A pair is a call, untimed, and what to do with its result."""
    from visiplex.sklearn import VisibilityFeatures

    degrees, graph = partial(vx.degrees, values), partial(vx.graph, values)
    study, value = partial(vx.extremes, frame), pl.col("value")
    short = values[:2000]
    return {
        "degrees": degrees,
        "degrees, dates": partial(degrees, frame["time"]),
        "degrees, past": partial(degrees, direction="past"),
        "degrees, penetrable=2": partial(degrees, penetrable=2),
        "degrees, max_span=100": partial(degrees, max_span=100),
        "degrees, horizontal": partial(degrees, kind="horizontal"),
        "degrees, horizontal, penetrable=2": partial(degrees, kind="horizontal", penetrable=2),
        "degrees, horizontal, max_span=100": partial(degrees, kind="horizontal", max_span=100),
        "Stream.push": lambda: vx.Stream().push(values),
        "graph": graph,
        "graph, weighted and directed": partial(graph, weight="angle", directed="top_to_bottom"),
        "Graph.nodes": (graph, lambda it: it.nodes),
        "Graph.past_clustering": (graph, lambda it: it.past_clustering),
        "Graph.degree_distribution": (graph, lambda it: it.degree_distribution()),
        "Graph.to_polars": (graph, lambda it: it.to_polars()),
        "Graph.to_scipy": (graph, lambda it: it.to_scipy()),
        "Graph.to_rustworkx": (graph, lambda it: it.to_rustworkx()),
        "Graph.plot": (graph, lambda it: it.plot()),
        ".vx.degree": partial(frame.select, value.vx.degree()),
        ".vx.clustering": partial(frame.select, value.vx.clustering()),
        "features": partial(vx.features, frame),
        "features, all views": partial(vx.features, frame, views="all"),
        "features, every=200": partial(vx.features, frame, every=200),
        "features, every='2y'": partial(vx.features, frame, every="2y"),
        "VisibilityFeatures": partial(VisibilityFeatures().fit_transform, values.reshape(-1, 200)),
        "irreversibility": partial(vx.irreversibility, frame),
        "extremes": study,
        "extremes, both tails": partial(study, tail="both"),
        "extremes, every='1y'": partial(study, every="1y"),
        "extremes, separation='2d'": partial(study, separation="2d"),
        "extremes, peaks": partial(study, peaks=True),
        "extremes, past": partial(study, direction="past"),
        "extremes, anomaly": partial(study, transform="anomaly"),
        "extremes of 2,000, closeness": partial(vx.extremes, short, rank_by="closeness"),
        "extremes of 2,000, betweenness": partial(vx.extremes, short, rank_by="betweenness"),
        "extremes of 2,000, subgraph": partial(vx.extremes, short, rank_by="subgraph"),
        "Extremes.return_levels": (study, lambda it: it.return_levels()),
        "Extremes.exceedances": (study, lambda it: it.exceedances),
        "Extremes.ranks": (study, lambda it: it.ranks),
        "Extremes.comparison": (study, lambda it: it.comparison),
        "Extremes.samples": (study, lambda it: it.samples()),
        "Extremes.degree_curve": (study, lambda it: it.degree_curve()),
        "Extremes.plot": (study, lambda it: it.plot()),
        "repr of Extremes": (study, repr),
        "models.surrogates, 3": partial(vx.models.surrogates, values, 3),
    }


def of_many_series(wide):
    study, layers = partial(vx.snapshots, wide), partial(vx.multiplex, wide)
    measures = ("edge_overlap", "symbolic", "backbone", "correlation")
    return {
        "snapshots": study,
        "snapshots, natural": partial(study, kind="natural"),
        "snapshots, rolling": partial(study, every="1w", period="1q"),
        "snapshots, resample='1d'": partial(study, resample="1d"),
        "snapshots, anomaly": partial(study, transform="anomaly"),
        **{f"snapshots, {name}": partial(study, measures=name) for name in measures},
        "Snapshots.regimes": (study, lambda it: it.regimes),
        "Snapshots.drivers": (study, lambda it: it.drivers),
        "Snapshots.pairs": (study, lambda it: it.pairs),
        "Snapshots.verdict": (study, lambda it: it.verdict),
        "Snapshots.layer_graph": (study, lambda it: it.layer_graph(it.summary["start"][0])),
        "Snapshots.plot": (study, lambda it: it.plot()),
        "multiplex": layers,
        "Multiplex.mutual_information": (layers, lambda it: it.mutual_information()),
        "Multiplex.excess": (layers, lambda it: it.excess()),
        "Multiplex.p_values": (layers, lambda it: it.p_values()),
        "Multiplex.edge_overlap": (layers, lambda it: it.edge_overlap()),
        "Multiplex.pair_overlap": (layers, lambda it: it.pair_overlap()),
        "Multiplex.participation": (layers, lambda it: it.participation()),
        "LayerGraph.summary": (layers, lambda it: it.layer_graph().backbone().summary()),
        "extremes of each": partial(vx.extremes, wide, columns=wide.columns[1:]),
        "features of each": partial(vx.features, wide),
    }


def of_files(wide, folder):
    wide.write_csv(text := Path(folder, "prices.csv"))
    wide.write_parquet(binary := Path(folder, "prices.parquet"))
    return {
        "read, CSV": partial(vx.read, text),
        "read, Parquet": partial(vx.read, binary),
        "snapshots, CSV": partial(vx.snapshots, text),
        "snapshots, Parquet": partial(vx.snapshots, binary),
    }


def of_models(size):
    names = ("random_walk", "ar1", "fractional_noise", "laser", "coupled_maps")
    return {f"models.{name}": partial(getattr(vx.models, name), size) for name in names}


def milliseconds(call):
    """The best of a few runs. Results keep their parts, so each run gets a new one."""
    make, use = call if isinstance(call, tuple) else (lambda: None, lambda _: call())
    times = []
    while len(times) < 3 and sum(times) < 2:
        made, start = make(), time.perf_counter()
        use(made)
        times.append(time.perf_counter() - start)
    return number(1e3 * min(times))


def calls(rng, options):
    table("Every call: milliseconds for n values", "Call", *(f"n = {n:,}" for n in SIZES))
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        jobs = []
        for size, folder in zip(SIZES, (small, large), strict=True):
            values = SHAPES["red noise"](rng, size) + SHAPES["returns"](rng, size)
            hours = np.datetime64("1900", "ms") + 3_600_000 * (SIZES[-1] // size) * np.arange(size)
            wide = market(rng, size // 8, series=8, quarters=5 + size // 50_000)
            jobs.append(
                of_one_series(values, pl.DataFrame({"time": hours, "value": values}))
                | of_many_series(wide)
                | of_files(wide, folder)
                | of_models(size)
            )
        for name in jobs[0]:
            row(name, *(milliseconds(some[name]) for some in jobs))


SUITES = (calls,)
