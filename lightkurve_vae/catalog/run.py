"""``vet_catalog``: every signal of a list, on any number of workers."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from astropy.table import Table
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from ..inputs.protect import checked_target
from ..inputs.signal_list import Entry, Row, read_entries
from ..models.archive import FORMAT_VERSION
from ..search.listed_signals import by_star
from ..version import __version__
from ..vetting.methods import DEFAULT_RESULTS, Methods
from .journal import Journal
from .output import as_table, checked_output, write
from .rows import columns, vet_stars

_MOST_STARS_PER_TASK = 16


def vet_catalog(
    signals: Any,
    output: str | Path | None = None,
    *,
    folder: str | Path | None = None,
    results: Any = DEFAULT_RESULTS,
    n_jobs: int | None = None,
    prior: Any = 0.5,
    lpp_map: Any = "kepler",
    model: Any = "s-vrae",
    detrend: str | None = "default",
    progress: bool = True,
) -> Table:
    """Vet many signals. Each star is read once, and its other signals are excluded.

    Parameters
    ----------
    signals : path, Table, DataFrame or list
        Rows with ``file``, ``period``, ``epoch_time`` and ``duration_hours``, and optionally
        ``name``, ``time_format`` and ``flux_unit``. ``file`` may hold light curves themselves.
        A KOI, TCE or TOI table will do as it is, and so will a list of ``(lc, ephemeris)``.
        A row with no ephemeris is searched.
    output : path, optional
        A ``.ecsv``, ``.csv``, ``.fits`` or ``.parquet`` file. With one, a killed run resumes.
    folder : path, optional
        Where the files are. By default beside the list, or else the working directory.
    results : sequence of str
        Any of "likeness", "probabilities", "embedding", "fit" and "view" (the global view).
    n_jobs : int, optional
        Workers, as in joblib: -1 for all cores. For a Dask cluster, call this inside
        ``joblib.parallel_config(backend="dask")``.
    prior, lpp_map, model, detrend
        As for `vet`.
    progress : bool

    Returns
    -------
    astropy.table.Table
        One row per signal, in the order given. A row that failed says why in ``error``.
    """
    methods = Methods.chosen(prior, lpp_map, model, detrend, results)
    target = None if output is None else checked_output(output)
    entries = read_entries(signals, folder)
    if target:
        checked_target(target, [signals, *(path for entry in entries for path in entry.paths)])
    settings = methods.description | {"version": __version__, "format_version": FORMAT_VERSION}
    rows: dict[int, Row] = {entry.row: {"error": entry.error} for entry in entries if entry.error}
    with ExitStack() as stack:
        journal = stack.enter_context(closing(Journal(target, settings))) if target else None
        bar = stack.enter_context(
            tqdm(total=len(entries), initial=len(rows), unit="signal", disable=not progress)
        )
        for finished in _run(by_star(entries), methods, journal, n_jobs):
            rows |= finished
            bar.update(len(finished))
    for entry in entries:
        rows[entry.row] |= {"file": entry.file} | ({"name": entry.name} if entry.name else {})
    table = as_table(
        [rows[entry.row] for entry in entries], columns(methods), {"lightkurve_vae": settings}
    )
    if target and journal:
        write(table, target)
        journal.path.unlink()
    return table


def _run(
    stars: list[list[Entry]], methods: Methods, journal: Journal | None, n_jobs: int | None
) -> Iterator[dict[int, Row]]:
    waiting = []
    for star in stars:
        key = journal.key(star) if journal else ""
        if journal and (stored := journal.get(key)):
            yield {entry.row: row for entry, row in zip(star, stored, strict=True)}
        else:
            waiting.append((key, star))
    size = min(len(waiting) // (4 * effective_n_jobs(n_jobs)) + 1, _MOST_STARS_PER_TASK)
    tasks = [waiting[start : start + size] for start in range(0, len(waiting), size)]

    workers = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    for number, rows in workers(
        delayed(_task)(i, [star for _, star in task], methods) for i, task in enumerate(tasks)
    ):
        if journal:
            journal.add({key: [rows[entry.row] for entry in star] for key, star in tasks[number]})
        yield rows


def _task(number: int, stars: list[list[Entry]], methods: Methods) -> tuple[int, dict[int, Row]]:
    return number, vet_stars(stars, methods)
