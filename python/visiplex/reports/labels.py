"""Text in charts: names that stay text, and labels that stay apart."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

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


def plain(text: str) -> str:
    """Text that plotly shows as it is."""
    return text.translate(_ENTITIES)


def shortened(names: Sequence[str], most: int = 16) -> list[str]:
    """Cut the middle out of long names. Any that then look alike are numbered."""
    half = (most - 1) // 2
    cut = [name if len(name) <= most else f"{name[:half]}…{name[-half:]}" for name in names]
    uses = Counter(cut)
    return [name if uses[name] == 1 else f"{name} {k}" for k, name in enumerate(cut, 1)]


def label_points(
    panel: Panel,
    x: Any,
    y: Any,
    texts: Sequence[str],
    places: Floats,
    towards: Floats,
    sizes: Floats,
    most: int = 60,
    turn: bool = True,
) -> None:
    """Label the first points on the free side nearest to `towards`, or not at all.

    places, sizes: where the markers are, in pixels from the panel's bottom left, and how wide.
    turn: whether a label may face away from `towards`.
    """
    centres, halves = places, np.column_stack([sizes, sizes]) / 2
    shown, sides = [], []
    for point, text in enumerate(texts[:most]):
        letters = sum(0.72 if letter.isupper() else 0.57 for letter in text)
        half = np.array([letters, 1.1]) * _FONT_SIZE / 2
        options = places[point] + _STEPS * (half + sizes[point] / 2 + 3)
        blocked = (np.abs(options[:, None] - centres) < half + halves + 1).all(axis=2).any(axis=1)
        blocked |= ((options < half) | (options > (panel.width, panel.height) - half)).any(axis=1)
        if not turn:
            blocked |= _STEPS @ towards[point] < 0
        if not blocked.all():
            side = int(np.where(blocked, -np.inf, _HEADINGS @ towards[point]).argmax())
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
        textfont={"size": _FONT_SIZE, "color": INK, "shadow": ",".join(["0 0 2px white"] * 3)},
    )
