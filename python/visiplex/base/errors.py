"""The error that bad input raises, and the checks that every call shares."""

import importlib
import math
import numbers
from collections.abc import Collection, Iterable
from types import ModuleType


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause and the place."""


class ForkError(RuntimeError):
    """Raised in place of a call to Polars that would never return."""

    def __str__(self) -> str:
        return (
            "This needs Polars, which cannot run in a process that was forked after using it. "
            'Start workers with "spawn", as in multiprocessing.get_context("spawn").'
        )


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def first_line(error: BaseException) -> str:
    """The cause that a library gives, without the advice or query plan that follows it."""
    return str(error).strip().partition("\n")[0]


def check_choice(option: str, given: object, allowed: Collection[object]) -> None:
    """Refuse an option that is none of the allowed values."""
    if not (given is None or isinstance(given, str)) or given not in allowed:
        raise InputError(f"{option} must be one of {listing(allowed)}, not {given!r}.")


def check_count(option: str, given: object, least: int = 0, most: int = 2**31 - 1) -> int:
    """Return an option as a whole number within its bounds."""
    whole = isinstance(given, numbers.Integral) and not isinstance(given, bool)
    if not whole or not least <= (count := int(given)) <= most:  # type: ignore[call-overload]
        raise InputError(
            f"{option} must be a whole number from {least:,} to {most:,}, not {given!r}."
        )
    return int(count)


def check_number(
    option: str,
    given: object,
    least: float = -math.inf,
    most: float = math.inf,
    strict: bool = False,
) -> float:
    """Return an option as a float within its bounds, or strictly between them."""
    number = float(given) if isinstance(given, numbers.Real) else math.nan
    if not (least < number < most if strict else least <= number <= most):
        bounds = f"between {least:g} and {most:g}" if strict else f"from {least:g} to {most:g}"
        raise InputError(f"{option} must be a number {bounds}, not {given!r}.")
    return number


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module}. In a clone of visiplex, run: pip install '.[{extra}]'"
        ) from error
