"""The Dask cluster that `--scheduler` names."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from visiplex.base.errors import InputError, import_extra


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        client = import_extra("distributed", "dask").Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
