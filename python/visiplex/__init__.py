"""Visibility graphs of time series: when do many series move together, and which values are extreme?"""

from visiplex._core import __version__
from visiplex.errors import InputError
from visiplex.inputs.files import read
from visiplex.series.degrees import degrees
from visiplex.series.graph import Graph, graph

__all__ = ["Graph", "InputError", "__version__", "degrees", "graph", "read"]
