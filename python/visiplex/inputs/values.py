"""Any array or column of numbers, as one of the four types that the kernels read."""

import decimal
import numbers
import sys
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.base.limits import SAMPLES, check_samples
from visiplex.inputs import convert

Values: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None]
"""Numbers, and perhaps a mask that is true where one is missing."""

_KERNEL_TYPES = frozenset(map(np.dtype, ("f8", "f4", "i8", "i4")))
KERNEL_DTYPES = frozenset((pl.Float64, pl.Float32, pl.Int64, pl.Int32))


def as_values(values: Any) -> Values:
    """Convert one series, or one in each column. Integers that are too large are shifted."""
    if (
        type(values) is np.ndarray
        and values.dtype in _KERNEL_TYPES
        and 0 < values.ndim < 3
        and values.flags.aligned
        and len(values) <= SAMPLES
    ):
        return values, None
    # Nullable numbers of pandas need no Polars, so they work in a forked process.
    pandas = convert.library_of(values) == "pandas" and hasattr(values, "array")
    if pandas and (nullable := convert.nullable_numbers(values)) is not None:
        return _for_kernels(nullable[0]), nullable[1] if nullable[1].any() else None
    if (column := as_column(values)) is not None:
        return column_values(column)
    array, mask = as_array(values)
    return _for_kernels(array), mask


def as_array(values: Any) -> Values:
    """Convert to an array of numbers of any type, in one or two dimensions."""
    if isinstance(values, pl.DataFrame):
        for column in values:
            if column.dtype.is_temporal():  # NumPy would take its ticks for one more series
                refuse_text(column)
    mask = np.ma.getmaskarray(values) if np.ma.is_masked(values) else None
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("values must be rectangular, but their rows differ in length.") from error
    if not 0 < array.ndim < 3:
        found = f"{array.ndim} dimensions" if array.ndim else f"a single {type(values).__name__}"
        raise InputError(f"values must be one series, or one in each column, not {found}.")
    check_samples(len(array))
    listed = isinstance(values, list | tuple)
    if listed and array.ndim == 2 and any(map(np.ma.is_masked, values)):
        mask = np.array(list(map(np.ma.getmaskarray, values)))
    # NumPy rounds a list of integers to floats if no integer type holds them all.
    rounded = listed and array.dtype.kind == "f" and (np.abs(array) >= 2.0**53).any()
    if array.dtype.kind not in "biuf" or rounded:
        return _from_objects(np.array(values, dtype=object) if listed else array, mask)
    return array, mask


def own_values(values: Any) -> Any:
    """A copy that is safe from later changes: a column, or an array that may be masked."""
    if (column := as_column(values)) is not None:
        return column.clone()
    array, mask = as_array(values)
    own = array.astype(value_type(array))
    return own if mask is None else np.ma.array(own, mask=mask.copy())


def value_type(array: NDArray[Any]) -> np.dtype[Any]:
    """The type in which an array of values is held. Among values, True counts as 1."""
    return np.dtype("u1") if array.dtype == bool else convert.own_type(array)


def to_column(name: str, own: Any) -> pl.Series:
    """One series from `own_values` as a column."""
    if np.ma.isMaskedArray(own):
        return convert.with_nulls(name, own.data, np.ma.getmaskarray(own))
    return pl.Series(name, own)


def as_column(values: Any) -> pl.Series | None:
    """The Polars form of a Polars, pandas or Arrow column. None for anything else."""
    if isinstance(values, pl.Series):
        return values
    library = convert.library_of(values)
    if library == "pyarrow" and hasattr(values, "type") and hasattr(values, "null_count"):
        return convert.from_arrow(values)
    if library != "pandas" or hasattr(values, "columns") or isinstance(values.dtype, np.dtype):
        return None
    if not hasattr(values, "array"):  # a bare extension array
        values = sys.modules["pandas"].Series(values)
    return convert.from_pandas(values).alias("" if values.name is None else str(values.name))


def column_values(column: pl.Series) -> Values:
    column = kernel_column(column)
    if not column.has_nulls():
        return column.to_numpy(), None
    # Polars would turn integers with nulls into floats, and takes longer than a horizontal graph.
    values = np.empty(len(column), column[:0].to_numpy().dtype)
    return values, _core.unpack(column, values)


def is_missing(column: pl.Series) -> NDArray[np.bool_]:
    """Where a column of numbers holds null or NaN."""
    if column.dtype.is_float():
        return np.isnan(column_values(column)[0])
    return column.alias("").is_null().to_numpy()


def count_missing(column: pl.Series) -> int:
    return (
        int(np.count_nonzero(is_missing(column)))
        if column.dtype.is_float()
        else column.null_count()
    )


def kernel_column(column: pl.Series) -> pl.Series:
    """Cast a column to a type that the kernels read, with the same graph."""
    dtype = column.dtype
    if type(dtype) in KERNEL_DTYPES:
        return column
    if dtype.is_float() or dtype == pl.Null:
        return column.cast(pl.Float64)
    if dtype in (pl.Boolean, pl.Int8, pl.Int16, pl.UInt8, pl.UInt16):
        return column.cast(pl.Int32)
    check_numbers(column)
    whole = column.alias("").to_physical()
    exact = whole.cast(pl.Int64, strict=False)
    if exact.null_count() == column.null_count():
        return exact.alias(column.name)
    lowest, highest = whole.min(), whole.max()
    assert isinstance(lowest, int)
    assert isinstance(highest, int)
    if highest - lowest >= 2**64:
        if dtype.is_decimal():
            return column.cast(pl.Float64)
        raise _too_wide(column.name)
    return (whole.cast(pl.Int128) - pl.Series([lowest + 2**63], dtype=pl.Int128)).cast(pl.Int64)


def check_finite(values: pl.DataFrame, times: pl.Series | None) -> None:
    typed = zip(values.get_columns(), values.dtypes, strict=True)
    floats = [c if type(t) in KERNEL_DTYPES else kernel_column(c) for c, t in typed if t.is_float()]
    if (found := _core.first_infinite(floats)) is not None:
        column, row = floats[found[0]], found[1]
        when = "" if times is None else f" ({times[row]})"
        raise InputError(
            f"values must be finite, but {column.name!r} is {column[row]} at row {row}{when}. "
            "Use null or NaN for a missing value."
        )


def check_numbers(column: pl.Series) -> None:
    if not (column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)):
        refuse_text(column)


def refuse_text(column: pl.Series) -> None:
    """Raise the error for a column that holds no numbers, naming a value that is none."""
    present = column.is_not_null()
    if column.dtype == pl.String:
        words = present & column.cast(pl.Float64, strict=False).is_null()
        present = words if words.any() else present
    row = present.arg_max() or 0
    subject = f"column {column.name!r}" if column.name else "values"
    found = f", and row {row} is {column[row]!r}" if len(column) else ""
    raise InputError(f"{subject} must hold numbers, but the type is {column.dtype}{found}.")


def _for_kernels(array: NDArray[Any]) -> NDArray[Any]:
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "f":
        target = "f4" if size == 4 else "f8"
    elif kind == "u" and size == 8 and array.size and array.max() >= 2**63:
        return signed(array)
    else:
        target = "i4" if np.can_cast(array.dtype, "i4") else "i8"
    return np.require(array, target, "A")


def signed(unsigned: NDArray[Any]) -> NDArray[np.int64]:
    """64-bit integers minus 2^63, which keeps their differences."""
    return np.asarray(unsigned.astype("u8") ^ np.uint64(2**63)).view(np.int64)


def _from_objects(array: NDArray[Any], mask: NDArray[np.bool_] | None) -> Values:
    items = array.ravel().tolist() if array.dtype == object else list(array.flat[:1])
    missing = np.zeros(len(items), dtype=bool) if mask is None else mask.flatten()
    for index, item in enumerate(items):
        number = isinstance(item, numbers.Real | decimal.Decimal | np.bool_)
        blank = item is None or item is np.ma.masked or type(item).__name__ == "NAType"
        if blank or (number and item != item):
            missing[index] = True
        elif isinstance(item, np.timedelta64) or not (number or missing[index]):
            row, column = divmod(index, array.size // len(array))
            place = f"row {row}" + (f", column {column}" if array.ndim == 2 else "")
            shown = item.item() if isinstance(item, np.str_ | np.complexfloating) else item
            raise InputError(f"values must be real numbers, but {place} is {shown!r}.")
    present = [item for item, absent in zip(items, missing, strict=False) if not absent]
    converted = np.zeros(array.size)
    if all(isinstance(item, numbers.Integral) for item in present):
        present = [int(item) for item in present]
        lowest, highest = min(present, default=0), max(present, default=0)
        if highest - lowest >= 2**64:
            raise _too_wide("values")
        if lowest < -(2**63) or highest >= 2**63:
            present = [item - lowest - 2**63 for item in present]
        converted = converted.astype(np.int64)
    converted[np.flatnonzero(~missing)] = present
    return converted.reshape(array.shape), missing.reshape(array.shape) if missing.any() else None


def _too_wide(name: str) -> InputError:
    return InputError(f"the integers in {name!r} must lie within 2^64 of each other. Use floats.")
