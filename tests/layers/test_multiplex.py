import pickle
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import polars as pl
import pytest

import oracles
import visiplex as vx

RANDOM = np.random.default_rng(0)
VALUES = (RANDOM.integers(-2, 3, (90, 4)) + RANDOM.integers(-2, 3, (90, 1))).cumsum(axis=0) * 1.0
VALUES[RANDOM.random(VALUES.shape) < 0.1] = np.nan
VALUES[:30, 1] = np.nan
NAMES = ["d", "a", "c", "b"]
FRAME = pl.DataFrame(VALUES, NAMES)
PAIRS = list(combinations(range(4), 2))


def symbols(kind="horizontal", direction="both"):
    return [
        [k or None for k in oracles.degrees(column, kind=kind, direction=direction)]
        for column in VALUES.T
    ]


@pytest.mark.parametrize("kind", ["horizontal", "natural"])
def test_information_and_chance_match_their_definitions(kind):
    layers, degrees = vx.multiplex(FRAME, kind=kind), symbols(kind)
    expected = np.array([[oracles.mutual_information(a, b) for a in degrees] for b in degrees])
    assert layers.names == tuple(NAMES)
    assert layers.degrees.T.tolist() == [[k or 0 for k in layer] for layer in degrees]
    assert layers.mutual_information() == pytest.approx(expected)
    assert layers.mean_information() == pytest.approx(np.mean([expected[pair] for pair in PAIRS]))
    rotated = [
        oracles.mutual_information(oracles.rotated(degrees[a], turn), degrees[b])
        for a, b in permutations(range(4), 2)
        for turn in np.linspace(0.15, 0.85, 8)
    ]
    # Within three times the scatter of one move for each of the six pairs.
    assert layers.chance() == pytest.approx(np.mean(rotated), abs=0.05)
    assert layers.layer_graph("excess").edges["weight"].mean() == pytest.approx(layers.excess())
    assert layers.edges("a").tolist() == [
        list(edge) for edge in oracles.edges(VALUES[:, 1], kind=kind)
    ]


def test_normalised_information_is_scikit_learns():
    from sklearn.metrics import normalized_mutual_info_score

    layers = vx.multiplex(FRAME)
    common = layers.degrees[(layers.degrees[:, :2] > 0).all(axis=1)]
    found = layers.mutual_information(normalised=True)
    assert found[0, 1] == pytest.approx(normalized_mutual_info_score(common[:, 0], common[:, 1]))
    assert found[1, 1] == 1


def test_other_weights_match_their_definitions():
    layers, degrees, past = vx.multiplex(FRAME), symbols(), symbols(direction="past")
    edges = [set(oracles.edges(column, kind="horizontal")) for column in VALUES.T]
    low, high = np.nanmin(VALUES, axis=0), np.nanmax(VALUES, axis=0)
    bins = np.minimum((VALUES - low) * 5 // (high - low), 4).T.tolist()
    bins = [[None if np.isnan(number) else number for number in layer] for layer in bins]
    for a, b in permutations(range(4), 2):
        both = ~np.isnan(VALUES[:, [a, b]]).any(axis=1)
        ours, theirs = ({edge for edge in edges[n] if both[list(edge)].all()} for n in (a, b))
        steps = [
            step for step in zip(past[a], past[b], past[b][1:], strict=False) if None not in step
        ]
        source, before, now = zip(*steps, strict=True)
        flow = oracles.mutual_information(source, list(zip(before, now, strict=True)))
        for weight, value in {
            "edge_overlap": (len(ours) + len(theirs)) / (2 * len(ours | theirs)),
            "degree_correlation": np.corrcoef(np.array(degrees)[[a, b]][:, both].astype(float))[
                0, 1
            ],
            "symbolic": oracles.mutual_information(bins[a], bins[b]),
            "transfer_entropy": flow - oracles.mutual_information(source, before),
        }.items():
            assert layers.layer_graph(weight, bins=5).matrix[a, b] == pytest.approx(value), weight


def test_transfer_entropy_points_from_cause_to_effect():
    cause, noise = RANDOM.normal(size=(2, 50_000))
    frame = pl.DataFrame({"x": cause, "y": 0.7 * np.roll(cause, 1) + 0.7 * noise})
    forth, back = vx.multiplex(frame).layer_graph("transfer_entropy").edges.rows()
    assert forth == ("x", "y", pytest.approx(0.157, abs=0.01))
    assert back == ("y", "x", pytest.approx(0.017, abs=0.005))


@pytest.mark.parametrize(("layers", "overlap"), [(2, 0.7041), (3, 0.5610), (5, 0.4189)])
def test_the_edge_overlap_of_noise(layers, overlap):
    assert vx.multiplex(RANDOM.random((100_000, layers))).edge_overlap() == pytest.approx(
        overlap, abs=0.002
    )


def test_identical_layers_overlap_and_take_part_fully():
    layers = vx.multiplex(np.column_stack([VALUES[:, 0]] * 3))
    assert layers.edge_overlap() == 1
    assert np.nanmin(layers.participation()) == pytest.approx(1)
    degrees = vx.multiplex(FRAME).degrees
    row = np.flatnonzero(degrees.all(axis=1))[3]
    shares = degrees[row] / degrees[row].sum()
    assert vx.multiplex(FRAME).participation()[row] == pytest.approx(4 / 3 * (1 - shares @ shares))


def test_p_values_are_uniform_for_strangers_and_least_for_twins():
    walks = RANDOM.normal(size=(600, 30)).cumsum(axis=0)
    walks[:, 1] = walks[:, 0] + 0.1 * RANDOM.normal(size=600)
    values = vx.multiplex(walks).p_values(99)
    assert values[0, 1] <= 0.02
    assert np.mean(values[np.triu_indices(30, 1)] <= 0.1) == pytest.approx(0.1, abs=0.05)


def test_p_values_stop_at_the_rotations_that_there_are():
    walk = RANDOM.normal(size=63).cumsum()
    twins = vx.multiplex({"a": walk, "b": walk + 1})
    assert twins.p_values(9999)[0, 1] == 1 / 61
    assert twins.p_values(19)[0, 1] == 1 / 20


def test_a_constant_column_is_no_layer():
    layers = vx.multiplex(FRAME.with_columns(station=4711))
    assert (layers.names, layers.excess()) == (tuple(NAMES), vx.multiplex(FRAME).excess())
    assert layers.notes == ("A constant series is no layer, which leaves out 'station'.",)
    with pytest.raises(vx.InputError, match=r"two series that vary.*'station'"):
        vx.multiplex(FRAME.select("a", station=4711))


def test_pairs_with_few_common_rows_are_left_out():
    values = RANDOM.random((100, 3))
    values[:50, 0] = values[60:, 1] = np.nan
    layers = vx.multiplex(values)
    matrix = layers.mutual_information()
    assert np.isnan(matrix[0, 1])
    assert layers.mean_information() == pytest.approx((matrix[0, 2] + matrix[1, 2]) / 2)
    assert layers.layer_graph().edges.height == 2


def test_backbone_tree_and_summary_agree_with_networkx():
    maps = vx.models.coupled_maps(2000, 12, coupling=0.14, seed=1)
    # NetworkX breaks ties in the order of the columns, so that must be the order of the names.
    layers = vx.multiplex(pl.DataFrame(maps, list("abcdefghijkl"))).layer_graph()
    full, backbone = layers.to_networkx(), nx.empty_graph(layers.names)
    for a, b, weight in sorted(full.edges(data="weight"), key=lambda edge: -edge[2]):
        if not nx.is_connected(backbone):
            backbone.add_edge(a, b, weight=weight)
    tree = nx.maximum_spanning_tree(full)
    assert nx.utils.graphs_equal(layers.backbone().to_networkx(), backbone)
    assert nx.utils.graphs_equal(layers.spanning_tree().to_networkx(), tree)
    assert layers.summary().row(0, named=True) == pytest.approx(
        {
            "K": backbone.size(),
            "L": nx.average_shortest_path_length(backbone),
            "C": nx.average_clustering(backbone),
            "total_weight": backbone.size("weight"),
            "hub": min(tree, key=lambda name: (-tree.degree[name], name)),
            "hub_degree": max(degree for _, degree in tree.degree),
        }
    )
    assert layers.to_rustworkx().num_edges() == 66


def test_communities_find_sectors():
    sectors = np.repeat(RANDOM.normal(size=(3000, 2)), 3, axis=1) + 0.3 * RANDOM.normal(
        size=(3000, 6)
    )
    assert vx.multiplex(sectors).layer_graph().communities() == [["0", "1", "2"], ["3", "4", "5"]]


def test_ties_break_by_name_whatever_the_order_of_columns():
    for names in permutations("abc"):
        twins = vx.multiplex(dict.fromkeys(names, VALUES[:, 0])).layer_graph()
        assert twins.spanning_tree().edges.select("a", "b").rows() == [("a", "b"), ("a", "c")]
        assert twins.hub() == "a"


def test_it_pickles_and_prints():
    layers = pickle.loads(pickle.dumps(vx.multiplex(FRAME)))
    assert "4 horizontal layers over 90 rows" in repr(layers)
    assert "6 edges weighted by information" in repr(
        pickle.loads(pickle.dumps(layers.layer_graph()))
    )


def test_an_array_on_its_side_points_to_axis():
    assert (
        vx.multiplex(VALUES.T, axis=1).mean_information() == vx.multiplex(VALUES).mean_information()
    )
    for call in (lambda: vx.multiplex(VALUES.T), lambda: vx.multiplex(np.zeros((3, 6000)))):
        with pytest.raises(vx.InputError, match="axis=1"):
            call()


def test_a_layer_by_its_place():
    layers = vx.multiplex(FRAME)
    assert np.array_equal(layers.edges(np.int64(1)), layers.edges("a"))
    with pytest.raises(vx.InputError, match="from -4 to 3, not 4"):
        layers.layer(4)


def test_a_graph_of_layers_can_be_made_from_a_matrix():
    matrix = np.array([[0, 3, np.nan], [1, 0, 2], [5, 4, 0]])
    layers = vx.LayerGraph.from_matrix(("a", "b", "c"), "flow", matrix, True)
    assert layers.edges.head(2).rows() == [("c", "a", 5), ("c", "b", 4)]
    assert layers.edges.height == 5
