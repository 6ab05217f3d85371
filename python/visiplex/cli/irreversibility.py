"""`visiplex irreversibility`."""

from typing import Annotated

import visiplex as vx
from visiplex.cli import options as shared
from visiplex.cli.options import Reading, names
from visiplex.cli.parameters import Option
from visiplex.cli.rows import MapColumn, deliver_rows
from visiplex.models.nulls import Method

EXAMPLE = "visiplex irreversibility flow.csv --seed 0"


def irreversibility(
    files: shared.Files,
    reading: Reading,
    output: shared.Output = None,
    kind: shared.KindOption = "horizontal",
    surrogates: Annotated[int, Option(help="How many surrogates each series meets.")] = 199,
    method: Annotated[Method, Option(help="How the surrogates are made.")] = "reversed",
    seed: Annotated[int | None, Option(help="The same seed gives the same p-values.")] = None,
    every: shared.Every = None,
    period: shared.Period = None,
    map_column: MapColumn = "excess",
    scheduler: shared.Scheduler = None,
    columns: shared.Columns = None,
    by: shared.By = None,
    value: shared.Values = None,
) -> None:
    """Does time have a direction in each series? A test against surrogates."""
    deliver_rows(
        lambda executor: vx.irreversibility(
            **reading.open(files, value),
            kind=kind,
            surrogates=surrogates,
            method=method,
            seed=seed,
            columns=names(columns),
            by=by,
            value=value,
            every=every,
            period=period,
            executor=executor,
        ),
        files,
        output,
        map_column,
        scheduler,
    )
