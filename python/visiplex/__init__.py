"""Visibility graphs of time series.

When do many series move together? See `snapshots`. Which values are extreme? See `extremes`.
"""

import importlib
from typing import TYPE_CHECKING

# First, since it must see whether Polars was imported before this package was.
from visiplex.base import forks as _forks  # noqa: F401

# isort: split
from visiplex import expressions as expressions
from visiplex._core import __version__
from visiplex.base.errors import InputError
from visiplex.reader import DataFile, read
from visiplex.series.degrees import degrees

if TYPE_CHECKING:
    from visiplex import models, theory
    from visiplex.describe.irreversibility import irreversibility
    from visiplex.describe.study import features
    from visiplex.events.report import Extremes
    from visiplex.events.study import extremes
    from visiplex.layers.layer_graph import LayerGraph
    from visiplex.layers.multiplex import Multiplex, multiplex
    from visiplex.layers.snapshots import Snapshots, snapshots
    from visiplex.reports.maps import plot_map
    from visiplex.series.graph import Graph, graph
    from visiplex.series.stream import Stream
else:
    # The rest loads on first use, which halves the time of `import visiplex`.
    _HOMES = {
        "Extremes": "events.report",
        "extremes": "events.study",
        "features": "describe.study",
        "irreversibility": "describe.irreversibility",
        "LayerGraph": "layers.layer_graph",
        "Stream": "series.stream",
        "models": "models",
        "plot_map": "reports.maps",
        "theory": "theory",
        **dict.fromkeys(("Graph", "graph"), "series.graph"),
        **dict.fromkeys(("Multiplex", "multiplex"), "layers.multiplex"),
        **dict.fromkeys(("Snapshots", "snapshots"), "layers.snapshots"),
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'visiplex' has no attribute {name!r}")
        home = importlib.import_module(f"visiplex.{_HOMES[name]}")
        return globals().setdefault(name, getattr(home, name, home))

    def __dir__():
        return __all__


__all__ = [
    "DataFile",
    "Extremes",
    "Graph",
    "InputError",
    "LayerGraph",
    "Multiplex",
    "Snapshots",
    "Stream",
    "__version__",
    "degrees",
    "extremes",
    "features",
    "graph",
    "irreversibility",
    "models",
    "multiplex",
    "plot_map",
    "read",
    "snapshots",
    "theory",
]
