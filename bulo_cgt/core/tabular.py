"""Rows of values as aligned text, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Sequence
from enum import Enum

from bulo_cgt.core.checks import printable

Rows = Sequence[Sequence[object]]

_PLAIN_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_LIKE_A_DATE = re.compile(r"\d+([/:-]\d+)+")
_LATEX = {
    **{special: "\\" + special for special in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\ a bracket or a star would be read as its argument
    "*": "{*}",
    "`": "{`}",  # after ! or ? it would turn that sign upside down
}


class Verbatim(str):
    """Text that the library wrote, such as the value `+-1`, which programs must be able to read back."""


class Latex(str):
    """LaTeX that the library wrote, which is set as it stands."""


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, Enum | bool)


def cell_text(value: object) -> str:
    """A value for people to read, on one line."""
    if _is_number(value):
        return f"{value:,}"
    return "" if value is None else printable(value)


def numeric_columns(columns: Sequence[str], rows: Rows) -> list[bool]:
    """For each column, whether it holds only numbers, and so is set flush right."""
    return [all(row[i] is None or _is_number(row[i]) for row in rows) for i in range(len(columns))]


def _padded(texts: list[list[str]], flush_right: list[bool]) -> list[list[str]]:
    """Each text with spaces that bring it to the width of its column."""
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return [
        [
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(row, widths, flush_right, strict=True)
        ]
        for row in texts
    ]


def to_text(columns: Sequence[str], rows: Rows) -> str:
    texts = [[cell_text(value) for value in row] for row in (columns, *rows)]
    return "\n".join("  ".join(row).rstrip() for row in _padded(texts, numeric_columns(columns, rows)))


def _csv_field(value: object) -> str:
    """A spreadsheet takes `+-1` for a formula and `1/2` for a date, unless something stands before them.

    For our own values that is a space, which parsers skip. A user's formula gets an apostrophe, which no import trims.
    """
    text = "" if value is None else str(value)
    if not text.isprintable():
        text = "\n".join(map(printable, text.splitlines()))
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _PLAIN_NUMBER.fullmatch(text)
    if formula and not isinstance(value, Verbatim):
        return "'" + text
    is_ours = type(value) is not str
    if formula or (is_ours and _LIKE_A_DATE.fullmatch(text)):
        return " " + text
    return text


def to_csv(columns: Sequence[str], rows: Rows) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_csv_field, row) for row in (columns, *rows))
    return out.getvalue()


def markdown_text(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", cell_text(value))


def to_markdown(columns: Sequence[str], rows: Rows) -> str:
    right = numeric_columns(columns, rows)
    texts = [[markdown_text(value) for value in row] for row in (columns, *rows)]
    texts.insert(1, ["--:" if numeric else "---" for numeric in right])
    return "".join(f"| {' | '.join(row)} |\n" for row in _padded(texts, right))


def latex_text(value: object) -> str:
    if isinstance(value, Latex):
        return value
    text = "".join(_LATEX.get(character, character) for character in cell_text(value))
    if _is_number(value):
        return text.replace("-", "$-$")  # a true minus sign
    return re.sub("-(?=-)", "-{}", text)  # two hyphens would be set as a dash


def to_latex(columns: Sequence[str], rows: Rows, alignment: str | None = None) -> str:
    """A `tabular` that needs no package. By default numbers are flush right, and all else flush left."""
    alignment = alignment or "".join("r" if numeric else "l" for numeric in numeric_columns(columns, rows))
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (columns, *rows))
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
