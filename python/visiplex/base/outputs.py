"""Writes a file whole, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from visiplex.base.errors import InputError


def write_whole(path: str | os.PathLike[str], write: Callable[[Path], object]) -> None:
    """Let `write` fill a draft beside `path`, then rename it. A failure leaves `path` as it was."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the name of a file, not {type(path).__name__}.")
    given = Path(path).expanduser()
    target = Path(os.path.realpath(given))  # A link keeps pointing at the new file.
    try:
        if target.is_dir():
            raise InputError(f"{given} is a folder. Name a file to write.")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {given}: there is no folder {given.parent}.")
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
    except OSError as error:
        raise InputError(f"cannot write {given}: {error.strerror or error}.") from error
