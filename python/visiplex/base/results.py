"""What all results share: they are immutable, they pickle, and they print well."""

import html
from typing import Any, TypeVar

import numpy as np
import polars as pl

_Array = TypeVar("_Array", bound=np.ndarray[Any, Any])


def frozen(array: _Array) -> _Array:
    """Make an array read-only."""
    array.flags.writeable = False
    return array


def counted(count: int, noun: str) -> str:
    """'1 row', '2,000 rows'."""
    return f"{count:,} {noun}" + ("" if count == 1 or noun == "series" else "s")


class Result:
    """The base of frozen dataclasses that show as a headline over a table."""

    def _headline(self) -> str:
        raise NotImplementedError

    def _preview(self) -> pl.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        with pl.Config(
            fmt_str_lengths=60,
            tbl_cols=-1,
            tbl_rows=20,
            tbl_width_chars=160,
            tbl_hide_dataframe_shape=True,
            tbl_hide_column_data_types=True,
            tbl_formatting="NOTHING",
        ):
            return f"{self._headline()}\n{self._preview()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._headline())}</p>{self._preview()._repr_html_()}"

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickle forgets that an array was read-only.
        for name, value in state.items():
            self.__dict__[name] = frozen(value) if isinstance(value, np.ndarray) else value
