"""Writes a file whole, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from polars.exceptions import PolarsError

from visiplex.base.errors import InputError, first_line


def write_whole(path: str | os.PathLike[str], write: Callable[[Path], object]) -> None:
    """Let `write` fill a draft beside `path`, then rename it. A failure leaves `path` as it was."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the name of a file, not {type(path).__name__}.")
    given = Path(path).expanduser()
    target = Path(os.path.realpath(given))  # A link keeps pointing at the new file.
    try:
        check_writable(given)
        if given.exists() and not given.is_file():
            write(given)  # A pipe or a device must not be replaced.
            return
        # In a folder of its own, the draft gets the target's name and the usual permissions.
        with tempfile.TemporaryDirectory(prefix=".visiplex-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            write(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except (OSError, PolarsError) as error:  # Polars reports a full disk as an error of its own.
        raise cannot_write(given, error) from error


def cannot_write(target: object, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or first_line(error)
    return InputError(f"cannot write {target}: {cause}.")


def check_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}.")
    # A rename would replace a read-only file all the same. Its mode speaks to root too.
    if target.is_file() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise InputError(f"{path} is read-only. Name another file, or allow writing to it.")
