import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import polars as pl
import pytest

import oracles
import visiplex as vx

RANDOM = np.random.default_rng(0)
MOTIFS = ["none", "02", "13", "02_03", "13_03", "02_13_03"]


def logistic(length):
    values = np.full(length, 0.123)
    for step in range(1, length):
        values[step] = 4 * values[step - 1] * (1 - values[step - 1])
    return values


@pytest.mark.parametrize("penetrable", [0, 1])
@pytest.mark.parametrize("kind", ["natural", "horizontal"])
def test_measures_match_their_definitions(kind, penetrable):
    values = [None if v == 7 else int(v) for v in RANDOM.integers(0, 8, 150)]
    edges = oracles.edges(values, kind=kind, penetrable=penetrable)
    graph = nx.Graph(edges)
    nodes = sorted(graph)
    degrees = np.array([graph.degree[node] for node in nodes])
    past, future = (
        Counter(oracles.degrees_of(edges, 150, d)[n] for n in nodes) for d in ("past", "future")
    )
    support = set(past) | set(future)
    total = len(nodes) + len(support) / 2
    tail = [
        k
        for k in np.unique(degrees)
        if k >= np.bincount(degrees).argmax() and (degrees >= k).sum() >= 5
    ]
    motifs = Counter(
        "_".join(f"{a}{b}" for a, b in ((0, 2), (1, 3), (0, 3)) if graph.has_edge(four[a], four[b]))
        or "none"
        for four in zip(nodes, nodes[1:], nodes[2:], nodes[3:], strict=False)
    )
    found = vx.features(values, kind=kind, penetrable=penetrable).drop("series").row(0, named=True)
    assert found == pytest.approx(
        {
            "nodes": len(nodes),
            "edges": len(edges),
            "mean_degree": degrees.mean(),
            "max_degree": degrees.max(),
            "degree_entropy": oracles.entropy(degrees),
            "tail_slope": np.polyfit(tail, [np.log((degrees >= k).mean()) for k in tail], 1)[0],
            "irreversibility": sum(
                (future[k] + 0.5) / total * math.log((future[k] + 0.5) / (past[k] + 0.5))
                for k in support
            ),
            "clustering": nx.average_clustering(graph),
            "assortativity": nx.degree_assortativity_coefficient(graph),
            **{
                name: motifs[name[6:]] / (len(nodes) - 3)
                for name in found
                if name.startswith("motif")
            },
        }
    )


def test_noise_and_chaos_give_the_known_values():
    both = np.column_stack([RANDOM.random(2**18), logistic(2**18)])
    noise, chaos = vx.features(both, kind="horizontal").to_dicts()
    natural = vx.features(both[:, 0]).row(0, named=True)
    assert noise["tail_slope"] == pytest.approx(math.log(2 / 3), abs=0.02)
    assert noise["clustering"] == pytest.approx(1.5 * math.log(3) - 1, abs=0.002)
    assert noise["irreversibility"] < 0.0002
    assert chaos["irreversibility"] == pytest.approx(0.379, abs=0.01)
    for row, shares in (
        (noise, [8, 6, 6, 2, 2, 0]),
        (chaos, [8, 4, 8, 4, 0, 0]),
        (natural, [30, 62, 62, 16, 16, 30]),
    ):
        assert [row[f"motif_{m}"] for m in MOTIFS] == pytest.approx(
            np.divide(shares, sum(shares)), abs=0.004
        )


def test_groups_and_windows_are_measured_apart():
    frame = pl.DataFrame(
        {
            "day": np.tile(np.datetime64("2020-01-01") + np.arange(60), 2),
            "site": ["b"] * 60 + ["a"] * 60,
            "level": RANDOM.normal(size=120),
        }
    )
    found = vx.features(
        frame.sample(fraction=1, shuffle=True, seed=0), by="site", every="1mo", max_span="9d"
    )
    assert found["site"].to_list() == ["a", "a", "b", "b"]
    parts = [
        frame["level"][rows] for rows in (slice(60, 91), slice(91, 120), slice(31), slice(31, 60))
    ]
    assert found["edges"].to_list() == [len(vx.graph(part, max_span=9).edges) for part in parts]
    wide = vx.features(frame.pivot("site", index="day"), every=30, period=45)
    assert wide.select("series", "nodes").rows() == [("b", 30), ("b", 45), ("a", 30), ("a", 45)]


def test_a_multivariate_sample_gets_the_multiplex_measures():
    samples = RANDOM.normal(size=(3, 100, 4))
    found, layers = vx.features(samples), vx.multiplex(samples[2])
    assert found["information"][2] == layers.mean_information()
    assert found["edge_overlap"][2] == layers.edge_overlap()
    assert found["clustering"][2] == pytest.approx(vx.features(samples[2])["clustering"].mean())
    assert found.equals(vx.features(samples.swapaxes(1, 2), axis=1))
    assert vx.features(samples[2], multiplex=True)["excess"].to_list() == [layers.excess()] * 4


def test_what_is_not_defined_is_null():
    empty, single = vx.features(np.array([[np.nan, np.nan], [np.nan, 1.0]])).to_dicts()
    assert (empty["nodes"], empty["mean_degree"]) == (0, None)
    assert (single["nodes"], single["mean_degree"], single["assortativity"]) == (1, 0, None)


def test_a_window_of_a_few_rows_has_no_irreversibility():
    found = vx.features(RANDOM.normal(size=1030), every=256)
    assert found["nodes"].to_list() == [256] * 4 + [6]
    assert found["irreversibility"].is_null().to_list() == [False] * 4 + [True]


def test_more_series_than_rows_in_a_sample_is_a_question():
    samples = RANDOM.normal(size=(5, 8, 256))
    with pytest.raises(vx.InputError, match="axis=1 for series of 256 rows"):
        vx.features(samples)
    nodes = [vx.features(samples, axis=axis, multiplex=False)["nodes"][0] for axis in (0, 1)]
    assert nodes == [8, 256]


def test_each_column_is_measured_as_if_alone():
    steps = RANDOM.integers(-3, 4, 500).cumsum()
    frame = pl.DataFrame(
        {"large": steps + 1_700_000_000_000_000_000, "single": np.float32(steps / 100 + 100)}
    ).with_columns(noise=RANDOM.normal(size=500))
    found, alone = (vx.features(data, views="all").drop("series") for data in (frame, steps))
    assert found.row(0) == found.row(1) == alone.row(0)


def test_an_error_names_its_column():
    with pytest.raises(vx.InputError, match="'bowl': the graph has more edges"):
        vx.features({"line": np.arange(50), "bowl": np.arange(50) ** 2}, max_edges=100)


def test_weekends_filled_forward_agree_with_snapshots():
    days = np.datetime64("2021-01-01") + np.arange(730)
    steps = RANDOM.normal(size=(730, 6)) * np.is_busday(days)[:, None]
    frame = pl.DataFrame(steps.cumsum(axis=0)).with_columns(day=days)
    found = vx.features(frame, every="1q", multiplex=True).head(8)
    shared = ["start", "information", "chance", "excess"]
    assert found.select(shared).equals(vx.snapshots(frame).summary.select(shared))
    assert abs(found["excess"].mean()) < 0.02


@pytest.mark.parametrize("call", [vx.features, partial(vx.irreversibility, seed=0)])
@pytest.mark.parametrize("options", [{}, {"every": 30}, {"by": "site", "value": ["a", "b"]}])
def test_an_executor_changes_nothing(call, options):
    frame = pl.DataFrame(RANDOM.normal(size=(200, 3)), ["a", "b", "c"])
    frame = frame.with_columns(site=np.arange(200) % 5) if "by" in options else frame
    with ThreadPoolExecutor(2) as executor:
        assert call(frame, executor=executor, **options).equals(call(frame, **options))


def test_groups_named_like_a_column_of_the_result():
    long = pl.DataFrame({"series": ["x"] * 3 + ["y"] * 3, "a": range(6), "b": range(6)})
    assert vx.features(long, by="series", value="a")["series"].to_list() == ["x", "y"]
    both = vx.features(long, by="series", value=["a", "b"])
    assert both.select("series", "group").rows() == [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")]
