"""Figure 4 of Lacasa, Nicosia and Latora (2015), from your own file of prices."""

import argparse
import html

import polars as pl
from panels import BLUE, GREY, RED, add_network, save
from plotly.subplots import make_subplots

import visiplex as vx

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prices", help="a table with a time column and a column for each stock")
parser.add_argument("--every", default="1q", help="the length of a window")
options = parser.parse_args()

try:
    study = vx.snapshots(options.prices, every=options.every, measures="symbolic")
except vx.InputError as error:
    parser.error(str(error))
windows = study.summary.drop_nulls("excess")
if windows.height < 6:
    parser.error(f"the figure needs 6 windows, and there are {windows.height}. Shorten --every.")

ranked = windows.sort("excess", descending=True)
tense, calm = ranked.head(3).sort("start"), ranked.tail(3).sort("start")
shown = ["start", "layers", "information", "chance", "excess", "symbolic", "hub", "hub_degree"]
print("Most synchronised:", tense[shown], "Least:", calm[shown], sep="\n")
print("Highest symbolic:", windows.top_k(3, by="symbolic")[shown], sep="\n")
print("Rank correlation with the excess:")
print(
    windows.select(
        pl.corr(name, "excess", method="spearman") for name in ("hub_degree", "symbolic")
    )
)


def titles(chosen: pl.DataFrame, letters: str) -> list[str]:
    rows = zip(letters, *chosen["start", "hub", "hub_degree"], strict=True)
    return [
        f"<b>{k}</b>  {str(start)[:10]}: {html.escape(hub)}, degree {degree}"
        for k, start, hub, degree in rows
    ]


wide = [{"colspan": 3}, None, None]
figure = make_subplots(
    rows=4,
    cols=3,
    specs=[[{}] * 3, wide, [{}] * 3, wide],
    row_heights=[0.27, 0.28, 0.27, 0.18],
    horizontal_spacing=0.02,
    vertical_spacing=0.06,
    subplot_titles=[*titles(tense, "ABC"), "", *titles(calm, "DEF"), ""],
)
for row, chosen in ((1, tense), (3, calm)):
    for col, start in enumerate(chosen["start"], 1):
        add_network(figure, study.layer_graph(start).spanning_tree(), row, col)

for row, name in ((2, "information"), (4, "symbolic")):
    curves = {
        "each window": (windows[name], {"color": BLUE, "width": 1.2}),
        "mean of four": (windows[name].rolling_mean(4, center=True), {"color": RED}),
    }
    if name == "information":
        curves["chance"] = (windows["chance"], {"color": GREY, "width": 1.2, "dash": "dot"})
    for label, (values, line) in curves.items():
        style = {"name": label, "mode": "lines", "line": line, "showlegend": row == 2}
        figure.add_scatter(x=windows["start"], y=values, **style, row=row, col=1)
    figure.update_yaxes(title_text=f"{name} (nats)", row=row, col=1)
for letter, start, height in zip(
    "ABCDEF", *pl.concat([tense, calm])["start", "information"], strict=True
):
    pointer = {"ax": 0, "ay": -22 if letter in "ABC" else 28, "arrowwidth": 1, "arrowhead": 6}
    figure.add_annotation(x=start, y=height, text=f"<b>{letter}</b>", **pointer, row=2, col=1)
legend = {
    "orientation": "h",
    "traceorder": "normal",
    "y": figure.get_subplot(2, 1).yaxis.domain[1],
    "yanchor": "bottom",
}
save(figure.update_layout(legend=legend), "figure4.html", 1050)
