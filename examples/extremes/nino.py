"""El Niño. Takes the Niño 3.4 anomaly file of NOAA's Physical Sciences Laboratory."""

import argparse

import visiplex as vx

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="nino34.long.anom.csv or nino34.long.anom.data")
file = parser.parse_args().file

report = vx.extremes(file, baseline=None)
print(report)
report.write_html("nino.html", title="El Niño in the Niño 3.4 index (data: NOAA PSL)")

by_peaks = vx.extremes(file, baseline=None, peaks=True).events["index"].head(10)
shared = set(report.events["index"].head(10)) & set(by_peaks)
print(f"The graph of peaks shares {len(shared)} of the ten leading events.")
