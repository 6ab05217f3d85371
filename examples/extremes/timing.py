"""The time and memory of the default report, beside the time of the degrees alone. For Linux."""

import resource
import timeit
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import visiplex as vx

SHAPES = {
    "walk": np.cumsum,
    "ticks": lambda noise: np.cumsum(noise).round() / 100,
    "trend and noise": lambda noise: noise + np.arange(len(noise)) / 100,
    "60% zeros": lambda noise: (noise - 0.253).clip(min=0),
    "constant": np.ones_like,
    "noisy bowl": lambda noise: noise + len(noise) * np.linspace(-1, 1, len(noise)) ** 2,
}


def peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(shape: str) -> str:
    samples = 50_000 if shape == "noisy bowl" else 10_000_000
    vx.extremes(vx.models.random_walk(1000, seed=0))  # starts the threads
    before = peak_bytes() + 8 * samples
    series = SHAPES[shape](np.random.default_rng(0).standard_normal(samples))
    report = min(timeit.repeat(lambda: vx.extremes(series), number=1, repeat=2))
    degrees = min(timeit.repeat(lambda: vx.degrees(series), number=1, repeat=2))
    figures = f"{degrees:.2f} | {report:.2f} | {report / degrees:.1f}"
    return f"| {shape} | {samples:,} | {figures} | {(peak_bytes() - before) / samples:.0f} |"


if __name__ == "__main__":
    print("| Series | Samples | Degrees, s | Report, s | Ratio | Bytes a sample |")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for line in fresh.map(measure, SHAPES):
            print(line)
