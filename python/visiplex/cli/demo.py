"""Both studies, on data that is made up on the spot."""

from pathlib import Path
from typing import Annotated

import polars as pl

import visiplex as vx
from visiplex.base.errors import InputError
from visiplex.cli.parameters import Option
from visiplex.cli.terminal import show

EXAMPLE = "visiplex demo -o reports"


def demo(
    folder: Annotated[
        Path, Option("--output", "-o", help="The folder for the two reports.")
    ] = Path("visiplex-demo"),
    seed: Annotated[int, Option(help="The seed of the simulations.")] = 0,
) -> None:
    """Run both studies on simulated data, and write their reports."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from error
    _market(folder / "snapshots.html", seed)
    _warming(folder / "extremes.html", seed)


def _market(report: Path, seed: int) -> None:
    market = vx.models.market(seed=seed)
    study = vx.snapshots(market, exclude="crisis")
    states = market.select(
        start="time", simulated=pl.when("crisis").then(pl.lit("crisis")).otherwise(pl.lit("calm"))
    )
    quarters = study.summary.join_asof(states, on="start", strategy="forward")
    print("When do many series move together?")
    print(f"A simulated market of {len(study.names)} stocks, with calm and crisis quarters:\n")
    show(
        quarters.select(
            "start", "simulated", "information", "chance", "excess", "hub", "hub_degree"
        )
    )
    study.write_html(report, title="A simulated market: when do its stocks move together?")
    print(f"Report: {report}\n")


def _warming(report: Path, seed: int) -> None:
    record = vx.models.warming(seed=seed)
    study = vx.extremes(record, value="anomaly")
    events = study.events.join(
        record.select("time", planted="spike"), on="time", maintain_order="left"
    )
    print("Which values are extreme, even under a trend?")
    print(f"A simulated warming record, with {record['spike'].sum()} planted spikes.")
    print(" ".join([*study._verdict(), *study.notes[:1]]), end="\n\n")
    p_value = pl.col("p_value").round(4)
    show(events.select("time", "value", "degree", "height_rank", p_value, "planted"))
    study.write_html(report, title="A simulated warming record: which months are extreme?")
    print(f"Report: {report}")
