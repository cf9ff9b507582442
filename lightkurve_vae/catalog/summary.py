"""A few lines on how a run went."""

from collections import Counter

import numpy as np
from astropy.table import Table

from ..vetting.table import SEPARATOR
from ..vetting.verdict import CANDIDATE
from .known import ALIAS, NEARBY, NEW, SAME

_MOST_FAILURES_SHOWN = 5


def summary_of(table: Table) -> str:
    """The counts by verdict, what was flagged or skipped, and the first failures."""
    run, failed = table.meta["lightkurve_vae"], table[table["error"] != ""]
    of_which = f"of which {len(failed):,} failed"
    if "stars" in run:
        found = int(np.count_nonzero(~np.ma.getmaskarray(table["signal"])))
        lines = [f"{_count(run['stars'], 'star')}, {of_which}; {_count(found, 'signal')}."]
    else:
        lines = [f"{_count(len(table), 'signal')}, {of_which}."]
    counts = Counter(filter(None, table["verdict"] if "verdict" in table.colnames else []))
    if "known" in table.colnames:
        is_new = (table["known"] == NEW) & (table["verdict"] == CANDIDATE if counts else False)
        counts["already known"] = int(np.isin(table["known"], [SAME, ALIAS, NEARBY]).sum())
        counts["new, among the planet candidates"] = int(is_new.sum())
        missed = {name for cell in table["known_missed"] for name in cell.split(SEPARATOR) if name}
        counts["known signals of these stars were not found"] = len(missed)
    counts["flagged as contamination"] = int(np.ma.filled(table["contamination"], 0).sum())
    counts["lines of the list skipped as comments"] = run.get("skipped_comments", 0)
    lines += [f"{count:8,}  {what}" for what, count in counts.items() if count]
    if len(failed) == len(table):
        lines.append("Every row failed, so nothing was written.")
    for row in failed[:_MOST_FAILURES_SHOWN]:
        lines.append(f"Failed: {row['name'] or row['file']}: {row['error']}")
    if len(failed) > _MOST_FAILURES_SHOWN:
        lines.append(f"{len(failed) - _MOST_FAILURES_SHOWN:,} more failed: see the 'error' column.")
    return "\n".join(filter(None, [*lines, run.get("omission")]))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
