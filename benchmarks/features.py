"""Features beside catch22, the test of irreversibility, and many short groups."""

import importlib.util
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks.timing import number, repeated, row, table, target, targets

# The features were chosen on the first three.
SETS = ("ItalyPowerDemand", "ArrowHead", "OSULeaf", "GunPoint", "BasicMotions", "ACSF1")
FORESTS = 3


def classification_set(name):
    """Samples × channels × time, their labels, and how many are for training. From aeon's files."""
    folder = Path(importlib.util.find_spec("aeon").origin).parent / "datasets" / "data" / name
    train, test = (
        (folder / f"{name}_{part}.ts").read_text("utf-8").partition("@data")[2].split()
        for part in ("TRAIN", "TEST")
    )
    records = [line.split(":") for line in train + test]
    samples = [[channel.split(",") for channel in record[:-1]] for record in records]
    return np.array(samples, float), np.array([record[-1] for record in records]), len(train)


def accuracy(features, labels, trained):
    from sklearn.ensemble import RandomForestClassifier

    forests = (RandomForestClassifier(200, random_state=seed) for seed in range(FORESTS))
    fitted = (forest.fit(features[:trained], labels[:trained]) for forest in forests)
    return np.mean([forest.score(features[trained:], labels[trained:]) for forest in fitted])


def catch22(rng, options):
    from pycatch22 import catch22_all

    from visiplex.sklearn import VisibilityFeatures

    def theirs(samples):
        values = [[catch22_all(channel)["values"] for channel in sample] for sample in samples]
        return np.nan_to_num(values).reshape(len(samples), -1)

    ours, figures = VisibilityFeatures(views="all").fit_transform, []
    columns = ("Our accuracy", "catch22's", "Our ms", "catch22's")
    table('A random forest on `views="all"`, and on catch22', "Set", *columns)
    for name in SETS:
        samples, labels, trained = classification_set(name)
        scores = [accuracy(extract(samples), labels, trained) for extract in (ours, theirs)]
        times = [1e3 * repeated(partial(extract, samples)) for extract in (ours, theirs)]
        figures.append([*scores, *times])
        row(name, *(f"{score:.3f}" for score in scores), *map(number, times))
    means = np.mean(figures, axis=0)
    row("Mean", *(f"{score:.3f}" for score in means[:2]), *map(number, means[2:]))
    targets("Against catch22")
    target("Mean accuracy, less catch22's", 100 * (means[0] - means[1]), " points", least=0)
    target("Time, as a share of catch22's", means[2] / means[3], "x", most=0.25)


def many_groups(rng, options):
    prices = np.exp(rng.normal(0, 0.01, (20_000, 200)).cumsum(axis=1))
    frame = pl.DataFrame({"group": np.arange(prices.size) // 200, "price": prices.ravel()})
    alone, price = repeated(partial(vx.degrees, prices.T)), pl.col("price")
    targets("20,000 groups of 200")
    for name, rows in (("", frame), (", known to be sorted", frame.sort("group"))):
        grouped = repeated(partial(rows.select, price.vx.degree().over("group")))
        job = f"`.vx.degree().over()`{name}, against `degrees` of the 2-D array"
        target(job, grouped / alone, "x", most=1.5)
    grouping = repeated(partial(frame.select, price.sum().over("group")))
    row("Polars' own `.sum().over()`, against the same", number(grouping / alone) + "x", "", "")
    plain = repeated(partial(vx.features, frame, by="group"))
    for transform in ("diff", "log_return"):
        changed = repeated(partial(vx.features, frame, by="group", transform=transform))
        job = f'`features(by=, transform="{transform}")` against no transform'
        target(job, changed / plain, "x", most=1.5)


def surrogates(rng, options):
    walk = rng.normal(size=10_000).cumsum()
    targets("`irreversibility` of 10,000 samples, with 199 surrogates")
    target("By default", 1e3 * repeated(partial(vx.irreversibility, walk)), " ms", most=100)
    methods = (("method", method) for method in ("shuffled", "phases", "iaaft"))
    for option, choice in (("kind", "natural"), *methods):
        spent = repeated(partial(vx.irreversibility, walk, **{option: choice}))
        row(f'`{option}="{choice}"`', number(1e3 * spent) + " ms", "", "")


SUITES = (catch22, many_groups, surrogates)
