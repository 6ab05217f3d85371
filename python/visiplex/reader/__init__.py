"""Files as people save them, read into frames that are sorted by time."""

from visiplex.reader.binary import scan_parquet
from visiplex.reader.dates import parse_times
from visiplex.reader.loading import Loaded, columns_as_stored, load, read, without_codes
from visiplex.reader.names import find_column, find_time_column
from visiplex.reader.options import ReadOptions

__all__ = [
    "Loaded",
    "ReadOptions",
    "columns_as_stored",
    "find_column",
    "find_time_column",
    "load",
    "parse_times",
    "read",
    "scan_parquet",
    "without_codes",
]
