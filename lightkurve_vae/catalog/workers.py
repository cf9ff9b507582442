"""Sharing stars among workers, and skipping those that an earlier run finished."""

import gc
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor

from joblib import Parallel, delayed, effective_n_jobs

from ..inputs.lists.signal_list import Entry, Row
from .journal import Journal
from .rows import Vetting

# Enough to hide the cost of a task and of a write to the journal. A kill loses about a second.
_MOST_STARS_PER_TASK = 8
# A LightCurve refers to itself, so only the garbage collector frees it, and left to itself that
# lets hundreds of megabytes pile up. A collection this often costs about 2% of the time.
_TASKS_PER_COLLECTION = 20
_WATCH_SECONDS = 0.5


def each_star(
    stars: list[list[Entry]], work: Vetting, journal: Journal | None, n_jobs: int | None
) -> Iterator[tuple[list[Entry], list[Row]]]:
    """Each star with its rows, as it is finished."""
    waiting = []
    for star in stars:
        key = journal.key(star) if journal else ""
        if journal and (stored := journal.get(key)) and work.is_whole(stored):
            yield star, stored
        else:
            waiting.append((key, star))
    size = min(len(waiting) // (4 * effective_n_jobs(n_jobs)) + 1, _MOST_STARS_PER_TASK)
    tasks = [waiting[start : start + size] for start in range(0, len(waiting), size)]

    workers = Parallel(
        n_jobs,
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
    )
    try:
        for number, found in workers(
            delayed(_task)(i, work, [star for _, star in task]) for i, task in enumerate(tasks)
        ):
            keys, finished = zip(*tasks[number], strict=True)
            if journal:
                journal.add(dict(zip(keys, found, strict=True)))
            yield from zip(finished, found, strict=True)
    except Exception as error:
        # Dask is optional, so its KilledWorker cannot be imported here.
        if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
            raise
        cure = "The finished rows are kept: run it again to resume" if journal else "Run it again"
        raise ChildProcessError(
            f"A worker was killed, perhaps for lack of memory. {cure}, with a smaller n_jobs."
        ) from error


def _end_with_parent(parent: int) -> None:
    """A run that is killed cannot stop its local workers, so each watches for that itself."""

    def watch() -> None:
        # An orphan gets a new parent, except on Windows, where it has a handle to wait on.
        if os.name == "nt" and (process := multiprocessing.parent_process()):
            process.join()
        else:
            while os.getppid() == parent:
                time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _task(number: int, work: Vetting, stars: list[list[Entry]]) -> tuple[int, list[list[Row]]]:
    if number and number % _TASKS_PER_COLLECTION == 0:
        gc.collect()
    return number, [work(star) for star in stars]
