"""Text as it is written out, where a spreadsheet, a FITS table or a terminal limits it."""

import os
import re
import sys

# A spreadsheet runs a cell that starts like a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
COMMENT_MARKS = "#%\\"
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))")
# Python holds a byte of a file's name that is no text as this code point plus the byte.
_RAW_BYTES = 0xDC00


def as_unicode(text: str) -> str:
    """The bytes of a file's name that are not UTF-8 become escapes such as ``\\xe9``."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def escaped(text: str, encoding: str = "ascii") -> str:
    return text.encode(encoding, "backslashreplace").decode(encoding)


def no_formula(cell: str) -> str:
    return "'" * cell.lstrip(" ").startswith(_FORMULA_STARTS) + cell


def no_comment(first_cell: str) -> str:
    """A reader would skip a row that starts like a comment."""
    return "'" * first_cell.lstrip(" ").startswith(tuple(COMMENT_MARKS)) + first_cell


def spellings(cell: str) -> list[str]:
    """The file names that a table may have written as this cell, starting with the cell itself."""

    def unescaped(byte_offset: int) -> str:
        def character(match: re.Match[str]) -> str:
            return chr(int(match[0][2:], 16) + byte_offset * bool(match[1]))

        return _ESCAPE.sub(character, cell.removeprefix("'"))

    return list(dict.fromkeys([cell, unescaped(0), unescaped(_RAW_BYTES)]))


def show(text: str) -> None:
    """Print, whatever the terminal's encoding."""
    print(escaped(text, sys.stdout.encoding or "utf-8"))


def without_folders(text: str, *folders: str | os.PathLike[str]) -> str:
    """For a page that will be shared: these folders, and all of a path but its last name, go."""
    for folder in (os.fspath(one) for one in folders if os.path.isabs(one)):
        text = text.replace(folder + os.sep, "")
    return re.sub(r"(?<!\S)(['\"(]?)(~|[A-Za-z]:)?[/\\]([^\s/\\]+[/\\])+", r"\1", text)
