"""Optical rogue waves: do the rogue pulses lead the graph of the laser's peaks?"""

import numpy as np

import visiplex as vx

SAMPLES = 500_000  # 5 µs
NANOSECONDS = np.arange(SAMPLES) / 100

reports = [
    vx.extremes(
        vx.models.laser(SAMPLES, seed=seed),
        time=NANOSECONDS,
        baseline=None,
        peaks=True,
        sigmas=8,
        top=20,
    )
    for seed in range(10)
]
print(reports[0])
reports[0].write_html("laser.html", title="A simulated laser with rogue pulses")

ranks = np.concatenate(
    [r.ranks_of(r.samples().filter("sigma")["index"])["degree_rank"] for r in reports]
)
print(f"Of {len(ranks)} rogue pulses, {np.sum(ranks <= 20)} are in their run's top 20 by degree.")
print(f"The graph of peaks has {reports[0].ranks.height:,} nodes instead of {SAMPLES:,}.")
