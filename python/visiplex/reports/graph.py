"""One series as bars, with their lines of sight."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.results import counted
from visiplex.reports import wording
from visiplex.reports.canvas import BLUE, GREY, PALE, RED, Canvas, Panel, padded
from visiplex.reports.labels import plain
from visiplex.reports.page import Page, PageTable, Section
from visiplex.reports.thinning import draw_line
from visiplex.reports.timeline import TimeAxis, stamps

MOST_BARS = 600
MOST_EDGES = 2000


@dataclass(frozen=True)
class Drawing:
    """What is drawn of a graph.

    nodes: index, time, value and degree. edges: pairs of rows. rows: missing ones included.
    """

    nodes: pl.DataFrame
    edges: NDArray[np.int64]
    rows: int
    kind: str
    spacing: str
    timed: bool
    directed_or_weighted: bool = False


def figure(graph: Drawing, of_peaks: Drawing | None = None) -> Canvas:
    canvas = Canvas(440)
    canvas.footnote(draw_graph(canvas, (70, 40, 910, 325), graph, "value", of_peaks))
    return canvas


def draw_graph(
    canvas: Canvas,
    box: tuple[int, int, int, int],
    graph: Drawing,
    name: str,
    of_peaks: Drawing | None = None,
    axis: TimeAxis | None = None,
) -> list[str]:
    """Returns what was left out."""
    nodes, along = graph.nodes, along_of(graph)
    axis = axis or TimeAxis.of(nodes[along], "row" if along == "index" else "time")
    values = nodes["value"].cast(pl.Float64).to_numpy()
    floor, ceiling = padded(values, 0.12, 0.05)
    # Bars rise from zero if that is near, and else from below the lowest value.
    floor = 0 if len(values) and 0 < values.min() < np.ptp(values) / 4 else floor
    heights = {"title": {"text": plain(name)}, "range": [floor, ceiling]}
    panel = canvas.panel(box, axis.settings(), heights)
    few = len(values) <= MOST_BARS
    left_out = []
    if few:
        x, width = axis.places(nodes[along]), min(max(0.4 * panel.width / (len(values) + 1), 1), 14)
        bars = np.column_stack([np.full(len(values), floor), values])
        line = {"color": PALE, "width": width}
        panel.segments("samples", np.column_stack([x, x]), bars, line=line, legend=True)
    else:
        left_out.append(f"The {len(values):,} samples are drawn as a line, not as bars.")
    left_out += _draw_edges(panel, axis, graph, nodes, "lines of sight", BLUE, 1 if few else 0.5)
    if few:
        _draw_nodes(panel, axis, graph, "nodes", GREY, min(width + 1, 6))
    else:
        line, hover = {"color": GREY, "width": 1}, "%{x}<br>%{y}"
        draw_line(
            panel,
            "samples",
            axis,
            nodes[along],
            values,
            line=line,
            hovertemplate=hover,
            legend=True,
        )
    if of_peaks is not None:
        peaks = of_peaks.nodes
        left_out += _draw_edges(
            panel, axis, of_peaks, peaks, "edges between peaks", RED, 1.6 if few else 0.7
        )
        if few:
            _draw_nodes(panel, axis, of_peaks, "peaks", RED, min(width + 3, 8))
    return left_out


def along_of(graph: Drawing) -> str:
    """The column of `nodes` along which lines of sight are straight."""
    return "index" if graph.spacing == "rows" else "time"


def _draw_nodes(
    panel: Panel, axis: TimeAxis, graph: Drawing, name: str, colour: str, size: float
) -> None:
    nodes = graph.nodes
    about = zip(_times(graph, nodes), nodes["degree"], strict=True)
    panel.draw(
        name,
        axis.places(nodes[along_of(graph)]),
        nodes["value"].cast(pl.Float64).to_numpy(),
        mode="markers",
        marker={"color": colour, "size": size},
        hovertext=[f"{time}<br>degree {degree:,} among the {name}" for time, degree in about],
        hovertemplate="%{hovertext}<br>value %{y}",
    )


def _draw_edges(
    panel: Panel,
    axis: TimeAxis,
    graph: Drawing,
    nodes: pl.DataFrame,
    name: str,
    colour: str,
    width: float,
) -> list[str]:
    edges, left_out = graph.edges, []
    if len(edges) > MOST_EDGES:
        total, edges = len(edges), _longest_by_stretch(edges)
        left_out.append(f"Of {total:,} {name}, {len(edges):,} long ones are drawn.")
    ends = nodes[np.searchsorted(nodes["index"].to_numpy(), edges.ravel())]
    x = axis.places(ends[along_of(graph)]).reshape(-1, 2)
    y = ends["value"].cast(pl.Float64).to_numpy().reshape(-1, 2)
    if graph.kind == "horizontal":
        y = y.min(axis=1, keepdims=True).repeat(2, axis=1)
    opacity = 0.9 if len(edges) < 300 else 0.6
    panel.segments(name, x, y, line={"color": colour, "width": width}, opacity=opacity, legend=True)
    return left_out


def _longest_by_stretch(edges: NDArray[np.int64]) -> NDArray[np.int64]:
    """The longest of all would be a bundle between two hills, so each stretch gives its own."""
    stretches = np.array_split(edges, MOST_EDGES // 4)
    return np.array([some[np.abs(some[:, 1] - some[:, 0]).argmax()] for some in stretches])


def _times(graph: Drawing, nodes: pl.DataFrame) -> list[str]:
    times = stamps(nodes["time"], graph.spacing == "months")
    return [f"row {time}" for time in times] if not graph.timed else times


def page(graph: Drawing, of_peaks: Drawing | None = None) -> Page:
    nodes, rows = graph.nodes, graph.rows
    hubs = nodes.top_k(10, by=["degree", "value", "index"], reverse=[False, False, True])
    hubs = hubs.sort("degree", "value", "index", descending=[True, True, False])
    size = f"{counted(nodes.height, 'node')} and {counted(len(graph.edges), 'edge')}"
    findings = [f"The {graph.kind} visibility graph has {size}."]
    if len(graph.edges):
        findings.append(
            f"The mean degree is {2 * len(graph.edges) / nodes.height:.2f}, and the highest is "
            f"{hubs['degree'][0]:,}, at {_times(graph, hubs)[0]}."
        )
    if of_peaks is not None:
        size = (
            f"{counted(of_peaks.nodes.height, 'node')} and {counted(len(of_peaks.edges), 'edge')}"
        )
        findings.append(f"The graph of its peaks has {size}.")
    times = None if not graph.timed else nodes["time"]
    monthly = graph.spacing == "months"
    origin = wording.provenance(
        "one series", None, rows, times, rows - nodes.height, monthly=monthly
    )
    caption = (
        f"Each line joins two samples that see each other. Samples are spaced by {graph.spacing}."
    )
    if graph.directed_or_weighted:
        caption += " Directions and weights are not drawn."
    cells = {column: wording.numbers(hubs[column]) for column in ("value", "degree")}
    table = PageTable({"sample": _times(graph, hubs), **cells}, words=["sample"])
    sections = [
        Section("Lines of sight", caption, figure(graph, of_peaks)),
        Section("Best-connected samples", "A sample's degree counts its edges.", table=table),
    ]
    return Page("Visibility graph", findings, origin, sections)
