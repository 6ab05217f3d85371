"""Figure 3 of Lacasa, Nicosia and Latora (2015): backbones of a ring of 200 logistic maps."""

import argparse

import polars as pl
from panels import add_network, save
from plotly.subplots import make_subplots

import visiplex as vx

PHASES = {
    0.05: "turbulence",
    0.14: "near the transition",
    0.17: "pattern selection",
    0.37: "intermittency",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--maps", type=int, default=200)
parser.add_argument("--steps", type=int, default=2**14)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

backbones = [
    vx.multiplex(vx.models.coupled_maps(options.steps, options.maps, coupling, seed=options.seed))
    .layer_graph()
    .backbone()
    for coupling in PHASES
]
summary = pl.concat(backbone.summary() for backbone in backbones)
summary = summary.select(pl.Series("coupling", list(PHASES)), "K", "L", "C", "total_weight")
print(summary)

titles = [
    f"{PHASES[coupling]}, ε = {coupling}<br>"
    f"K = {k:,}, L = {length:.1f}, C = {c:.2f}, weight = {weight:,.1f}"
    for coupling, k, length, c, weight in summary.iter_rows()
]
figure = make_subplots(2, 2, subplot_titles=titles, horizontal_spacing=0.02, vertical_spacing=0.09)
for place, backbone in enumerate(backbones):
    sites = {"color": list(range(options.maps)), "coloraxis": "coloraxis", "size": 7}
    add_network(figure, backbone, place // 2 + 1, place % 2 + 1, **sites)
note = "A dense backbone is drawn with its 3,000 heaviest edges and its spanning tree."
figure.add_annotation(text=note, xref="paper", yref="paper", x=0, y=-0.04, showarrow=False)
bar = {"title": "map", "thickness": 10, "len": 0.4, "outlinewidth": 0}
save(
    figure.update_layout(coloraxis={"colorscale": "Viridis", "colorbar": bar}), "figure3.html", 860
)
