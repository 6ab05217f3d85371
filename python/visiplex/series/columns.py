"""Several series side by side, each in its own type."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import polars as pl

from visiplex.base.errors import InputError
from visiplex.inputs.convert import library_of
from visiplex.inputs.values import Values, as_values


def columns_of(frame: Any) -> list[tuple[str, Any]] | None:
    """The names and columns of a Polars, pandas or Arrow frame, or of a dict. Else None."""
    if isinstance(frame, pl.DataFrame):
        return [(column.name, column) for column in frame.get_columns()]
    library, is_frame = library_of(frame), hasattr(type(frame), "columns")
    if is_frame and library == "pyarrow":
        return list(zip(frame.column_names, frame.columns, strict=True))
    if isinstance(frame, Mapping) or (is_frame and library == "pandas"):
        return [(str(name), column) for name, column in frame.items()]
    return None


def is_one_array(frame: Any) -> bool:
    """Whether a pandas frame loses nothing as one array, which is quicker than its columns."""
    if isinstance(frame, pl.DataFrame) or not hasattr(type(frame), "columns"):
        return False
    return set(map(str, getattr(frame, "dtypes", ()))) in ({"float64"}, {"float32"}, {"int64"})


@contextmanager
def in_column(name: str) -> Iterator[None]:
    """Have an error name its column."""
    try:
        yield
    except InputError as error:
        raise (
            error if repr(name) in str(error) else InputError(f"column {name!r}: {error}")
        ) from None


def converted(
    columns: list[tuple[str, Any]], convert: Callable[[Any], Values] = as_values
) -> list[Values]:
    """Each column as the kernels read it."""
    blocks: list[Values] = []
    for name, column in columns:
        with in_column(name):
            array, mask = convert(column)
        if array.ndim > 1 or (blocks and len(array) != len(blocks[0][0])):
            raise InputError(f"columns must be flat and equally long, but {name!r} is not.")
        blocks.append((array, mask))
    return blocks
