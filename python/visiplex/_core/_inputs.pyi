from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

def first_disorder(times: NDArray[Any], starts: NDArray[np.int64] | None) -> int | None: ...
def unpack(column: pl.Series, values: NDArray[Any]) -> NDArray[np.bool_] | None: ...
