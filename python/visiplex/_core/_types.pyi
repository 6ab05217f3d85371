from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

_Samples: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None, NDArray[Any] | None]
_Rule: TypeAlias = tuple[str, int, int | None, NDArray[np.int64] | None]
_Columns: TypeAlias = list[pl.Series]
_Ticks: TypeAlias = NDArray[Any] | None
_Ints: TypeAlias = NDArray[np.int32]
_Rows: TypeAlias = NDArray[np.int64]
_Floats: TypeAlias = NDArray[np.float64]
