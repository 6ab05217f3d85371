"""Files as people save them, read into frames with a time column.

The stages run one way. `sources` opens a path. `text`, `sheets` or `binary` makes a `Draft` of
named columns, the first two by way of `outline`. `timeline` gives the columns their types.
"""

from visiplex.reader.dates import parse_times, with_parsed_times
from visiplex.reader.loading import load, read, scan
from visiplex.reader.names import find_column, find_time_column, literal, unused
from visiplex.reader.options import DataFile
from visiplex.reader.zones import in_zone

__all__ = [
    "DataFile",
    "find_column",
    "find_time_column",
    "in_zone",
    "literal",
    "load",
    "parse_times",
    "read",
    "scan",
    "unused",
    "with_parsed_times",
]
