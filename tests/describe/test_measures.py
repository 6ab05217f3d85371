"""Each named measure and each view, against its definition."""

import itertools
from decimal import Decimal

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

import oracles
import visiplex as vx

NAMED = [
    "degree_std",
    "mean_edge_length",
    "degree_centroid",
    "hub_position",
    "power_law_exponent",
    "mean_path_length",
    "graph_index_complexity",
    "mean_weighted_degree",
]
RANDOM = np.random.default_rng(0)
SHAPES = {
    "ties": RANDOM.integers(0, 4, 300),
    "walk": RANDOM.normal(size=700).cumsum(),
    "sine": np.sin(np.arange(300) / 20),
    "bowl": np.arange(-20, 30) ** 2,
    "line": np.arange(400),
    "gaps": np.where(RANDOM.random(300) < 0.4, np.nan, RANDOM.normal(size=300).cumsum()),
}


def row(values, **options):
    return vx.features(values, **options).drop("series").row(0, named=True)


@pytest.mark.parametrize("options", [{}, {"kind": "horizontal"}, {"penetrable": 1, "max_span": 4}])
@pytest.mark.parametrize("shape", SHAPES)
def test_named_measures_match_their_definitions(shape, options):
    values = SHAPES[shape]
    edges = vx.graph(values, **options).edges
    nodes = np.flatnonzero(~np.isnan(values))
    graph = nx.Graph(edges.tolist())
    graph.add_nodes_from(nodes.tolist())
    matrix, n = nx.to_scipy_sparse_array(graph, nodes), len(nodes)
    degrees, places = matrix.sum(axis=1), np.searchsorted(nodes, edges)
    tail = degrees[degrees >= 10]
    lengths = shortest_path(matrix.toarray())
    path = 2 * np.cos(np.pi / (n + 1))
    place = np.clip((np.linalg.eigvalsh(matrix.toarray())[-1] - path) / (n - 1 - path), 0, 1)
    slopes = np.diff(values[edges]) / np.diff(edges)
    found = row(values, measures=NAMED, **options)
    expected = {
        "clustering": nx.average_clustering(graph),
        "degree_std": degrees.std(),
        "mean_edge_length": np.diff(places).mean(),
        "degree_centroid": places.mean() / (n - 1),
        "hub_position": degrees.argmax() / (n - 1),
        "power_law_exponent": 1 + 1 / np.log(tail / 9.5).mean() if len(tail) >= 5 else None,
        "mean_path_length": lengths[np.isfinite(lengths) & (lengths > 0)].mean(),
        "graph_index_complexity": 4 * place * (1 - place),
        "mean_weighted_degree": 2 * np.abs(np.arctan(slopes)).sum() / n,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


@given(
    st.lists(st.none() | st.integers(0, 5), min_size=1, max_size=30),
    st.sampled_from(["natural", "horizontal"]),
    st.integers(0, 2**32),
)
def test_clustering_on_small_grids_at_uneven_times(values, kind, seed):
    times = np.random.default_rng(seed).integers(1, 4, len(values)).cumsum()
    graph = nx.Graph(oracles.edges(values, times.tolist(), kind=kind))
    found = row(pl.Series(values, dtype=pl.Int64), time=times, kind=kind)
    assert (found["clustering"] or 0) == pytest.approx(nx.average_clustering(graph) if graph else 0)


@pytest.mark.parametrize("options", [{}, {"directed": "top_to_bottom"}, {"penetrable": 2}])
def test_past_and_future_clustering(options):
    graph = vx.graph(SHAPES["gaps"], **options)
    matrix = graph.to_scipy().toarray()
    later = np.triu(matrix + matrix.T) > 0
    for found, sides in ((graph.past_clustering, later.T), (graph.future_clustering, later)):
        links = np.array([later[np.ix_(side, side)].sum() for side in sides])
        pairs = sides.sum(axis=1) * (sides.sum(axis=1) - 1) / 2
        assert found == pytest.approx(links / pairs.clip(min=1))


@pytest.mark.parametrize(("hurst", "bias"), [(0.3, -0.11), (0.5, -0.04), (0.7, -0.03), (0.9, -0.1)])
def test_the_hurst_exponent_has_the_bias_that_the_manual_states(hurst, bias):
    paths = [vx.models.fractional_brownian(10_000, hurst, seed=100 + n) for n in range(20)]
    found = vx.features(np.column_stack(paths), measures=["hurst", "power_law_exponent"])
    assert found["hurst"].mean() == pytest.approx(hurst + bias, abs=0.025)
    assert found["hurst"].to_numpy() == pytest.approx((3 - found["power_law_exponent"]) / 2)


def test_weights_are_in_the_units_of_the_data():
    cents, days = RANDOM.integers(0, 900, 50), np.datetime64("2020-01-01") + 2 * np.arange(50)
    expected = 2 * vx.graph(cents / 100, days, weight="abs_angle").weights.sum() / 50
    frame = pl.DataFrame({"day": days, "price": [Decimal(int(c)).scaleb(-2) for c in cents]})
    name = "mean_weighted_degree"
    assert row(frame, measures=name)[name] == pytest.approx(expected)
    assert frame.select(pl.col("price").vx.measure(name, "day")).item() == pytest.approx(expected)


@pytest.mark.parametrize("first", ["natural", "horizontal"])
@pytest.mark.parametrize("values", [SHAPES["gaps"], SHAPES["ties"] + 2**60], ids=["gaps", "large"])
def test_each_view_is_the_graph_of_its_series(values, first):
    times = RANDOM.integers(1, 4, len(values)).cumsum()
    options = {"time": times, "measures": [*NAMED, "clustering"], "max_span": 40.0}
    found, plain = row(values, views="all", kind=first, **options), row(values, kind=first)
    assert list(found)[:17] == list(plain)
    blocks = (values - values[0] if values.dtype.kind == "i" else values).reshape(-1, 4)
    coarse = np.ma.masked_invalid(blocks).mean(axis=1).filled(np.nan)
    for scale, series, kinds, own_times in (
        ("", values, ("natural", "horizontal"), times),
        ("coarse_", coarse, ("natural",), times[::4]),
    ):
        views = {"": (series, None), "negative_": (-series, None), "steps_": (series, "diff")}
        for (view, (data, transform)), kind in itertools.product(views.items(), kinds):
            prefix = "" if (kind, scale, view) == (first, "", "") else f"{kind}_{scale}{view}"
            own = row(data, kind=kind, transform=transform, **options | {"time": own_times})
            own = {k: v for k, v in own.items() if not prefix or k not in ("nodes", "edges")}
            assert {name: found.pop(prefix + name) for name in own} == pytest.approx(own)
    assert found == {}


def test_all_views_keep_the_channels_of_a_sample_apart():
    samples = RANDOM.normal(size=(4, 3, 90))
    found, plain = vx.features(samples, axis=1, views="all"), vx.features(samples, axis=1)
    assert found.select(plain.columns).equals(plain)
    own = vx.features(samples[:, 2], axis=1, views="all").drop("series")
    assert (found.select(pl.col("^channel_2_.*$")).to_numpy() == own.to_numpy()).all()


@pytest.mark.parametrize("rows", [0, 1, 2, 3])
def test_graphs_that_are_too_small_have_null_measures(rows):
    found = row(np.arange(float(rows)), views="all", measures=[*NAMED, "hurst"])
    assert (found["nodes"], found["hurst"], found["natural_steps_motif_02"]) == (rows, None, None)
    assert found["mean_path_length"] == [None, None, 1, 4 / 3][rows]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": "both"}, "views must be"),
        ({"measures": ["hurts"]}, "measures must be"),
        ({"measures": 3}, "measures must be"),
        ({"measures": ["hurst"], "kind": "horizontal"}, "only for the natural graph"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(vx.InputError, match=message):
        vx.features(SHAPES["walk"], **options)


def test_paths_in_too_large_a_graph_are_refused():
    with pytest.raises(vx.InputError, match="nodes × edges up to"):
        vx.features(np.arange(500_000), kind="horizontal", measures=["mean_path_length"])
