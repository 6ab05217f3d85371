"""Warm months under a warming trend. Takes NASA's GISTEMP table of global monthly means."""

import argparse

import visiplex as vx

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="GLB.Ts+dSST.csv")

report = vx.extremes(parser.parse_args().file, baseline=None)
print(report)
report.write_html("gistemp.html", title="Warm months in the global temperature (data: NASA GISS)")

for ranking in ("height", "degree"):
    years = report.ranks.drop_nulls().sort(f"{ranking}_rank")["time"].head(10).dt.year()
    print(f"The ten leading months by {ranking} lie in {years.min()}-{years.max()}.")
