"""What the three figures share."""

import plotly.graph_objects as go

import visiplex as vx

BLUE, RED, GREY = "#0072B2", "#D55E00", "#757575"


def add_network(figure: go.Figure, layers: vx.LayerGraph, row: int, col: int, parts=(), **nodes):
    """Copy the edges, the nodes and any other `parts` of `layers.plot()` into one panel."""
    drawn = layers.plot().update_traces(marker=nodes, selector={"name": "layers"})
    wanted = [trace for trace in drawn.data if trace.name in ("edges", "layers", *parts)]
    figure.add_traces(wanted, rows=row, cols=col)
    figure.update_xaxes(visible=False, range=[-1.3, 1.3], row=row, col=col)
    figure.update_yaxes(visible=False, range=[-1.15, 1.15], row=row, col=col)


def save(figure: go.Figure, path: str, height: int):
    figure.update_annotations(font_size=13)
    figure.update_layout(
        template="simple_white",
        font={"family": "Helvetica, Arial, sans-serif", "size": 12},
        width=1000,
        height=height,
        margin={"l": 70, "r": 20, "t": 50, "b": 50},
    )
    figure.write_html(path)
    print(f"Wrote {path}")
