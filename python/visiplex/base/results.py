"""What all results share: they are immutable, they pickle, and they print well."""

import html
from functools import cached_property
from types import FunctionType
from typing import Any, ClassVar, TypeVar

import numpy as np
import polars as pl

from visiplex.base.forks import fork_safe, fork_safe_member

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

    # Public members work in a forked process by way of the helper. These need no Polars, or help.
    _ARRAY_MEMBERS: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if name.startswith("_") or name in cls._ARRAY_MEMBERS:
                continue
            if isinstance(member, FunctionType):
                setattr(cls, name, fork_safe_member(name, member, method=True))
            elif isinstance(member, cached_property):
                member.func = fork_safe_member(name, member.func, method=False)
            elif isinstance(member, property) and member.fget:
                setattr(cls, name, property(fork_safe_member(name, member.fget, method=False)))

    def _headline(self) -> str:
        raise NotImplementedError

    def _preview(self) -> pl.DataFrame:
        raise NotImplementedError

    @fork_safe
    def __repr__(self) -> str:
        with pl.Config(
            fmt_str_lengths=60,
            tbl_cols=-1,
            tbl_rows=20,
            tbl_width_chars=-1,
            tbl_hide_dataframe_shape=True,
            tbl_hide_column_data_types=True,
            tbl_formatting="NOTHING",
        ):
            return f"{self._headline()}\n{self._preview()}"

    @fork_safe
    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._headline())}</p>{self._preview()._repr_html_()}"

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickle forgets that an array was read-only.
        for name, value in state.items():
            self.__dict__[name] = frozen(value) if isinstance(value, np.ndarray) else value
