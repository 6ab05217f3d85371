"""The excess over time, with its interval and regimes. A window is drawn at its end."""

import numpy as np
import polars as pl

from visiplex.reports.canvas import BLUE, GREEN, GREY, INK, PALE, RED, Canvas, Panel, Style, padded
from visiplex.reports.labels import chained, label_points
from visiplex.reports.thinning import draw_line
from visiplex.reports.timeline import TimeAxis
from visiplex.reports.verdict import WindowFrames

_MOST_MARKERS = 130
_POINTS = 3000
_BAND_POINTS = 1000
# Coverage is drawn if it differs by more than this between windows.
_STEADY_COVERAGE = 0.05


def axis_of(study: WindowFrames) -> TimeAxis:
    ends = study.summary["end"]
    first = study.summary["start" if study.period is None else "end"].head(1)
    return TimeAxis.of(pl.concat([first, ends.tail(1)]), "end of the window")


def coverage_varies(study: WindowFrames) -> bool:
    return bool(np.ptp(study.summary["coverage"].to_numpy()[study.ranked]) > _STEADY_COVERAGE)


def figure(study: WindowFrames) -> Canvas:
    summary, axis, gappy = study.summary, axis_of(study), coverage_varies(study)
    canvas, few = Canvas(500 + 85 * gappy), summary.height <= _MOST_MARKERS
    # Stubs at the ends have wide intervals, and may run off the panel.
    shown = summary[study.ranked].select("low", "high").to_numpy()
    limits = padded(np.append(shown, 0), 0.04, 0.12)
    excess_axis = {"title": {"text": "excess (nats)"}, "range": limits, "zeroline": True}
    hidden = axis.settings() | {"showticklabels": False, "title": {}}
    below = [hidden | {"matches": "x"}] * gappy + [axis.settings() | {"matches": "x"}]
    upper = canvas.panel((70, 60, 910, 245), hidden, excess_axis | {"zerolinecolor": PALE})
    lower = canvas.panel((70, 325, 910, 110), below[0], {"title": {"text": "information"}})
    _draw_regimes(upper, study, axis, limits)
    _draw_band(upper, summary, axis)
    curves: list[tuple[Panel, str, str, Style]] = [
        (upper, "excess", "excess over chance", {"color": BLUE}),
        (upper, "smoothed", "running mean", {"color": RED, "width": 1.6 if few else 0.6}),
        (lower, "information", "information", {"color": INK}),
        (lower, "chance", "chance", {"color": GREY, "dash": "dot"} if few else {"color": PALE}),
    ]
    if gappy:
        third = canvas.panel((70, 455, 910, 65), below[1], {"title": {"text": "coverage"}})
        curves.append((third, "coverage", "coverage", {"color": GREY}))
    for panel, column, name, line in curves:
        draw_line(
            panel,
            name,
            axis,
            summary["end"],
            summary[column].to_numpy(),
            points=_POINTS,
            through=study.ranked[:8],
            mode="lines+markers" if few and column != "smoothed" else "lines",
            marker={"size": 5 if column == "excess" else 3},
            line={"width": 1.3 if few else 0.8} | line,
            hovertemplate=f"to %{{x}}<br>{name} %{{y:.4f}}",
            legend=column != "coverage",
        )
    if study.related:
        _label_leaders(upper, study, axis, limits)
    if summary.height > _POINTS:
        canvas.footnote(
            [f"Of {summary.height:,} windows, the lowest and highest of each stretch are drawn."]
        )
    return canvas


def _draw_regimes(panel: Panel, study: WindowFrames, axis: TimeAxis, limits: list[float]) -> None:
    """Every other regime is shaded, and each has a line at its level."""
    regimes = study.regimes.head(_POINTS)
    ends = axis.places(pl.concat([regimes["start"], regimes["end"]])).reshape(2, -1).T
    if len(shaded := ends[1::2]):
        heights = np.tile([*limits, *limits[::-1]], len(shaded))
        style: Style = {"fill": "toself", "fillcolor": "#f0f0ec", "line": {"width": 0}}
        panel.draw("regimes", shaded[:, [0, 0, 1, 1]].ravel(), heights, **style)
    levels = np.repeat(regimes["excess"].to_numpy()[:, None], 2, axis=1)
    panel.segments("regime", ends, levels, line={"color": GREEN, "width": 2}, legend=True)


def _draw_band(panel: Panel, summary: pl.DataFrame, axis: TimeAxis) -> None:
    """Of many windows, the band holds the widest bounds of each stretch."""
    stretch = pl.int_range(pl.len()) // -(-summary.height // _BAND_POINTS)
    band = (
        summary.drop_nulls("excess")
        .group_by(stretch.alias("stretch"), maintain_order=True)
        .agg(pl.last("end"), pl.min("low"), pl.max("high"))
    )
    x, y = axis.places(band["end"]), np.r_[band["low"], band["high"].reverse()]
    colour = "rgba(0, 114, 178, 0.18)"
    # A lone window has no area, so its interval is a line.
    style = {
        "fill": "toself",
        "fillcolor": colour,
        "line": {"color": colour, "width": 6 * (len(x) == 1)},
    }
    panel.draw("95% interval", np.r_[x, x[::-1]], y, legend=True, **style)


def _label_leaders(panel: Panel, study: WindowFrames, axis: TimeAxis, limits: list[float]) -> None:
    ends, excess = study.summary["end"], study.summary["excess"].to_numpy()
    # The runners-up among trailing windows are the leader's neighbours.
    best = study.ranked[: 3 if study.period is None else 1]
    places = panel.pixels(axis.numbers(ends), excess, axis.limits, limits)
    label_points(
        panel,
        axis.places(ends.gather(best)),
        excess[best],
        study.names(best),
        places=places[best],
        sizes=np.full(len(best), 5.0),
        towards=np.tile([0.0, 1.0], (len(best), 1)),
        lines=chained(places),
    )
