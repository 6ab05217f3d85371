"""Pickles Polars' objects without its threads, which a forked process lacks."""

import io
import pickle
import threading
import time
from concurrent.futures import Future, wait
from typing import Any

import polars as pl

from visiplex.base.errors import ForkError

_IDLE_SECONDS = 0.25


def dumps(thing: object) -> bytes:
    _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(thing)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    """Polars calls on its threads for a column in several chunks, so we join the chunks first."""

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, pl.Series):
            return thing.rechunk().__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        if isinstance(thing, pl.DataFrame) and thing.width:
            return pl.DataFrame, (thing.get_columns(),)
        if isinstance(thing, pl.LazyFrame):
            return pickle.loads, (_unless_stuck(thing),)
        return NotImplemented


def _unless_stuck(query: pl.LazyFrame) -> bytes:
    """A query hides the chunks of its frames. If pickling goes idle, it waits for the threads."""
    pickled: Future[bytes] = Future()

    def attempt() -> None:
        try:
            pickled.set_result(pickle.dumps(query))
        except Exception as error:
            pickled.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    while True:
        spent = time.process_time()
        if wait([pickled], _IDLE_SECONDS).done:
            return pickled.result()
        if time.process_time() - spent < _IDLE_SECONDS / 100:
            raise ForkError
