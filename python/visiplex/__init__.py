"""Visibility graphs of time series.

When do many series move together? See `snapshots`. Which values are extreme? See `extremes`.
"""

from visiplex import expressions as expressions
from visiplex import models, theory
from visiplex._core import __version__
from visiplex.errors import InputError
from visiplex.events.report import Extremes
from visiplex.events.study import extremes
from visiplex.features import features
from visiplex.inputs.files import read
from visiplex.layers.layer_graph import LayerGraph
from visiplex.layers.multiplex import Multiplex, multiplex
from visiplex.layers.snapshots import Snapshots, snapshots
from visiplex.series.degrees import degrees
from visiplex.series.graph import Graph, graph
from visiplex.series.stream import Stream

__all__ = [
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
    "models",
    "multiplex",
    "read",
    "snapshots",
    "theory",
]
