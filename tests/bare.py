"""Uses each study where only the required packages are installed. `packages.sh` runs it."""

from importlib.util import find_spec

import polars as pl

import visiplex as vx

assert not any(map(find_spec, ("pandas", "pyarrow", "xarray", "sklearn")))
market = vx.models.market(stocks=4, years=2, bars=4, seed=0).drop("crisis")
market = market.with_columns(pl.col("time").dt.replace_time_zone("America/New_York"))
market.write_parquet("zoned.parquet")
market.write_csv("zoned.csv")
for data in (market, "zoned.parquet", "zoned.csv"):
    study, report = vx.snapshots(data), vx.extremes(data, value="SIM01")
    assert study.summary.height == 8
    assert report.events["time"][0].utcoffset() is not None
    assert vx.features(data).height == 4
    study.write_html("study.html")
    report.write_html("report.html")
    assert study.plot().data
