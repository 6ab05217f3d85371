"""The layers of a multiplex, one above another."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from visiplex.reports import layers
from visiplex.reports.canvas import Canvas, Rows
from visiplex.reports.graph import Drawing, draw_graph
from visiplex.reports.labels import shortened
from visiplex.reports.page import Page, Section
from visiplex.reports.timeline import TimeAxis

MOST_LAYERS = 5
_MOST_ROWS = 60


def excerpt(present: Rows) -> range:
    """The rows to draw, from how many layers have each. They begin where most have begun."""
    start = max(min(int(present.argmax()), len(present) - _MOST_ROWS), 0)
    return range(start, min(start + _MOST_ROWS, len(present)))


def figure(
    drawn: dict[str, Drawing], times: pl.Series | None, shown: range, series: int, rows: int
) -> Canvas:
    """drawn: some layers by name, over the rows `shown`, of a multiplex of series × rows."""
    if times is None:
        title = f"rows after row {shown.start:,}" if shown.start else "row"
        axis = TimeAxis.of(pl.Series(np.arange(len(shown))), title)
    else:
        axis = TimeAxis.of(times, "time")
    canvas, left_out = Canvas(105 + 115 * len(drawn)), []
    for place, (name, layer) in enumerate(
        zip(shortened(list(drawn), 14), drawn.values(), strict=True)
    ):
        left_out += draw_graph(canvas, (80, 40 + 115 * place, 900, 100), layer, name, axis=axis)
    for above in list(canvas.axes)[:-2:2]:
        canvas.axes[above] |= {"matches": f"x{len(drawn)}", "showticklabels": False, "title": {}}
    if len(drawn) < series:
        left_out.insert(0, f"These are the first {len(drawn)} of {series:,} layers.")
    if len(shown) < rows:
        left_out.append(f"Rows {shown.start:,} to {shown.stop - 1:,} of {rows:,} are drawn.")
    canvas.footnote(list(dict.fromkeys(left_out)))
    return canvas


def page(
    graph: layers.LayerDrawing,
    picture: Canvas,
    kind: str,
    information: float,
    chance: float,
    origin: str,
    notes: Sequence[str],
) -> Page:
    opening = (
        f"On average, two of the {len(graph.names):,} series share {information:.3f} nats of "
        f"information, where chance alone would give {chance:.3f}."
    )
    caption = f"Each layer is the {kind} visibility graph of one series."
    sections = [*layers.sections(graph), Section("The layers", caption, picture)]
    findings = [opening, *layers.findings(graph)]
    return Page("Multiplex visibility graph", findings, origin, sections, notes)
