"""The figure that the four cases share: the series, and its two rankings against each other."""

import plotly.graph_objects as go
import polars as pl
from plotly.subplots import make_subplots

import visiplex as vx

GREY, BLUE, ORANGE = "#9aa5b1", "#1f6fb2", "#d95f02"
LEADERS = 200


def save(figure: go.Figure, title: str, path: str, height: int) -> None:
    legend = {"orientation": "h", "y": -60 / (height - 190), "yanchor": "top"}
    figure.update_layout(title=title, template="plotly_white", height=height, legend=legend)
    figure.write_html(path)
    print(f"Wrote {path}")


def draw_case(report: vx.Extremes, title: str, axes: tuple[str, str], path: str) -> None:
    """`axes` names the time and the value."""
    samples, events = report.samples(), report.events
    leaders = report.ranks.filter(pl.min_horizontal("degree_rank", "height_rank") <= LEADERS)
    shown = report.ranks.sort("index") if report.peaks else samples
    figure = make_subplots(cols=2, column_widths=[0.68, 0.32], horizontal_spacing=0.07)
    figure.add_scatter(
        x=shown["time"],
        y=shown["value"],
        mode="markers" if report.peaks else "lines",
        name="peaks" if report.peaks else "samples",
        line={"color": GREY, "width": 1},
        marker={"color": GREY, "size": 3},
    )
    sigma = report.thresholds.row(by_predicate=pl.col("rule") == "sigma", named=True)
    figure.add_hline(
        sigma["threshold"],
        line_dash="dash",
        line_width=1,
        annotation_text=sigma["setting"],
        annotation_position="top left",
        col=1,
    )

    def add_ranks(rows: pl.DataFrame, marker: dict[str, object]) -> None:
        ranks = {"x": rows["height_rank"], "y": rows["degree_rank"], "text": rows["time"].cast(str)}
        figure.add_scatter(
            **ranks, mode="markers", marker=marker, name="", showlegend=False, row=1, col=2
        )

    add_ranks(leaders, {"color": GREY, "size": 4})
    for scope, colour, shape in (("global", ORANGE, "diamond"), ("local", BLUE, "circle")):
        rows, marker = events.filter(scope=scope), {"color": colour, "size": 9, "symbol": shape}
        figure.add_scatter(
            x=rows["time"], y=rows["value"], mode="markers", marker=marker, name=f"{scope} events"
        )
        add_ranks(rows, marker)

    figure.update_xaxes(title=axes[0], col=1)
    figure.update_yaxes(title=axes[1], col=1)
    figure.update_xaxes(title="rank by height", type="log", dtick=1, col=2)
    figure.update_yaxes(title="rank by degree", type="log", dtick=1, col=2)
    print(report)
    save(figure, title, path, height=520)
