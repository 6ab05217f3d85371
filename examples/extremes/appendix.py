"""Mean degree against value in 100 bins, beside k(x) = 2 - 2·ln(1 - F(x))."""

from functools import partial

import numpy as np
import polars as pl
from plotly.subplots import make_subplots

import visiplex as vx

SAMPLES = 200_000
LEAST_IN_A_BIN = 30

plain = partial(vx.extremes, baseline=None)
noise = np.random.default_rng(0).random(SAMPLES)
panels = {
    "Uniform noise, horizontal graph": plain(noise, kind="horizontal"),
    "Uniform noise": plain(noise),
    "AR(1), φ = 0.8": plain(vx.models.ar1(SAMPLES, 0.8, seed=0)),
    "Fractional noise, H = 0.7": plain(vx.models.fractional_noise(SAMPLES, 0.7, seed=0)),
    "Random walk": plain(vx.models.random_walk(SAMPLES, seed=0)),
    "Fractional Brownian motion, H = 0.7": plain(
        vx.models.fractional_brownian(SAMPLES, 0.7, seed=0)
    ),
}

figure = make_subplots(2, 3, subplot_titles=list(panels), vertical_spacing=0.18)
for place, (title, report) in enumerate(panels.items()):
    curve = report.degree_curve().filter(pl.col("samples") >= LEAST_IN_A_BIN)
    panel = {
        "x": curve["value"],
        "row": place // 3 + 1,
        "col": place % 3 + 1,
        "showlegend": not place,
    }
    figure.add_scatter(
        y=curve["mean_degree"],
        name="measured",
        mode="markers",
        marker={"color": "#1f6fb2", "size": 5},
        **panel,
    )
    figure.add_scatter(
        y=curve["expected"],
        name="2 - 2·ln(1 - F)",
        mode="lines",
        line={"color": "black", "dash": "dash", "width": 1.5},
        **panel,
    )
    error, rise = curve.select(
        error=(pl.col("mean_degree") / pl.col("expected") - 1).abs().mean(),
        rise=pl.corr("value", "mean_degree", method="spearman"),
    ).row(0)
    print(f"{title}: {error:.1%} from the formula, rank correlation with the value {rise:.2f}")

figure.update_xaxes(title="value")
figure.update_yaxes(rangemode="tozero")
figure.update_yaxes(title="mean degree", col=1)
figure.update_layout(
    title="Mean degree against value, in simulated series",
    template="plotly_white",
    height=760,
    legend_orientation="h",
)
figure.write_html("appendix.html")
