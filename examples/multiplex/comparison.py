"""Sets the excess beside Pearson's and Spearman's correlation and realised volatility."""

import argparse

import numpy as np
import polars as pl

import visiplex as vx

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prices", help="a table with a time column and a column for each stock")
parser.add_argument("vix", help="a table of dates and the VIX's close")
parser.add_argument("--every", default="1q", help="the length of a window")
options = parser.parse_args()


def measures(prices: pl.DataFrame) -> pl.DataFrame:
    """Each measure in each window. All but the excess are of log returns within the window."""
    study = vx.snapshots(prices, every=options.every).summary.drop_nulls("excess")
    returns = vx.snapshots(
        prices, every=options.every, transform="log_return", measures="correlation"
    )
    logs, rows = np.log(prices[:, 1:].to_numpy()), []
    for start, end in zip(
        *(prices[:, 0].search_sorted(study[e]) for e in ("start", "end")), strict=True
    ):
        steps = np.ma.masked_invalid(np.diff(logs[start:end], axis=0))
        steps = steps[:, steps.count(axis=0) >= 10]
        scores = ((steps - steps.mean(axis=0)) / steps.std(axis=0)).filled(0)
        present = 1.0 - np.ma.getmaskarray(steps)
        pairs = np.triu_indices(steps.shape[1], 1)
        pearson = (scores.T @ scores)[pairs] / (present.T @ present)[pairs].clip(1)
        rows.append((pearson.mean(), steps.std(axis=0).mean()))
    usual = pl.DataFrame(rows, ["Pearson", "volatility"], orient="row")
    spearman = returns.summary.select("start", Spearman="correlation")
    return (
        study.select("start", "excess").hstack(usual).join(spearman, "start", maintain_order="left")
    )


def with_bad_prints(prices: pl.DataFrame, share: float = 0.01) -> pl.DataFrame:
    """Moves a share of the prices by ten typical steps, up or down."""
    random, logs = np.random.default_rng(0), np.log(prices[:, 1:].to_numpy())
    size = 10 * 1.4826 * np.nanmedian(np.abs(np.diff(logs, axis=0)), axis=0)
    errors = size * random.choice([-1, 0, 1], logs.shape, p=[share / 2, 1 - share, share / 2])
    return prices[:, :1].hstack(pl.DataFrame(np.exp(logs + errors), prices.columns[1:]))


def rank_correlation(a: pl.Series, b: pl.Series) -> float:
    return pl.select(pl.corr(pl.lit(a), pl.lit(b), method="spearman")).item()


prices, vix = vx.read(options.prices), vx.read(options.vix)
clean, dirty = measures(prices), measures(with_bad_prints(prices))
days = vix[:, 0].cast(clean["start"].dtype).dt.truncate(options.every)
close = vix[next(name for name in vix.columns if name.lower() == "close")]
fear = pl.DataFrame({"start": days, "vix": close}).group_by("start").mean()
fear = clean.join(fear, "start", "left", maintain_order="left")["vix"]

table = pl.DataFrame(
    {
        "measure": name,
        "with the VIX": rank_correlation(clean[name], fear),
        "with the next window": rank_correlation(clean[name][:-1], clean[name][1:]),
        "level with bad prints": dirty[name].mean() / clean[name].mean(),
        "order with bad prints": rank_correlation(clean[name], dirty[name]),
    }
    for name in ("excess", "Pearson", "Spearman", "volatility")
)
print(f"Rank correlations over {clean.height} windows, and the mean after 1% of bad prints:")
print(table.with_columns(pl.exclude("measure").round(2)))

random = np.random.default_rng(0)
for correlation in (0.8, -0.8):
    steps = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 50_000)
    walks = steps.cumsum(axis=0)
    short, long = (vx.snapshots(walks, every=n).summary["excess"].mean() for n in (63, 50_000))
    print(f"Steps correlated by {correlation}: excess {short:.3f} on 63 rows, {long:.3f} on 50,000")
