"""Keeping users' text as text."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from consilience.files import replacing

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text on one line, with nothing that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def sheet_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def from_sheet(cell: str) -> str:
    """The text that `sheet_cell` was given."""
    return cell[1:] if sheet_cell(cell[1:]) == cell else cell


def write_rows(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str = "\t") -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """TSV, or CSV where the name says so."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, columns, rows, "," if path.suffix.lower() == ".csv" else "\t")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return json.dumps(value)
    return sheet_cell(value) if isinstance(value, str) else value
