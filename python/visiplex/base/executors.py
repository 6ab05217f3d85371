"""Runs the tasks of a study, in this process or on the user's executor."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from typing import TypeVar

from visiplex.base.errors import InputError
from visiplex.base.forks import fork_safe
from visiplex.base.progress import tracked

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# On an executor, work is cut into at least this many tasks, so that each worker gets some.
LEAST_TASKS = 16


def check_executor(executor: object) -> None:
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}."
        )


def run_tasks(
    function: Callable[[_Task], _Result],
    tasks: Sequence[_Task],
    executor: Executor | None,
    label: str,
) -> Iterable[_Result]:
    """The result of each task in turn. For an executor, the function and the tasks must pickle."""
    results = map(function, tasks) if executor is None else _submitted(function, tasks, executor)
    return tracked(results, label, len(tasks))


def _submitted(
    function: Callable[[_Task], _Result], tasks: Sequence[_Task], executor: Executor
) -> Iterator[_Result]:
    waiting = deque(executor.submit(_perform, function, task) for task in tasks)
    try:
        while waiting:
            yield waiting[0].result()
            waiting.popleft()
    finally:
        for future in waiting:
            future.cancel()


@fork_safe
def _perform(function: Callable[[_Task], _Result], task: _Task) -> _Result:
    return function(task)
