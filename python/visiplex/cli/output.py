"""Where a command's result goes: a terminal, a pipe or a file."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import polars as pl

from visiplex.base.errors import InputError
from visiplex.base.outputs import write_whole
from visiplex.cli.terminal import say, show

# A spreadsheet takes a cell that starts like this for a formula, unless a quote comes first.
_FORMULA = r"^([=+\-@\t\r])"
_ROWS_A_WRITE = 100_000


class Report(Protocol):
    def write_html(self, path: Path, *, title: str | None = None) -> None: ...


def check_target(output: Path | None, inputs: Sequence[str], pages: bool = True) -> None:
    """Refuse an output that cannot be right, before any work is done."""
    if output is None:
        return
    endings = (".csv", ".parquet", ".html") if pages else (".csv", ".parquet")
    if output.suffix.lower() not in endings:
        raise InputError(f"-o must end in one of {', '.join(endings)}, and {output} does not.")
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}.")
    for name in inputs:
        given = Path("/dev/stdin" if name == "-" else name)
        if given.exists() and output.exists() and given.samefile(output):
            raise InputError(f"-o {output} is the input. Name another file.")
        if (
            given.is_dir()
            and output.suffix.lower() == ".parquet"
            and output.resolve().is_relative_to(given.resolve())
        ):
            raise InputError(f"-o {output} would become part of the input. Name another folder.")


def deliver(
    frame: pl.DataFrame,
    output: Path | None,
    report: Report | None = None,
    brief: pl.DataFrame | None = None,
    title: str | None = None,
) -> None:
    """`brief` stands for the frame on a terminal."""
    ending = output.suffix.lower() if output else None
    if output is None and sys.stdout.isatty():
        show(frame if brief is None else brief)
    elif output is None:
        _pipe(_as_text(frame))
    elif ending == ".html" and report is not None:
        report.write_html(output, title=title)
    else:
        write_whole(
            output, frame.write_parquet if ending == ".parquet" else _as_text(frame).write_csv
        )
    if output is not None:
        say([f"Wrote {output}"])


def _pipe(frame: pl.DataFrame) -> None:
    try:
        for start in range(0, max(frame.height, 1), _ROWS_A_WRITE):
            text = frame.slice(start, _ROWS_A_WRITE).write_csv(include_header=not start)
            sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep the names from the data from running as formulas."""
    texts = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String).str.replace(_FORMULA, "'$1")
    names = pl.Series(frame.columns).str.replace(_FORMULA, "'$1")
    return frame.with_columns(texts).rename(dict(zip(frame.columns, names, strict=True)))
