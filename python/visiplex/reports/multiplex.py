"""The layers of a multiplex, one above another."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from visiplex.inputs.values import count_missing
from visiplex.reports import layers, wording
from visiplex.reports.canvas import Canvas
from visiplex.reports.graph import draw_graph
from visiplex.reports.labels import shortened
from visiplex.reports.page import Page, Section
from visiplex.reports.timeline import TimeAxis
from visiplex.series.graph import drawing_of

if TYPE_CHECKING:
    from visiplex.layers.multiplex import Multiplex

MOST_LAYERS = 5
MOST_ROWS = 60


def figure(multiplex: "Multiplex") -> Canvas:
    names, (series, rows) = multiplex.names[:MOST_LAYERS], multiplex._degrees.shape
    # A series may start late, so the excerpt begins where most of them have a value.
    present = np.count_nonzero(multiplex._degrees[multiplex._places[:MOST_LAYERS]], axis=0)
    start = max(min(int(present.argmax()), rows - MOST_ROWS), 0) if rows else 0
    end = min(start + MOST_ROWS, rows)
    # Lines of sight depend only on what lies between, so an excerpt has the edges of the whole.
    excerpt = replace(multiplex, _table=multiplex._table.rows(start, end))
    if excerpt.times is None or excerpt.spacing == "rows":
        axis = TimeAxis.of(
            pl.Series(np.arange(end - start)), f"rows after row {start:,}" if start else "row"
        )
    else:
        axis = TimeAxis.of(excerpt.times, "time")
    canvas, left_out = Canvas(105 + 115 * len(names)), []
    for place, name in enumerate(shortened(names, 14)):
        box = (80, 40 + 115 * place, 900, 100)
        left_out += draw_graph(canvas, box, drawing_of(excerpt.layer(place)), name, axis=axis)
    for above in list(canvas.axes)[:-2:2]:
        canvas.axes[above] |= {"matches": f"x{len(names)}", "showticklabels": False, "title": {}}
    if len(names) < series:
        left_out.insert(0, f"These are the first {len(names)} of {series:,} layers.")
    if end - start < rows:
        left_out.append(f"Rows {start:,} to {end - 1:,} of {rows:,} are drawn.")
    canvas.footnote(list(dict.fromkeys(left_out)))
    return canvas


def page(multiplex: "Multiplex") -> Page:
    table, graph = multiplex._table, multiplex.layer_graph()
    opening = (
        f"On average, two of the {len(multiplex.names):,} series share "
        f"{multiplex.mean_information():.3f} nats of information, where chance alone would give "
        f"{multiplex.chance():.3f}."
    )
    origin = wording.provenance(
        wording.columns(multiplex.names, table.layout.values[0] if table.layout.by else None),
        table.source,
        table.values.height,
        table.times,
        sum(map(count_missing, table.values if table.raw is None else table.raw)),
        monthly=multiplex.spacing == "months",
        transform=table.transform,
    )
    caption = f"Each layer is the {multiplex.kind} visibility graph of one series."
    sections = [*layers.sections(graph), Section("The layers", caption, figure(multiplex))]
    findings = [opening, *layers.findings(graph)]
    return Page("Multiplex visibility graph", findings, origin, sections, table.notes)
