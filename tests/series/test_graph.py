import datetime as dt
import pickle
import sys
from itertools import product

import numpy as np
import polars as pl
import pytest
import ts2vg

import oracles
import visiplex as vx
from visiplex.series.edges import DIRECTED, WEIGHTS, EdgeFinder

THEIRS = {"natural": ts2vg.NaturalVG, "horizontal": ts2vg.HorizontalVG}


@pytest.mark.parametrize(
    ("kind", "directed", "penetrable"), list(product(THEIRS, DIRECTED, (0, 1, 3)))
)
def test_every_option_agrees_with_ts2vg(kind, directed, penetrable):
    random = np.random.default_rng(penetrable)
    limits = [{}, {"min_weight": 0}, {"min_weight": -1, "max_weight": 2}]
    for weight, limit in product(WEIGHTS, limits):
        limit = limit if weight else {}
        values, times = random.integers(0, 6, 30), random.integers(1, 3, 30).cumsum()
        options = {"directed": directed, **limit}
        ours = vx.graph(values, times, kind=kind, weight=weight, penetrable=penetrable, **options)
        theirs = THEIRS[kind](weighted=weight, penetrable_limit=penetrable, **options).build(
            values, times
        )
        weights = [0] * len(ours.edges) if weight is None else ours.weights
        found = dict(zip(map(tuple, ours.edges.tolist()), weights, strict=True))
        assert found == pytest.approx({(a, b): sum(rest) for a, b, *rest in theirs.edges}), weight
        assert ours.in_degrees.tolist() == theirs.degrees_in.tolist()
        assert ours.out_degrees.tolist() == theirs.degrees_out.tolist()
        assert ours.degrees.tolist() == theirs.degrees.tolist()


@pytest.mark.parametrize("kind", THEIRS)
def test_options_combine_with_gaps_and_spans(kind):
    values = [None if v == 5 else int(v) for v in np.random.default_rng(1).integers(0, 6, 70)]
    graph = vx.graph(values, kind=kind, penetrable=2, max_span=9, weight="num_penetrations")
    blockers = oracles.blockers(values, kind=kind)
    expected = {(a, b): count for (a, b), count in blockers.items() if count <= 2 and b - a <= 9}
    assert graph.edges.tolist() == [list(edge) for edge in sorted(expected)]
    assert graph.weights.tolist() == [expected[edge] for edge in sorted(expected)]


@pytest.mark.parametrize("kind", THEIRS)
def test_the_edges_of_a_long_series_are_sorted_and_give_its_degrees(kind):
    values = np.random.default_rng(2).normal(size=70_000).cumsum().round(1)
    values[::97] = np.nan
    graph = vx.graph(values, kind=kind)
    assert (np.diff(graph.edges[:, 0] * len(values) + graph.edges[:, 1]) > 0).all()
    assert (graph.degrees == vx.degrees(values, kind=kind)).all()


def test_weights_count_days_seconds_or_months():
    def lengths(times):
        return vx.graph([0, 1, 0], times, weight="h_distance").weights.tolist()

    assert lengths(np.array(["2020-01-01", "2020-01-02", "2020-01-05"], "M8[D]")) == [1, 3]
    assert lengths(
        np.array(["2020-01-01T00:00", "2020-01-01T00:01", "2020-01-01T01"], "M8[ns]")
    ) == [60, 3540]
    assert lengths(np.array(["2020-01", "2020-02", "2020-04"], "M8[M]")) == [1, 2]
    assert lengths([dt.time(9), dt.time(9, 1), dt.time(10)]) == [60, 3540]
    assert lengths(pl.Series(["0.5", "1.0", "3.5"]).cast(pl.Decimal(5, 1))) == [0.5, 2.5]
    prices = pl.Series(["1.50", "1.25"]).cast(pl.Decimal(10, 2))
    assert vx.graph(prices, weight="v_distance").weights.tolist() == [-0.25]


@pytest.mark.parametrize("directed", [None, "top_to_bottom"])
def test_exports_carry_times_values_and_weights(directed):
    days = [dt.date(2020, 1, day) for day in (1, 2, 3, 5)]
    graph = vx.graph([3, None, 1, 4], days, weight="abs_v_distance", directed=directed)
    edges = {(0, 2): 2, (3, 0): 1, (3, 2): 3} if directed else {(0, 2): 2, (0, 3): 1, (2, 3): 3}
    frame = graph.to_polars()
    assert {(a, b): w for a, b, w in frame.select("source", "target", "weight").rows()} == edges
    assert frame.row(0) == (0, 2, days[0], days[2], 3, 1, 2)
    matrix = np.zeros((4, 4))
    matrix[tuple(zip(*edges, strict=True))] = list(edges.values())
    assert (graph.to_scipy().toarray() == (matrix if directed else matrix + matrix.T)).all()
    networkx = graph.to_networkx()
    assert networkx.is_directed() == bool(directed)
    assert {(a, b): w for a, b, w in networkx.edges(data="weight")} == edges
    assert networkx.nodes[3] == {"time": days[3], "value": 4}
    igraph = graph.to_igraph()
    assert {
        (e.source_vertex["index"], e.target_vertex["index"]): e["weight"] for e in igraph.es
    } == edges
    assert igraph.vs["time"] == [days[0], days[2], days[3]]
    rust = graph.to_rustworkx()
    assert {
        (rust[a]["index"], rust[b]["index"]): w for a, b, w in rust.weighted_edge_list()
    } == edges
    assert rust[2] == {"index": 3, "time": days[3], "value": 4}


def test_a_graph_is_immutable_and_pickles_and_prints():
    values = np.array([3.0, 1, 1, 3])
    graph = vx.graph(values, kind="horizontal")
    values[0] = 9
    graph = pickle.loads(pickle.dumps(graph, protocol=4))
    assert graph.nodes["value"].to_list() == [3, 1, 1, 3]
    assert graph.degree_distribution().rows() == [(2, 4, 1.0)]
    assert "4 nodes, 4 edges" in repr(graph)
    assert "<table" in graph._repr_html_()
    with pytest.raises(ValueError, match="read-only"):
        graph.edges[0] = 0
    with pytest.raises(AttributeError):
        graph.kind = "natural"


def test_an_empty_series_gives_an_empty_graph():
    graph = vx.graph([], weight="slope")
    assert graph.edges.shape == (0, 2)
    assert graph.to_polars().is_empty()


def test_too_many_edges_are_refused_with_the_way_round():
    bowl = np.linspace(-1, 1, 1_000_000) ** 2
    with pytest.raises(vx.InputError, match=r"limit of 100,000,000.*degrees.*max_span.*max_edges"):
        vx.graph(bowl)
    assert len(vx.graph(bowl[::10_000], max_edges=4950).edges) == 4950
    with pytest.raises(vx.InputError, match="limit of 2"):
        vx.graph([1, 2, 3, 4], kind="horizontal", max_edges=2)


def test_a_missing_extra_gives_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(ImportError, match=r"pip install '\.\[igraph\]'"):
        vx.graph([1, 2]).to_igraph()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "length"}, "weight must be one of"),
        ({"directed": True}, "directed must be one of"),
        ({"min_weight": 1}, "needs a weight"),
        ({"weight": "slope", "max_weight": "1"}, "must be a number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(vx.InputError, match=message):
        vx.graph([1, 2], **options)


@pytest.mark.parametrize("weight", [None, "abs_slope", "num_penetrations"])
@pytest.mark.parametrize("rows", [0, 9000])
def test_the_table_of_edges_is_the_same_in_parts(rows, weight):
    values = np.random.default_rng(0).normal(size=rows).cumsum()
    values[::7] = np.nan
    options = {"directed": "top_to_bottom", "weight": weight, "penetrable": 1, "max_edges": 10**6}
    options |= {"kind": "natural", "min_weight": weight and 0.1, "max_weight": None}
    options |= {"max_span": None, "spacing": None}
    parts = EdgeFinder(values, None, **options).tables()
    assert pl.concat(parts).equals(vx.graph(values, **options).to_polars())


def test_ties_that_rounding_broke_run_from_earlier_to_later():
    cents = 10_000 + np.random.default_rng(0).integers(-3, 4, 300).cumsum()
    graphs = [vx.graph(np.diff(each), directed="top_to_bottom") for each in (cents, cents / 100)]
    assert graphs[0].edges.tolist() == graphs[1].edges.tolist()
