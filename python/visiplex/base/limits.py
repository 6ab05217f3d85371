"""The sizes past which a call is refused at once."""

from visiplex.base.errors import InputError

SAMPLES = 2_000_000_000  # of one series; degrees and row numbers are 32-bit
LAYERS = 5_000  # series in a multiplex, whose pairs grow as the square
WINDOWS = 5_000_000
EDGES = 100_000_000  # the default of max_edges; an edge takes 16 bytes
PENETRABLE = 1_000


def check_samples(count: int) -> None:
    if count > SAMPLES:
        raise InputError(
            f"a series may have {SAMPLES:,} samples, and this one has {count:,}. Cut it in parts."
        )
