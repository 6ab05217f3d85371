"""What the commands that give a row for each series share."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated

import polars as pl

from visiplex.base.progress import working
from visiplex.cli.cluster import cluster
from visiplex.cli.maps import Map
from visiplex.cli.output import check_target, deliver
from visiplex.cli.parameters import Option
from visiplex.cli.terminal import say

MapColumn = Annotated[
    str, Option("--map", help="The column that -o draws for a grid, as a page or an image.")
]


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


def deliver_rows(
    study: Callable[[Executor | None], pl.DataFrame],
    files: list[str],
    output: Path | None,
    map_column: str,
    scheduler: str | None,
) -> None:
    """Run a study, say the notes that it logs, and write its table or map."""
    check_target(output, files)
    notes, logger = _Notes(), logging.getLogger("visiplex")
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    with cluster(scheduler) as executor, working("Measuring the graphs"):
        frame = study(executor)
    say(notes.lines)
    deliver(frame, output, Map(frame, map_column))
