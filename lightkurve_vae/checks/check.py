"""The record of one test of a signal."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..inputs.warnings import Warnings


@dataclass(frozen=True, kw_only=True)
class Check:
    """The outcome of one test. A failed check need not reject: planets have timing variations.

    Attributes
    ----------
    name : str
    passed : bool or None
        None if the data cannot tell.
    value, threshold : float or None
        What was measured, and where the check draws its line.
    message : str
        What was found or why it was not tested, as a sentence.
    noteworthy : bool
        Whether the message is a warning although the check did not fail.
    """

    name: str
    passed: bool | None
    value: float | None = None
    threshold: float | None = None
    message: str
    noteworthy: bool = False

    def __post_init__(self) -> None:
        # NumPy's False is not Python's, and users test with `is`.
        for name, kind in (("passed", bool), ("value", float), ("threshold", float)):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, kind(given))

    @property
    def failed(self) -> bool:
        return self.passed is False

    @property
    def outcome(self) -> str:
        """One of "pass", "fail" and "not tested"."""
        return "not tested" if self.passed is None else "pass" if self.passed else "fail"


def warnings_of(checks: Iterable[Check]) -> Warnings:
    return {check.name: check.message for check in checks if check.failed or check.noteworthy}


def without_dip(name: str) -> Check:
    return Check(name=name, passed=None, message="There is no dip to test.")


def on_ready_fold(name: str) -> Check:
    return Check(name=name, passed=None, message="A ready-made fold shows no single transits.")


def undecided(name: str, finding: str, cause: str) -> Check:
    """For a ``finding`` that another ``cause`` gives real planets too."""
    message = f"{finding}, but {cause} can cause that."
    return Check(name=name, passed=None, message=message, noteworthy=True)
