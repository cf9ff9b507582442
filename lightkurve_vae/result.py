"""What all results share: an ephemeris, warnings and two reprs."""

from dataclasses import dataclass, replace
from html import escape
from typing import Self

from .inputs.ephemeris import Ephemeris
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

    def summary(self) -> str:
        raise NotImplementedError

    def rows(self) -> dict[str, str]:
        raise NotImplementedError

    def ephemeris_rows(self) -> dict[str, str]:
        ephemeris, epoch = self.ephemeris, self.ephemeris.epoch_time
        return {
            "Period": f"{ephemeris.period.value:.8g} d",
            "Epoch": f"{epoch.value:.5f} {epoch.format.upper()}",
            "Duration": f"{ephemeris.duration.value * 24:.3g} h",
        }

    def __repr__(self) -> str:
        cautions = "".join(f" Warning: {warning}" for warning in self.warnings)
        return f"<{type(self).__name__}: {self.summary()}.{cautions}>"

    def _repr_html_(self) -> str:
        title = f"{type(self).__name__} {self.target}".strip()
        cautions = [f"Warning: {warning}" for warning in self.warnings]
        rows = html_table(self.rows() | self.ephemeris_rows())
        return f"<div><b>{escape(title)}</b>{rows}{html_list(cautions)}</div>"


def html_table(rows: dict[str, str]) -> str:
    cell = 'style="text-align:left"'
    body = "".join(
        f"<tr><th {cell}>{escape(name)}</th><td {cell}>{escape(value)}</td></tr>"
        for name, value in rows.items()
    )
    return f"<table>{body}</table>"


def html_list(items: list[str] | tuple[str, ...]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>" if items else ""
