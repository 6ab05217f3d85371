"""Where a command's result goes: a terminal, a pipe or a file."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Protocol

import polars as pl

from visiplex.base.errors import InputError, first_line, import_extra
from visiplex.base.outputs import cannot_write, check_writable, write_whole
from visiplex.cli.terminal import MOST_ROWS, say, show

if TYPE_CHECKING:
    import plotly.graph_objects as go

TABLES, IMAGES = (".csv", ".parquet"), (".png", ".svg", ".pdf")
# A spreadsheet takes a cell that starts with = + - or @ for a formula, even after blanks, unless a
# quote comes first. Where it parts columns by semicolons or tabs, a cell may start within a name.
_FORMULA = r"""((?:^|[;\t\r\n])[\s"]*)([=+\-@])"""
_ROWS_A_WRITE = 100_000


class Report(Protocol):
    def plot(self) -> "go.Figure": ...

    def write_html(self, path: Path, *, title: str | None = None) -> None: ...


def is_picture(output: Path | None) -> bool:
    """Whether the output is a page or an image, and no table."""
    return output is not None and output.suffix.lower() not in TABLES


def check_target(output: Path | None, inputs: Sequence[str]) -> None:
    """Refuse an output that cannot be right, before any work is done."""
    if output is None:
        return
    endings = (*TABLES, ".html", *IMAGES)
    if output.suffix.lower() not in endings:
        raise InputError(f"-o must end in one of {', '.join(endings)}, and {output} does not.")
    if output.suffix.lower() in IMAGES:
        import_extra("kaleido", "images")
    check_writable(output)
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
    frame: pl.DataFrame | pl.LazyFrame,
    output: Path | None,
    report: Report | None = None,
    brief: pl.DataFrame | None = None,
    title: str | None = None,
) -> None:
    """`brief` stands for the frame on a terminal. A LazyFrame is never held whole."""
    if output is None:
        _print(frame if brief is None or not sys.stdout.isatty() else brief)
        return
    ending = output.suffix.lower()
    if ending == ".csv":
        write_whole(output, partial(_write_csv, frame))
    elif ending == ".parquet":
        lazy = isinstance(frame, pl.LazyFrame)
        write_whole(output, frame.sink_parquet if lazy else frame.write_parquet)  # type: ignore[union-attr]
    elif ending == ".html":
        assert report is not None
        report.write_html(output, title=title)
    else:
        assert report is not None
        write_whole(output, partial(_write_image, report.plot(), ending))
    say([f"Wrote {output}"])


def _print(frame: pl.DataFrame | pl.LazyFrame) -> None:
    if sys.stdout.isatty():
        rows = frame.lazy().select(pl.len()).collect().item()
        show(frame.lazy().head(MOST_ROWS).collect(), rows)
        return
    try:
        # With a buffer of its own: an unbuffered write may take only some bytes, and not fail.
        # A reader that closes the pipe has what it wanted.
        with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
            _write_rows(frame, pipe)
    except OSError as error:
        raise cannot_write("to standard output", error) from error


def _write_csv(frame: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    with path.open("wb") as file:
        _write_rows(frame, file)


def _write_rows(frame: pl.DataFrame | pl.LazyFrame, file: BinaryIO) -> None:
    file.write(_as_text(pl.DataFrame(schema=frame.collect_schema())).write_csv().encode())
    for rows in _batches(frame):
        file.write(_as_text(rows).write_csv(include_header=False).encode())


def _batches(frame: pl.DataFrame | pl.LazyFrame) -> Iterable[pl.DataFrame]:
    if isinstance(frame, pl.LazyFrame):
        return frame.collect_batches(chunk_size=_ROWS_A_WRITE)
    return frame.iter_slices(_ROWS_A_WRITE)


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Columns that CSV can hold, in which no name from the data runs as a formula."""
    return pl.DataFrame(map(_as_cells, frame))


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        column = column.dt.total_seconds(fractional=True).round(9)
    elif column.dtype == pl.List:
        column = column.cast(pl.List(pl.String)).list.join(", ")
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        column = _no_formulas(column.cast(pl.String))
    return column.alias(_no_formulas(pl.Series([column.name]))[0])


def _no_formulas(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_FORMULA, "${1}'${2}").str.replace(r"^[\t\r]", "'$0")


def _write_image(figure: "go.Figure", ending: str, path: Path) -> None:
    try:
        # Twice the pixels give about 300 dots an inch across a printed page.
        image = figure.to_image(ending[1:], scale=2 if ending == ".png" else 1)
    except RuntimeError as error:
        raise InputError(
            f"images are drawn by Chrome or Chromium, which failed: {first_line(error)} "
            "If there is none, run plotly_get_chrome."
        ) from error
    path.write_bytes(image)
