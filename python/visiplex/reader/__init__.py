"""Files as people save them, read into frames that are sorted by time."""

from visiplex.reader.binary import scan_parquet
from visiplex.reader.dates import parse_times
from visiplex.reader.loading import (
    Loaded,
    Scanned,
    columns_as_stored,
    load,
    read,
    scan,
    without_codes,
)
from visiplex.reader.names import find_column, find_time_column, literal, unused
from visiplex.reader.options import DataFile, ReadOptions
from visiplex.reader.zones import in_zone

__all__ = [
    "DataFile",
    "Loaded",
    "ReadOptions",
    "Scanned",
    "columns_as_stored",
    "find_column",
    "find_time_column",
    "in_zone",
    "literal",
    "load",
    "parse_times",
    "read",
    "scan",
    "scan_parquet",
    "unused",
    "without_codes",
]
