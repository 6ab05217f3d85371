"""Files as people save them, read into frames with a time column.

The stages run one way. `sources` opens a path. `text` or `binary` makes a `Draft` of named
columns. `timeline` gives them their types, finds the time and blanks the fill codes.
"""

from visiplex.reader.dates import in_zone, parse_times, with_parsed_times
from visiplex.reader.loading import load, read, scan
from visiplex.reader.names import find_column, find_time_column, literal, unused
from visiplex.reader.options import DataFile

__all__ = ["DataFile", "load", "read", "scan"]
__all__ += ["find_column", "find_time_column", "literal", "unused"]  # for frames too
__all__ += ["in_zone", "parse_times", "with_parsed_times"]
