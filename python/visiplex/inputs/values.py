"""Any array or column of numbers, as one of the four types that the kernels read."""

import decimal
import numbers
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.base.limits import SAMPLES, check_samples
from visiplex.reader.zones import in_zone

Values: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None]
"""Numbers, and perhaps a mask that is true where one is missing."""

_KERNEL_TYPES = frozenset(map(np.dtype, ("f8", "f4", "i8", "i4")))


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
    # NumPy rounds a list of integers to floats if no integer type holds them all.
    listed = isinstance(values, list | tuple)
    rounded = listed and array.dtype.kind == "f" and (np.abs(array) >= 2.0**53).any()
    if array.dtype.kind not in "biuf" or rounded:
        return _from_objects(np.array(values, dtype=object) if listed else array, mask)
    return array, mask


def own_values(values: Any) -> Any:
    """A copy that is safe from later changes: a column, or an array that may be masked."""
    if (column := as_column(values)) is not None:
        return column.clone()
    array, mask = as_array(values)
    odd_float = array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8)
    dtype = "f8" if odd_float else "u1" if array.dtype == bool else array.dtype.newbyteorder("=")
    return (
        array.astype(dtype) if mask is None else np.ma.array(array.astype(dtype), mask=mask.copy())
    )


def to_column(name: str, own: Any) -> pl.Series:
    """One series from `own_values` as a column."""
    if not np.ma.is_masked(own):
        return pl.Series(name, own.data if np.ma.isMaskedArray(own) else own)
    return pl.Series(name, own.data.copy()).scatter(np.flatnonzero(own.mask), None)


def as_column(values: Any) -> pl.Series | None:
    """The Polars form of a Polars, pandas or Arrow column. None for anything else."""
    if isinstance(values, pl.Series):
        return values
    library = type(values).__module__.partition(".")[0]
    if library not in ("pandas", "pyarrow") or hasattr(values, "columns"):
        return None
    if library == "pandas" and isinstance(values.dtype, np.dtype):
        return None
    if library == "pandas" and hasattr(values.array, "to_timestamp"):
        return pl.Series(values.array.to_timestamp().to_numpy())
    if library == "pandas" and (zone := getattr(values.dtype, "tz", None)) is not None:
        instants = pl.Series(values.array.tz_convert(None).as_unit("ns").to_numpy())
        # zoneinfo calls the name its key, and pytz, which pandas 2 uses, its zone.
        name = getattr(zone, "key", None) or getattr(zone, "zone", None)
        if name or instants.null_count() == len(instants):
            return instants.dt.convert_time_zone(name or "UTC")
        local = pl.Series(values.array.tz_localize(None).as_unit("ns").to_numpy())
        return in_zone(local, (local - instants).dt.total_minutes())
    return pl.Series(values)


def column_values(column: pl.Series) -> Values:
    column = kernel_column(column)
    if not column.has_nulls():
        return column.to_numpy(), None
    # Polars would turn integers with nulls into floats, and takes longer than a horizontal graph.
    values = np.empty(len(column), column[:0].to_numpy().dtype)
    return values, _core.unpack(column, values)


def count_missing(column: pl.Series) -> int:
    return column.null_count() + (int(column.is_nan().sum()) if column.dtype.is_float() else 0)


def kernel_column(column: pl.Series) -> pl.Series:
    """Cast a column to a type that the kernels read, with the same graph."""
    dtype = column.dtype
    if dtype in (pl.Float64, pl.Float32, pl.Int64, pl.Int32):
        return column
    if dtype.is_float() or dtype == pl.Null:
        return column.cast(pl.Float64)
    if dtype in (pl.Boolean, pl.Int8, pl.Int16, pl.UInt8, pl.UInt16):
        return column.cast(pl.Int32)
    if not (dtype.is_integer() or dtype.is_decimal()):
        refuse_text(column)
    whole = column.to_physical()
    exact = whole.cast(pl.Int64, strict=False)
    if exact.null_count() == column.null_count():
        return exact
    lowest, highest = whole.min(), whole.max()
    assert isinstance(lowest, int)
    assert isinstance(highest, int)
    if highest - lowest >= 2**64:
        if dtype.is_decimal():
            return column.cast(pl.Float64)
        raise _too_wide(column.name)
    return (whole.cast(pl.Int128) - pl.Series([lowest + 2**63], dtype=pl.Int128)).cast(pl.Int64)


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
        if item is None or item is np.ma.masked or (number and item != item):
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
