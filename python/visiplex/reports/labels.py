"""Text in charts: names that stay text, and labels that stay apart."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from visiplex.reports.canvas import INK, Floats, Panel

# Plotly reads tags, entities, %{fields} and $formulas$.
_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "&<>%$"}
_SIDES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}
_STEPS = np.array(list(_SIDES.values()))
_HEADINGS = _STEPS / np.hypot(*_STEPS.T)[:, None]
_FONT_SIZE = 11
_HALO = ",".join(f"{x}px {y}px 1px white" for x in (-1, 1) for y in (-1, 1))


def plain(text: str) -> str:
    """Text that plotly shows as it is."""
    return text.translate(_ENTITIES)


def shortened(names: Sequence[str], most: int = 16) -> list[str]:
    """Cut the middle out of long names. Any that then look alike are numbered."""
    half = (most - 1) // 2
    cut = [name if len(name) <= most else f"{name[:half]}…{name[-half:]}" for name in names]
    uses = Counter(cut)
    return [name if uses[name] == 1 else f"{name} {k}" for k, name in enumerate(cut, 1)]


def chained(places: Floats) -> Floats:
    """The pieces of a line through some places, each with its two ends."""
    return np.stack([places[:-1], places[1:]], axis=1)


def label_points(
    panel: Panel,
    x: NDArray[Any],
    y: NDArray[Any],
    texts: Sequence[str],
    *,
    places: Floats,
    sizes: Floats,
    towards: Floats,
    lines: Floats,
) -> None:
    """Label each of the first points on its clearest side, or not at all if there is no room.

    places, sizes: where all the markers are, in pixels from the bottom left, and how wide.
    towards: the side that each prefers. If longer than 1, it never takes the opposite one.
    lines: the ends of the lines that are best not covered.
    """
    centres, halves = places, np.column_stack([sizes, sizes]) / 2
    dots = np.linspace(lines[:, 0], lines[:, 1], min(20_000 // (len(lines) + 1) + 1, 80)).reshape(
        -1, 2
    )
    shown, sides = [], []
    for point, text in enumerate(texts):
        letters = sum(0.72 if letter.isupper() else 0.57 for letter in text)
        half = np.array([letters, 1.1]) * _FONT_SIZE / 2
        options = places[point] + _STEPS * (half + sizes[point] / 2 + 3)
        # Another marker must be farther than its own, or the label could be taken for either.
        others = np.arange(len(centres)) != point
        blocked = _overlaps(options, centres[others], half + halves[others] + (5, 2)) > 0
        blocked |= _STEPS @ towards[point] < -1
        blocked |= ((options < half) | (options > (panel.width, panel.height) - half)).any(axis=1)
        if not blocked.all():
            near = dots[np.abs(dots[:, 0] - places[point, 0]) < 2 * half[0] + sizes[point]]
            cost = _overlaps(options, near, half + 1) - _HEADINGS @ towards[point]
            side = int(np.where(blocked, np.inf, cost).argmin())
            centres, halves = np.vstack([centres, options[side]]), np.vstack([halves, half])
            shown.append(point)
            sides.append(list(_SIDES)[side])
    panel.draw(
        "labels",
        x[shown],
        y[shown],
        mode="markers+text",
        marker={"size": sizes[shown].round(1).tolist(), "opacity": 0},
        text=[plain(texts[point]) for point in shown],
        textposition=sides,
        cliponaxis=False,  # In a narrower figure, a label may reach past its panel.
        textfont={"size": _FONT_SIZE, "color": INK, "shadow": _HALO},
    )


def _overlaps(boxes: Floats, points: Floats, reach: Floats) -> NDArray[np.intp]:
    """How many points lie within reach of the centre of each box."""
    return np.asarray((np.abs(boxes[:, None] - points) < reach).all(axis=2).sum(axis=1))
