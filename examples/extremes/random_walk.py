"""A random walk, in which a value says little about how far a sample stands out."""

import numpy as np
import polars as pl

import visiplex as vx

STEPS = 10_000

report = vx.extremes(vx.models.random_walk(STEPS, seed=0), baseline=None)
print(report)
report.write_html("random_walk.html", title="A simulated random walk")

models = {
    "noise": lambda seed: vx.models.ar1(STEPS, 0, seed=seed),
    "walks": lambda seed: vx.models.random_walk(STEPS, seed=seed),
}
for name, model in models.items():
    agreement = [
        vx.extremes(model(seed), baseline=None)
        .samples()
        .select(pl.corr("value", "degree", method="spearman"))
        .item()
        for seed in range(20)
    ]
    print(f"Rank correlation of value and degree in {name}: {np.mean(agreement):.2f}")

walk = vx.models.random_walk(16 * STEPS, seed=0)
for part in (walk[:STEPS], walk):
    quantiles = np.percentile(vx.degrees(part), [25, 50, 75])
    print(f"{len(part):,} steps: σ = {part.std():.0f}, quartiles of the degree = {quantiles}")
