"""``vet_catalog``: every signal of a list."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from astropy.table import Table

from ..inputs.curves.given_units import GivenUnits
from ..inputs.lists.known_signals import read_known, tables_of
from ..inputs.lists.signal_list import entries_of, folder_of
from ..inputs.lists.signal_rows import SignalList, read_rows
from ..lpp.map import LPPMap
from ..output.text import as_unicode
from ..thresholds import Thresholds
from ..vae.autoencoder import Autoencoder
from ..vetting.methods import DEFAULT_RESULTS, Methods
from .own_columns import own_columns
from .rows import Vetting
from .run import Run
from .site.folder import site_path


def vet_catalog(
    signals: SignalList,
    output: str | Path | None = None,
    *,
    folder: str | Path | None = None,
    known: SignalList | Sequence[SignalList] | None = None,
    reports: str | Path | None = None,
    results: Sequence[str] | str = DEFAULT_RESULTS,
    n_jobs: int | None = None,
    refine: bool = True,
    validate: bool = False,
    thresholds: Thresholds | None = None,
    prior: float | tuple[float, float] = 0.5,
    lpp_map: str | Path | LPPMap = "kepler",
    model: str | Path | Autoencoder = "multiview",
    detrend: str | None = "default",
    time_format: str | None = None,
    flux_unit: str | None = None,
    progress: bool = True,
    summary: bool | None = None,
) -> Table:
    """Vet many signals. Each star is read once, and its other signals are excluded.

    Parameters
    ----------
    signals : path, Table, DataFrame or list
        Rows with ``file``, ``period``, ``epoch_time`` and ``duration_hours``, and optionally
        ``name``, ``time_format``, ``flux_unit``, ``star_radius``, ``star_logg`` and ``star_teff``.
        ``file`` may hold light curves themselves. A table from the NASA Exoplanet Archive or
        ExoFOP will do as it is, and so will a table of results or a list of ``(lc, ephemeris)``.
        A row with no ephemeris is searched.
    output : path, optional
        A ``.ecsv``, ``.csv``, ``.fits`` or ``.parquet`` file. With one, a killed run resumes.
        If every row fails, nothing is written.
    folder : path, optional
        Where the files are. By default beside the list, or else the working directory.
    known : path, Table or DataFrame, or a list of these, optional
        Tables of TOIs, KOIs, planets or binaries. The column ``known`` then says whether a signal
        is the "same" as one of them, an "alias" of it, the echo of a "nearby" one, or "new".
    reports : path, optional
        A folder for a static site: a page for each signal, and a ranked ``index.html``.
    results : sequence of str
        Any of "likeness", "probabilities", "embedding", "fit" and "view" (the global view).
    validate : bool
        Whether the planet candidates of known stars get the columns ``fpp``, ``fpp_err`` and
        ``p_binary``, as `Report.validate` gives them without any follow-up.
    n_jobs : int, optional
        Workers, as in joblib: -1 for all cores. For a Dask cluster, call this inside
        ``joblib.parallel_config(backend="dask")``.
    refine, thresholds, prior, lpp_map, model, detrend
        As for `vet`.
    time_format, flux_unit : str, optional
        As for `read`, where neither the row nor the file says.
    progress : bool
        Show a progress bar.
    summary : bool, optional
        Print the counts by verdict at the end. By default, if there is a progress bar.

    Returns
    -------
    astropy.table.Table
        One row per signal, in the order given, with the list's own columns at the end. A row
        that failed says why in ``error``.
    """
    methods = Methods.chosen(prior, lpp_map, model, detrend, results, refine, thresholds)
    listed = read_rows(signals)
    units = GivenUnits(time_format, flux_unit)
    files = folder_of(signals, folder)
    entries = [entry.assuming(units) for entry in entries_of(listed, files, folder is not None)]
    run = Run(
        entries,
        Vetting(methods, None if reports is None else site_path(reports), validate=validate),
        methods.description | {"validate": bool(validate)},
        unit="signal",
        notes={"skipped_comments": listed.comments, "omission": as_unicode(files.omission)},
        inputs=(signals, lpp_map, model, *tables_of(known)),
        known=read_known(known),
        own_columns=partial(own_columns, listed),
    )
    return run.table(output, n_jobs, progress, summary)
