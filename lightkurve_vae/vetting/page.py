"""A report on one sheet, for a figure, a PNG or a PDF."""

from typing import TYPE_CHECKING

from ..plots.sheet import Cell, Sheet
from ..plots.style import DATA, DOUBT_TEXT, FAIL_TEXT, INK, PASS_TEXT
from .panels import CURVE_HEIGHT, PANEL_HEIGHT, light_curve_rows, panel_rows, verdict_color
from .words import NEIGHBOURS_TITLE, NOT_VALIDATED_TITLE, Words, neighbour_rows

if TYPE_CHECKING:
    from .report import Report

# In characters. A group of numbers with a name this long gives its names more room.
_LONG_NAME = 17
_OUTCOME_COLORS = {"pass": PASS_TEXT, "fail": FAIL_TEXT, "not tested": DATA}


def report_sheet(report: "Report") -> Sheet:
    sheet, words = Sheet(), Words.of(report)
    sheet.title(report.headline, verdict_color(report.verdict))
    for line in words.lead:
        sheet.line(Cell(line))
    sheet.skip()
    opening, *others = panel_rows(report)
    sheet.row(opening, PANEL_HEIGHT)
    _checks_and_warnings(sheet, words)
    _numbers(sheet, words)
    if words.not_validated:
        sheet.heading(NOT_VALIDATED_TITLE)
    for reason in words.not_validated:
        sheet.line(Cell("•", 0.015), Cell(reason, 0.985))
    sheet.skip()
    for row in light_curve_rows(report):
        sheet.row(row, CURVE_HEIGHT)
    for row in others:
        sheet.row(row, PANEL_HEIGHT)
    _neighbours(sheet, neighbour_rows(report))
    sheet.skip()
    for line in words.small_print:
        sheet.line(Cell(line, color=DATA))
    return sheet


def _checks_and_warnings(sheet: Sheet, words: Words) -> None:
    sheet.heading("Checks")
    for outcome, names, message, noteworthy in words.checks:
        color = FAIL_TEXT if outcome == "fail" else DOUBT_TEXT if noteworthy else INK
        sheet.line(
            Cell(outcome, 0.08, _OUTCOME_COLORS[outcome], bold=True),
            Cell(names, 0.14, color),
            Cell(message, 0.78, color),
        )
    if words.warnings:
        sheet.heading("Warnings")
    for warning in words.warnings:
        sheet.line(Cell("•", 0.015), Cell(warning, 0.985, DOUBT_TEXT))


def _numbers(sheet: Sheet, words: Words) -> None:
    """Each group goes in the column that is shortest so far."""
    columns = sheet.columns(3)
    for title, rows in words.numbers.items():
        column = min(columns, key=lambda each: each.bottom)
        column.heading(title)
        share = 0.33 if max(map(len, rows)) < _LONG_NAME else 0.56
        for name, value in rows.items():
            column.line(Cell(name, share, DATA), Cell(value, 1 - share))


def _neighbours(sheet: Sheet, rows: list[tuple[str, ...]]) -> None:
    if rows:
        sheet.heading(NEIGHBOURS_TITLE)
    for row in rows:
        sheet.line(*(Cell(cell, 0.15, DATA if row is rows[0] else INK) for cell in row))
