"""Figure 2 of Lacasa, Nicosia and Latora (2015): five logistic maps on a ring."""

import argparse

import numpy as np
import polars as pl
from panels import BLUE, GREY, RED, add_network, save
from plotly.subplots import make_subplots

import visiplex as vx

PHASES = {0.05: "turbulence", 0.17: "pattern selection", 0.37: "intermittency"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=10, help="for each coupling; the paper has 100")
parser.add_argument("--steps", type=int, default=2**14, help="in each run")
options = parser.parse_args()


def measure(coupling: float, seed: int, topology: str = "ring") -> dict[str, float]:
    maps = vx.models.coupled_maps(options.steps, 5, coupling, topology=topology, seed=seed)
    multiplex = vx.multiplex(maps)
    pairs, ring = multiplex.mutual_information(), np.arange(5)
    return {
        "coupling": coupling,
        "information": multiplex.mean_information(),
        "neighbours": pairs[ring, ring - 1].mean(),
        "others": pairs[ring, ring - 2].mean(),
        "edge_overlap": multiplex.edge_overlap(),
        "symbolic": multiplex.layer_graph("symbolic", bins=10).edges["weight"].mean(),
    }


def sweep(couplings, topology: str) -> pl.DataFrame:
    runs = [measure(c, seed, topology) for c in couplings for seed in range(options.runs)]
    return pl.DataFrame(runs).group_by("coupling", maintain_order=True).mean()


ring = sweep(np.arange(51) / 100, "ring")
with pl.Config(tbl_rows=-1, float_precision=4):
    print(
        "On a ring:", ring, "Coupled globally:", sweep([0.4, 0.48, 0.52, 0.6], "global"), sep="\n"
    )

figure = make_subplots(
    rows=3,
    cols=6,
    specs=[[{"colspan": 2}, None] * 3] * 2
    + [[{"colspan": 3, "r": 0.02}, None, None, {"colspan": 3, "l": 0.02}, None, None]],
    row_heights=[0.27, 0.3, 0.43],
    horizontal_spacing=0.04,
    vertical_spacing=0.07,
    subplot_titles=[
        *(f"{phase}, ε = {coupling}" for coupling, phase in PHASES.items()),
        *[""] * 3,
        "Information between the degrees",
        "Information between the values, in 10 bins",
    ],
)
for col, coupling in zip((1, 3, 5), PHASES, strict=True):
    maps = vx.models.coupled_maps(options.steps, 5, coupling, seed=0)
    for site, values in enumerate(maps[:60].T):
        line = {"color": GREY, "width": 1}
        figure.add_scatter(y=site + 0.85 * (values - 0.5), line=line, row=1, col=col)
    add_network(figure, vx.multiplex(maps).layer_graph(), 2, col, ["labels"], color=BLUE, size=11)
for col, name in ((1, "information"), (4, "symbolic")):
    for points, colour, mode in (
        (ring, BLUE, "lines+markers"),
        (ring.filter(pl.col("coupling").is_in(list(PHASES))), RED, "markers"),
    ):
        style = {
            "mode": mode,
            "line": {"color": colour, "width": 1.2},
            "marker_size": 9 if colour == RED else 4,
        }
        figure.add_scatter(x=points["coupling"], y=points[name], **style, row=3, col=col)
figure.update_xaxes(title_text="step", title_standoff=4, row=1)
figure.update_yaxes(range=[-0.55, 4.55], row=1)
figure.update_yaxes(title_text="map", row=1, col=1)
figure.update_xaxes(title_text="coupling ε", row=3)
figure.update_yaxes(
    title_text="mutual information (nats)",
    title_standoff=6,
    type="log",
    dtick="D2",
    tickformat="~g",
    row=3,
)
save(figure.update_layout(showlegend=False), "figure2.html", 860)
