"""Gridded data, from xarray or a NetCDF file: each cell is a series."""

import itertools
import math
import os
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, first_line, import_extra, listing
from visiplex.inputs.calendars import dates_of
from visiplex.inputs.columns import named_columns
from visiplex.inputs.frames import from_lines
from visiplex.reader import find_column

_CLASSIC_MAGIC, _HDF5_MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05"), b"\x89HDF"
_HDF5 = (".h5", ".hdf5", ".hdf", ".he5")
_TIME_NAMES = ("time", "t", "date", "datetime", "year", "month", "day", "step")


@dataclass(frozen=True)
class Cells:
    """The values of a field: a column of times, then a column for each cell that has data.

    coordinates: a row for each such cell, its name in `series` first. None if there is no grid.
    even: the samples are evenly spaced in a model's calendar, though their real dates are not.
    name: that of the file.
    """

    frame: pl.DataFrame
    time: str | None
    coordinates: pl.DataFrame | None
    even: bool
    name: str | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Field:
    """Variables that share a time dimension. Their values stay unread until `read`.

    variables: DataArrays by name. A grid has just one.
    labels: for each dimension of the grid, what each place along it adds to the name of a cell.
    """

    variables: dict[str, Any]
    labels: dict[str, list[str]]
    time: str
    times: pl.Series | None
    even: bool
    name: str | None

    @property
    def shape(self) -> dict[str, int]:
        return {dim: len(labels) for dim, labels in self.labels.items()}

    @property
    def cells(self) -> int:
        return math.prod(self.shape.values())

    @property
    def rows(self) -> int:
        return int(self._array.sizes[self.time])

    @property
    def _array(self) -> Any:
        return next(iter(self.variables.values()))

    def names(self) -> list[str]:
        return list(map(" ".join, itertools.product(*self.labels.values())))

    def split(self, cells: int) -> Iterator["Field"]:
        """Cut the grid into boxes of at most so many cells, in their order."""
        if self.cells <= cells:
            yield self
            return
        dim, size = next((dim, size) for dim, size in self.shape.items() if size > 1)
        step = max(cells // (self.cells // size), 1)
        for box in (slice(start, start + step) for start in range(0, size, step)):
            variables = {name: array.isel({dim: box}) for name, array in self.variables.items()}
            labels = self.labels | {dim: self.labels[dim][box]}
            yield from replace(self, variables=variables, labels=labels).split(cells)

    def read(self) -> Cells:
        times = [] if self.times is None else [self.times]
        time = None if self.times is None else self.times.name
        if not self.labels:
            columns = [pl.Series(name, self._values(v)[0]) for name, v in self.variables.items()]
            return Cells(pl.DataFrame([*times, *columns]), time, None, self.even, self.name)
        values, coordinates = self._values(self._array), self._coordinates()
        filled = ~np.isnan(values).all(axis=1)
        if not filled.all():
            values, coordinates = values[filled], coordinates.filter(filled)
        frame = pl.DataFrame([*times, *from_lines(coordinates["series"].to_list(), values)])
        return Cells(frame, time, coordinates, self.even, self.name, self.notes(len(values)))

    def notes(self, filled: int) -> tuple[str, ...]:
        """What to say if only so many cells hold data."""
        empty = self.cells - filled
        return (f"Cells with no data are left out: {empty:,} of {self.cells:,}.",) * (empty > 0)

    def _values(self, array: Any) -> NDArray[Any]:
        """Cells × times, in memory of our own."""
        try:
            # Unlike `values`, `compute` leaves no copy in the array that it reads.
            values = array.compute().transpose(*self.labels, self.time).values
        except (OSError, RuntimeError) as error:
            raise InputError(f"{array.name!r} cannot be read: {first_line(error)}") from error
        own = np.array(values, values.dtype.newbyteorder("="), order="C")
        return own.reshape(self.cells, self.rows)

    def _coordinates(self) -> pl.DataFrame:
        columns = [pl.Series("series", self.names(), pl.String)]
        for name, coordinate in self._array.coords.items():
            if coordinate.dims and self.time not in coordinate.dims:
                places = coordinate.variable.set_dims(self.shape).values.ravel()
                places = places if places.dtype.kind in "iufb" else places.astype(str)
                native = places.astype(places.dtype.newbyteorder("="))
                columns.append(pl.Series(_own_name(str(name), ["series"]), native))
        return pl.DataFrame(columns)


def is_gridded(data: object) -> bool:
    """Whether `data` is from xarray, or the path of a NetCDF file."""
    if not isinstance(data, str | os.PathLike):
        return type(data).__module__.partition(".")[0] == "xarray"
    path = Path(data).expanduser()
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            magic = file.read(4)
    except (OSError, ValueError):
        return False  # The reader names the cause.
    # NetCDF-4 is a kind of HDF5.
    return magic in _CLASSIC_MAGIC or (magic == _HDF5_MAGIC and path.suffix.lower() not in _HDF5)


def open_field(data: Any, time: Any, value: Any) -> Field:
    """`time` may name the time dimension, and `value` the variables."""
    name = Path(data).name if isinstance(data, str | os.PathLike) else None
    dataset = data if name is None else _open(Path(data).expanduser())
    if not hasattr(dataset, "data_vars"):
        dataset = dataset.to_dataset(name=str(dataset.name or "value"))
    dim = _time_dimension(dataset, time)
    variables = _variables(dataset, dim, value)
    first = next(iter(variables.values()))
    labels = {str(d): _labels(first, d) for d in first.dims if d != dim}
    # A dimension with no coordinate gets its places as one.
    variables = {n: v.assign_coords({d: v[d] for d in labels}) for n, v in variables.items()}
    times, even = dates_of(dataset[dim].values) if dim in dataset.coords else (None, False)
    return Field(variables, labels, dim, None if times is None else times.alias(dim), even, name)


def with_coordinates(frame: pl.DataFrame, coordinates: pl.DataFrame | None) -> pl.DataFrame:
    """Put the coordinates of each row's cell after its `series`."""
    if coordinates is None or "series" not in frame.columns:
        return frame
    names = {name: _own_name(name, frame.columns) for name in coordinates.columns[1:]}
    joined = frame.join(coordinates.rename(names), "series", "left", maintain_order="left")
    cut = frame.columns.index("series") + 1
    return joined[[*frame.columns[:cut], *names.values(), *frame.columns[cut:]]]


def check_filled(filled: int) -> None:
    if not filled:
        raise InputError("no cell of the grid holds a value.")


def _own_name(coordinate: str, taken: Collection[str]) -> str:
    return f"cell_{coordinate}" if coordinate in taken else coordinate


def _open(path: Path) -> Any:
    xarray, _ = import_extra("xarray", "xarray"), import_extra("netCDF4", "xarray")
    # Nanoseconds would reach back only to 1678.
    dates = xarray.coders.CFDatetimeCoder(time_unit="us")
    try:
        with warnings.catch_warnings():
            # It warns when it uses cftime for a model's calendar, which is what we want.
            warnings.simplefilter("ignore", xarray.SerializationWarning)
            options = {"engine": "netcdf4", "decode_timedelta": False, "cache": False}
            # A closed dataset opens its file again when it is read.
            with xarray.open_dataset(path, decode_times=dates, **options) as dataset:
                return dataset
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: It cannot be read as NetCDF: {first_line(error)}") from error


def _time_dimension(dataset: Any, named: Any) -> str:
    dims = list(map(str, dataset.dims))
    if isinstance(named, str):
        return find_column(dims, named, "time")
    if named is not None:
        raise InputError("with gridded data, time= names a dimension.")

    def holds_dates(dim: str) -> bool:
        coordinate = dataset[dim]
        marked = coordinate.attrs.get("axis") == "T"
        modelled = hasattr(dataset.indexes.get(dim), "calendar")
        return bool(marked or modelled or coordinate.dtype.kind == "M")

    found = list(filter(holds_dates, dims)) or [d for d in dims if d.lower() in _TIME_NAMES]
    found = found or dims
    if len(found) != 1:
        raise InputError(f"the time could be any of the dimensions {listing(found)}. Use time=.")
    return found[0]


def _variables(dataset: Any, time: str, wanted: Any) -> dict[str, Any]:
    numeric = {
        str(name): array.squeeze([d for d in array.dims if d != time and array.sizes[d] == 1])
        for name, array in dataset.data_vars.items()
        if time in array.dims and array.dtype.kind in "iufb"
    }
    if wanted is None:
        # By the CF conventions, these attributes list variables that only describe another.
        describing = {
            name
            for array in dataset.variables.values()
            for key in ("bounds", "climatology", "ancillary_variables")
            for name in str(array.attrs.get(key, "")).split()
        }
        names = [name for name in numeric if name not in describing]
    else:
        names = named_columns(numeric, wanted, "value")
    if not names:
        raise InputError(f"no variable holds numbers along the dimension {time!r}.")
    if len(names) > 1 and any(numeric[name].ndim > 1 for name in names):
        raise InputError(f"a grid has one variable. Choose one of {listing(names)} with value=.")
    return {name: numeric[name] for name in names}


def _labels(array: Any, dim: str) -> list[str]:
    """'lat 52.5' for a number, and a station's name as it is."""
    places = array[dim].values
    if len(set(places.tolist())) < len(places):
        places = np.arange(len(places))
    if places.dtype.kind not in "iuf":
        return places.astype(str).tolist()  # type: ignore[no-any-return]
    return [f"{dim} {str(place).removesuffix('.0')}" for place in places]
