"""The options that settle what a file leaves open."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.reader.spellings import as_float

ORDERS = ("day-first", "month-first", "year-first")
EPOCHS = {"unix": 10**6, "unix-ms": 10**3, "unix-us": 1, "excel": 86_400 * 10**6}  # microseconds


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `read`."""

    time: str | None = None
    dates: str | None = None
    decimal: str | None = None
    missing: Any = ()  # a word or a number, or several
    guess_codes: bool = True
    encoding: str | None = None
    separator: str | None = None
    sheet: str | int | None = None
    table: int | None = None
    header: int | None = None
    footer: int | None = None

    def __post_init__(self) -> None:
        for option in ("time", "dates", "encoding", "separator"):
            if not isinstance(given := getattr(self, option), str | None):
                raise InputError(f"{option}= must be text, not {given!r}.")
        if self.dates is not None and "%" not in self.dates:
            check_choice("dates=", self.dates, (*ORDERS, *EPOCHS, "%d/%m/%Y or another format"))
        check_choice("decimal=", self.decimal, (None, ".", ","))
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"separator= must be one character, not {self.separator!r}.")
        for option, least in (("header", 0), ("table", 1), ("footer", 1)):
            if (given := getattr(self, option)) is not None and given is not False:
                check_count(f"{option}=", given, least)
        several = isinstance(self.missing, Iterable) and not isinstance(self.missing, str)
        marks = self.missing if several else () if self.missing is None else [self.missing]
        object.__setattr__(self, "missing", tuple(marks))
        if not all(isinstance(mark, str | Real) for mark in self.missing):
            raise InputError(f"missing= must be words or numbers, not {self.missing!r}.")

    @cached_property
    def marks(self) -> frozenset[str]:
        """The words that the user calls missing, in lower case."""
        words = (str(mark).strip().lower() for mark in self.missing)
        return frozenset(word for word in words if as_float(word) is None)

    @property
    def codes(self) -> set[float]:
        """The numbers that the user calls missing."""
        return {code for mark in self.missing if (code := as_float(str(mark))) is not None}


@dataclass(frozen=True)
class DataFile(Options):
    """A path with the keywords of `read`. It serves wherever a path does."""

    path: str | os.PathLike[str]

    def __fspath__(self) -> str:
        return os.fsdecode(self.path)

    def __str__(self) -> str:
        path = os.fspath(self)
        return "standard input" if path == "-" else path if path.isprintable() else repr(path)

    @property
    def name(self) -> str:
        return os.path.basename(str(self).rstrip("/"))  # noqa: PTH119
