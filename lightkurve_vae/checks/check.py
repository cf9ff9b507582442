"""The record of one test of a signal."""

from dataclasses import dataclass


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
    """

    name: str
    passed: bool | None
    value: float | None = None
    threshold: float | None = None
    message: str

    @property
    def failed(self) -> bool:
        return self.passed is False

    @property
    def outcome(self) -> str:
        """One of "pass", "fail" and "not tested"."""
        return "not tested" if self.passed is None else "pass" if self.passed else "fail"
