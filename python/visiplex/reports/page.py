"""One HTML file that needs nothing else."""

import base64
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from visiplex.base.errors import InputError
from visiplex.base.outputs import write_whole
from visiplex.reports.canvas import Canvas

# What figures may add to plotly's own 5 MB.
FIGURE_BYTES = 2_400_000


@dataclass(frozen=True)
class PageTable:
    """Cells by the heading of their column.

    words: the columns that are not numbers. views: the view that each row leads to, if any.
    """

    columns: dict[str, list[str]]
    words: Sequence[str] = ()
    views: Sequence[int | None] = ()


@dataclass(frozen=True)
class View:
    """One of the figures that a reader chooses from. `mark` is its place on the first figure."""

    name: str
    figure: Canvas
    caption: str = ""
    mark: Any = None


@dataclass(frozen=True)
class Choice:
    label: str
    views: list[View]
    first: int = 0


@dataclass(frozen=True)
class Section:
    """A page has at most one section with a `choice`."""

    heading: str
    caption: str
    figure: Canvas | None = None
    choice: Choice | None = None
    table: PageTable | None = None


@dataclass(frozen=True)
class Page:
    title: str
    findings: list[str]
    provenance: str
    sections: list[Section]
    notes: Sequence[str] = ()

    def write(self, path: str | os.PathLike[str], title: str | None) -> None:
        import jinja2
        from plotly.offline import get_plotlyjs

        if not isinstance(title, str | None):
            raise InputError(f"title must be text, not {title!r}.")
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.policies["json.dumps_kwargs"] = {"default": _encoded, "separators": (",", ":")}
        text = templates.get_template("page.html").render(
            page=self, title=title or self.title, plotly=get_plotlyjs()
        )
        write_whole(path, lambda draft: draft.write_text(text, "utf-8", errors="replace"))


def _encoded(thing: Canvas | View | np.ndarray[Any, Any]) -> Any:
    """Arrays of floats go as plotly's typed arrays, which are short and can hold NaN."""
    if isinstance(thing, Canvas):
        return thing.to_dict()
    if isinstance(thing, View):
        return vars(thing)
    if thing.dtype.kind != "f" or not thing.size or not thing.ndim:
        return thing.tolist()
    dtype = f"f{thing.itemsize}"
    data = base64.b64encode(thing.astype(f"<{dtype}").tobytes()).decode()
    return {"dtype": dtype, "bdata": data, "shape": ",".join(map(str, thing.shape))}
