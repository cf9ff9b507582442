"""What all results share: an ephemeris, warnings and two reprs."""

from dataclasses import dataclass, replace
from html import escape
from math import floor, inf, log10
from typing import Self

import astropy.units as u
from astropy.time import Time

from .inputs.ephemeris import Ephemeris
from .inputs.time_system import LEAST_FULL_JD
from .inputs.warnings import Warnings


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """
    Attributes
    ----------
    ephemeris : Ephemeris
        As it was used, including whatever was estimated.
    warnings : tuple of str
        Reasons to treat the numbers with care. Empty if there are none.
    target : str
        The star's name, if the light curve has one.
    """

    ephemeris: Ephemeris
    warnings_by_topic: Warnings
    target: str

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.warnings_by_topic.values())

    def with_warnings(self, first: Warnings) -> Self:
        return replace(self, warnings_by_topic=first | self.warnings_by_topic)

    def one_line(self) -> str:
        raise NotImplementedError

    def rows(self) -> dict[str, str]:
        raise NotImplementedError

    def ephemeris_rows(self) -> dict[str, str]:
        return describe_ephemeris(self.ephemeris)

    def __repr__(self) -> str:
        cautions = "".join(f" Warning: {warning}" for warning in self.warnings)
        return f"<{type(self).__name__}: {self.one_line()}.{cautions}>"

    def _repr_html_(self) -> str:
        title = f"{type(self).__name__} {self.target}".strip()
        cautions = [f"Warning: {warning}" for warning in self.warnings]
        rows = html_table(self.rows() | self.ephemeris_rows())
        return f"<div><b>{escape(title)}</b>{rows}{html_list(cautions)}</div>"


def describe_ephemeris(ephemeris: Ephemeris) -> dict[str, str]:
    """The period, the epoch in its own format and as a full BJD, and the duration."""
    period = f"{with_error(ephemeris.period, ephemeris.period_err, '.8g')} d"
    epoch, error = ephemeris.epoch_time, ephemeris.epoch_time_err
    rows = {"Period": f"at least {ephemeris.period.value:.4g} d" if ephemeris.single else period}
    full = epoch_bjd(ephemeris)
    if full is None or epoch.format != "jd":
        system = "in the light curve's own times" if full is None else epoch.format.upper()
        rows["Epoch"] = f"{with_error(epoch, error, '.5f')} {system}"
    if full is not None:
        rows["Epoch (BJD)"] = f"{with_error(full * u.day, error, '.5f')} {epoch.scale.upper()}"
    if ephemeris.duration is not None:
        rows["Duration"] = f"{ephemeris.duration.value * 24:.3g} h"
    return rows


def time_label(ephemeris: Ephemeris) -> str:
    """For an axis of the light curve's times."""
    labelled = epoch_bjd(ephemeris) is not None
    return f"Time ({ephemeris.epoch_time.format.upper() if labelled else 'days'})"


def epoch_bjd(ephemeris: Ephemeris) -> float | None:
    """Of a result's ephemeris. None if the light curve's times carry no label."""
    full = float(ephemeris.epoch_time.jd1 + ephemeris.epoch_time.jd2)
    return full if full > LEAST_FULL_JD else None


def with_error(
    value: u.Quantity | Time | float, error: u.Quantity | float | None, plain_format: str
) -> str:
    """To the second digit of the error, if there is one."""
    number, spread = getattr(value, "value", value), getattr(error, "value", error)
    if spread is None or not 0 < spread < inf:
        return format(number, plain_format)
    decimals = max(1 - floor(log10(spread)), 0)
    return f"{number:.{decimals}f} ± {spread:.{decimals}f}"


def html_table(rows: dict[str, str]) -> str:
    cell = 'style="text-align:left"'
    body = "".join(
        f"<tr><th {cell}>{escape(name)}</th><td {cell}>{escape(value)}</td></tr>"
        for name, value in rows.items()
    )
    return f"<table>{body}</table>"


def html_list(items: list[str] | tuple[str, ...]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>" if items else ""
