"""Figures as plotly's plain dictionaries, since a page may hold hundreds and checking is slow."""

import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import plotly.graph_objects as go

Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]
Style: TypeAlias = dict[str, Any]

WIDTH = 1000
# These margins keep their size when a figure is exported narrower, so axis titles still fit.
LEFT, RIGHT = 70, 20
_FOOTNOTE_LETTERS, _FOOTNOTE_HEIGHT = 115, 14  # of one line, which fits 700 pixels
# The hues are Okabe and Ito's, which stay apart under colour blindness.
BLUE, RED, GREEN, PINK = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
INK, GREY, PALE = "#222222", "#757575", "#c4c9ce"

_AXIS = {
    "showgrid": False,
    "zeroline": False,
    "showline": True,
    "linecolor": INK,
    "ticks": "outside",
    "ticklen": 4,
    "automargin": "left",
    "exponentformat": "power",
    "minexponent": 6,
    "title": {"standoff": 8, "font": {"size": 13}},
}
_STYLE = {
    "font": {"family": "Helvetica, Arial, sans-serif", "size": 12, "color": INK},
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": "white", "align": "left"},
    "legend": {"orientation": "h", "x": 0, "y": 0.995, "yanchor": "top"},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


@dataclass
class Canvas:
    """Places are in pixels from the top left, so that labels can be kept apart."""

    height: int
    data: list[Style] = field(default_factory=list)
    axes: Style = field(default_factory=dict)
    annotations: list[Style] = field(default_factory=list)
    below: int = 0  # more room, for a footnote of several lines

    def panel(self, box: tuple[int, int, int, int], x: Style, y: Style, title: str = "") -> "Panel":
        """Add a pair of axes in a box of left, top, width and height."""
        left, top, width, height = box
        number = str(len(self.axes) // 2 + 1) if self.axes else ""
        across = [max(self.across(left), 0), min(self.across(left + width), 1)]
        up = [1 - (top + height) / self.height, 1 - top / self.height]
        self.axes[f"xaxis{number}"] = x | {"domain": across, "anchor": f"y{number}"}
        self.axes[f"yaxis{number}"] = y | {"domain": up, "anchor": f"x{number}"}
        if title:
            self.write(title, left, top - 24, size=13)
        return Panel(self, number, width, height)

    @staticmethod
    def across(left: float) -> float:
        """A place from the left, in plotly's paper coordinates."""
        return (left - LEFT) / (WIDTH - LEFT - RIGHT)

    def write(self, text: str, left: int, top: int, **font: Any) -> None:
        x, y = self.across(left), 1 - top / self.height
        place = {"x": x, "y": y, "xref": "paper", "yref": "paper"}
        anchors = {"xanchor": "left", "yanchor": "top", "align": "left", "showarrow": False}
        self.annotations.append({"text": text, "font": font, **place, **anchors})

    def footnote(self, sentences: list[str]) -> None:
        """Say what the picture leaves out."""
        if lines := textwrap.wrap(" ".join(sentences), _FOOTNOTE_LETTERS, break_long_words=False):
            self.write("<br>".join(lines), LEFT, self.height - 20, size=11, color=GREY)
            self.below = _FOOTNOTE_HEIGHT * (len(lines) - 1)

    def to_dict(self) -> Style:
        margin = {"l": LEFT, "r": RIGHT, "t": 0, "b": self.below}
        size = {"width": WIDTH, "height": self.height + self.below, "margin": margin}
        size["template"] = {"layout": _STYLE}
        return {"data": self.data, "layout": size | self.axes | {"annotations": self.annotations}}

    def to_plotly(self) -> "go.Figure":
        import plotly.graph_objects as go

        return go.Figure(self.to_dict())


@dataclass(frozen=True)
class Panel:
    canvas: Canvas
    number: str
    width: int
    height: int

    def draw(self, name: str, x: Any, y: Any, *, legend: bool = False, **trace: Any) -> None:
        """Traces of one name share an entry in the legend. Without a hovertemplate, none shows."""
        listed = any(t["name"] == name and t["showlegend"] for t in self.canvas.data)
        entry = {"name": name, "showlegend": legend and not listed, "legendgroup": name}
        axes = {"x": x, "y": y, "xaxis": f"x{self.number}", "yaxis": f"y{self.number}"}
        if "hovertemplate" in trace:
            trace["hovertemplate"] += "<extra></extra>"
        else:
            trace["hoverinfo"] = "skip"
        kind = {} if "type" in trace else {"type": "scatter", "mode": "lines"}
        self.canvas.data.append({**kind, **entry, **axes, **trace})

    def pixels(self, x: Floats, y: Floats, across: list[float], up: list[float]) -> Floats:
        """Where points fall, from the bottom left, on axes with these limits."""
        return np.column_stack(
            [np.interp(x, across, [0, self.width]), np.interp(y, up, [0, self.height])]
        )

    def segments(self, name: str, x: NDArray[Any], y: NDArray[Any], **trace: Any) -> None:
        """Draw a line for each row of two ends, all as one trace."""
        # A point with no height lifts the pen.
        heights = np.column_stack([y, np.full(len(y), np.nan, y.dtype)])
        self.draw(name, x[:, [0, 1, 1]].ravel(), heights.ravel(), **trace)


def padded(values: Floats, below: float, above: float) -> list[float]:
    """The range of some values, widened by these shares of it."""
    low, high = (float(np.nanmin(values)), float(np.nanmax(values))) if len(values) else (0, 0)
    if low == high:
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    return [low - below * (high - low), high + above * (high - low)]
