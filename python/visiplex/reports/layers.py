"""The graph of layers, as a network beside its matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from visiplex.base.results import counted
from visiplex.reports import placing, wording
from visiplex.reports.canvas import BLUE, GREY, RED, Canvas, Floats, Panel
from visiplex.reports.labels import label_points, plain, shortened
from visiplex.reports.page import Page, PageTable, Section

MOST_IN_MATRIX = 120
MOST_EDGES = 3000
# A complete graph of more layers than this shows nothing but ink.
_MOST_COMPLETE = 8
_MOST_ARROWS = 100
_MOST_LABELLED = 60
_HIDDEN = {
    "visible": False,
}
_ACROSS, _UP = [-1.25, 1.25], [-1.12, 1.12]
_SHADES = [[0, "#e8f1f8"], [0.5, "#5ba3cf"], [1, "#08306b"]]
_SIGNED_SHADES = [
    [0, "#8c3d00"],
    [0.25, "#f0a868"],
    [0.5, "#f7f7f7"],
    [0.75, "#5ba3cf"],
    [1, "#08306b"],
]


@dataclass(frozen=True)
class LayerDrawing:
    """What is drawn of a graph of layers.

    ends, weights: its edges, heaviest first. tree: the places of those in the spanning tree.
    """

    names: tuple[str, ...]
    weight: str
    directed: bool
    ends: NDArray[np.uint32]
    weights: Floats
    matrix: Floats
    tree: list[int]
    hub: str | None
    hub_degree: int


def figure(layers: LayerDrawing, *, only_tree: bool = False) -> Canvas:
    canvas, size = Canvas(500), len(layers.names)
    # Layers that share too few rows leave holes in what is meant to be complete.
    dense = len(layers.ends) > 0.9 * size * (size - 1) / (1 if layers.directed else 2)
    only_tree = only_tree or (dense and size > _MOST_COMPLETE)
    title = "Maximum spanning tree" if only_tree else "Graph of layers"
    panel = canvas.panel(
        (70, 30, 410, 440), _HIDDEN | {"range": _ACROSS}, _HIDDEN | {"range": _UP}, title
    )
    left_out = _draw_network(panel, layers, only_tree, circle=dense and not only_tree)
    canvas.footnote(left_out + _draw_matrix(canvas, layers))
    return canvas


def _draw_network(panel: Panel, layers: LayerDrawing, only_tree: bool, circle: bool) -> list[str]:
    """Returns what was left out."""
    chosen, tree = layers.tree if only_tree else slice(None), layers.ends[layers.tree]
    size, ends, weights = len(layers.names), layers.ends[chosen], layers.weights[chosen]
    places = 0.7 * placing.on_circle(size) if circle else placing.by_distance(size, ends)
    places = places.astype(np.float32)
    degrees = np.bincount(ends.ravel(), minlength=size)
    hub, left_out = layers.hub, []
    if len(ends) > MOST_EDGES:
        left_out.append(
            f"Of {len(ends):,} edges, the {MOST_EDGES:,} heaviest and the spanning tree are drawn."
        )
        ends = np.vstack([ends[:MOST_EDGES], tree])
        weights = np.concatenate([weights[:MOST_EDGES], layers.weights[layers.tree]])
    _draw_edges(panel, places[ends], weights, layers.directed)
    scale = min(1, (40 / size) ** 0.5)
    sizes = scale * (6 + 4 * np.sqrt(np.bincount(tree.ravel(), minlength=size)))
    panel.draw(
        "layers",
        *places.T,
        mode="markers",
        marker={
            "size": sizes.astype(np.float32),
            "color": [RED if name == hub else BLUE for name in layers.names],
            "opacity": 1,
            "line": {"color": "white", "width": scale},
        },
        hovertext=[f"{plain(n)}<br>degree {k}" for n, k in zip(layers.names, degrees, strict=True)],
        hovertemplate="%{hovertext}",
    )
    order, names = np.argsort(-sizes, kind="stable"), shortened(layers.names)
    on_paper = panel.pixels(places[:, 0], places[:, 1], _ACROSS, _UP)
    label_points(
        panel,
        places[order, 0],
        places[order, 1],
        [names[k] for k in order[: size if size <= _MOST_LABELLED else 12]],
        places=on_paper[order],
        sizes=sizes[order],
        towards=places[order] / 2,
        lines=on_paper[ends],
    )
    return left_out


def _draw_edges(panel: Panel, ends: NDArray[Any], weights: Floats, directed: bool) -> None:
    """`ends` is edges × 2 × (x, y). A trace has one width, so widths come in a few steps."""
    steps = np.ceil(6 * weights.clip(0) / (weights.max(initial=0) or 1)).clip(1, 6)
    thickest = 3.5 if len(ends) <= 60 else 2 if len(ends) <= 600 else 0.6
    for step in np.unique(steps).tolist():
        some, width = ends[steps == step], thickest * step / 6
        line = {"color": GREY, "width": width}
        panel.segments("edges", some[..., 0], some[..., 1], line=line, opacity=0.3 + step / 12)
        if directed and len(ends) <= _MOST_ARROWS:
            # The heads stop short, so that both of a pair can be seen.
            some[:, 1] -= 0.25 * (some[:, 1] - some[:, 0])
            sizes = [0, 6 + 2.5 * width, 0] * len(some)
            head = {
                "symbol": "arrow",
                "angleref": "previous",
                "size": sizes,
                "color": GREY,
                "opacity": 1,
                "line": {"width": 0},
            }
            panel.segments("arrows", some[..., 0], some[..., 1], mode="markers", marker=head)


def _draw_matrix(canvas: Canvas, layers: LayerDrawing) -> list[str]:
    matrix, weight = layers.matrix, layers.weight.replace("_", " ")
    kept = np.sort(np.argsort(-np.nansum(matrix, axis=1), kind="stable")[:MOST_IN_MATRIX])
    matrix = matrix[np.ix_(kept, kept)].astype(np.float32)
    names = [plain(name) for name in shortened([layers.names[k] for k in kept], 14)]
    axis = {
        "type": "category",
        "showline": False,
        "ticks": "",
        "ticklabelstandoff": 3,
        "tickfont": {"size": 10},
    }
    axis["dtick"] = -(-len(names) // 33)
    upright = len(names) <= 8 and max(map(len, names)) <= 5
    title = weight.capitalize() + (", from row to column" if layers.directed else " of each pair")
    panel = canvas.panel(
        (580, 30, 340, 350),
        axis | {"tickangle": 0 if upright else -90},
        axis | {"autorange": "reversed"},
        title,
    )
    signed = (matrix < 0).any()
    panel.draw(
        "matrix",
        names,
        names,
        type="heatmap",
        z=matrix,
        **{"colorscale": _SIGNED_SHADES, "zmid": 0} if signed else {"colorscale": _SHADES},
        colorbar={
            "x": canvas.across(925),
            "y": 0.59,
            "len": 0.7,
            "thickness": 10,
            "outlinewidth": 0,
            "xpad": 4,
            "ypad": 0,
            "tickfont": {"size": 10},
        },
        hoverongaps=False,
        hovertemplate=f"%{{y}} {'→' if layers.directed else 'and'} %{{x}}<br>{weight} %{{z:.4g}}",
    )
    if len(kept) == len(layers.names):
        return []
    return [
        f"The matrix shows the {len(kept)} of {len(layers.names):,} layers with the most weight."
    ]


def hub_sentence(layers: LayerDrawing) -> str:
    hub, degree = layers.hub, layers.hub_degree
    if hub is None:
        return "No two layers are joined."
    if len(layers.names) == 2:
        return "With two series, the spanning tree is one edge."
    links = f"linked to {degree:,} of the other {len(layers.names) - 1:,} series"
    return f"The hub of the spanning tree is “{hub}”, {links}."


def _heaviest(layers: LayerDrawing, count: int) -> list[tuple[str, str, float]]:
    edges = zip(layers.ends[:count], layers.weights[:count], strict=True)
    return [(layers.names[a], layers.names[b], weight) for (a, b), weight in edges]


def findings(layers: LayerDrawing) -> list[str]:
    link = "from “{}” to “{}”" if layers.directed else "between “{}” and “{}”"
    heaviest = [
        f"The heaviest edge is {link.format(a, b)}, at {wording.number(weight, 3)}."
        for a, b, weight in _heaviest(layers, 1)
    ]
    return [*heaviest, hub_sentence(layers)]


def sections(layers: LayerDrawing) -> list[Section]:
    edges, (a, b) = _heaviest(layers, 10), ("from", "to") if layers.directed else ("series", "and")
    cells = {
        a: [edge[0] for edge in edges],
        b: [edge[1] for edge in edges],
        layers.weight.replace("_", " "): [f"{edge[2]:.4f}" for edge in edges],
    }
    return [
        Section("Which series go together", LEGEND, figure(layers)),
        Section("Heaviest edges", "", table=PageTable(cells, words=[a, b])),
    ]


LEGEND = (
    "Each node is a series, and grows with its degree in the maximum spanning tree. The hub is "
    "orange. Heavier edges are thicker. A name that has no room shows on hover."
)


def page(layers: LayerDrawing) -> Page:
    size = f"The graph joins {len(layers.names):,} series by {counted(len(layers.ends), 'edge')}"
    opening = f"{size}, weighted by {layers.weight.replace('_', ' ')}."
    origin = f"The series are {wording.named(layers.names)}."
    return Page("Graph of layers", [opening, *findings(layers)], origin, sections(layers))
