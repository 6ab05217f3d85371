"""The return-level plot: the fitted level for each period, against the peaks that were observed."""

from typing import Any

import numpy as np
import polars as pl

from visiplex.inputs.times import is_dated
from visiplex.reports.canvas import BLUE, INK, Canvas, padded
from visiplex.reports.extremes import ROW_HEIGHT, SeriesPicture, StudyLabels

_MOST_PEAKS = 150


def figure(study: StudyLabels, picture: SeriesPicture) -> Canvas:
    canvas = Canvas(50 + ROW_HEIGHT)
    draw(canvas, 60, study, picture)
    return canvas


def draw(canvas: Canvas, top: int, study: StudyLabels, picture: SeriesPicture) -> None:
    """A panel for each tail that has levels."""
    unit = "years" if is_dated(picture.samples["time"]) else "samples"
    tails = picture.levels.partition_by("tail", maintain_order=True)
    for place, levels in enumerate(tails):
        tail = levels["tail"][0]
        peaks = picture.peaks.filter(tail=tail).sort("observed_period", descending=True)
        peaks = _thinned(peaks, min(_MOST_PEAKS, picture.points // 8))
        periods, level, low, high = (
            levels[name].to_numpy() for name in ("period", "level", "low", "high")
        )
        values = peaks["value"].cast(pl.Float64).to_numpy()
        across = {"title": {"text": f"return period in {unit}"}, "type": "log", "dtick": "D2"}
        # The far end of the band may be out of all proportion.
        up = {"title": {"text": study.quantity()}, "range": padded(np.r_[level, values], 0.2, 0.2)}
        box = (70 + 505 * place, top, 910 if len(tails) == 1 else 405, 270)
        panel = canvas.panel(
            box, across | {"tickformat": "~r"}, up, f"{tail} tail" * (len(study.tails) > 1)
        )
        band: dict[str, Any] = {
            "fill": "toself",
            "fillcolor": "rgba(0, 114, 178, 0.15)",
            "line": {"width": 0},
        }
        panel.draw(
            "95% interval",
            np.r_[periods, periods[::-1]],
            np.r_[low, high[::-1]],
            legend=True,
            **band,
        )
        hover = f"%{{y:.4g}} once in %{{x:.3~r}} {unit}"
        panel.draw(
            "return level", periods, level, line={"color": BLUE}, hovertemplate=hover, legend=True
        )
        panel.draw(
            "observed peaks",
            peaks["observed_period"].to_numpy(),
            values,
            mode="markers",
            marker={"color": INK, "size": 4},
            hovertext=study.stamps(peaks["time"]),
            hovertemplate="%{hovertext}<br>%{y}",
            legend=True,
        )


def _thinned(peaks: pl.DataFrame, most: int) -> pl.DataFrame:
    """On a logarithmic axis the common peaks crowd together, so a few of them are enough."""
    if peaks.height <= most:
        return peaks
    return peaks[np.unique(np.geomspace(1, peaks.height, most).astype(np.int64)) - 1]
