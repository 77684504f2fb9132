"""Printing: results on standard output, and notes on standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from consilience_workbench.cells import printable, write_rows
from consilience_workbench.cli.options import Format

Row = Mapping[str, Any]


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False))


def print_tsv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    write_rows(sys.stdout, columns, rows)


def table_lines(rows: Sequence[Row]) -> list[str]:
    """A heading and a line per row, in aligned columns with numbers to the right."""
    columns = []
    for name in rows[0]:
        cells = [name, *(_table_cell(row[name]) for row in rows)]
        numeric = any(isinstance(row[name], int | float | None) and not isinstance(row[name], bool) for row in rows)
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _table_cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 or not value else f"{value:.2g}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else printable(str(value))


def print_table(rows: Sequence[Row]) -> None:
    heading, *lines = table_lines(rows)
    print(styled(heading, BOLD), *lines, sep="\n")


BOLD, DIM, WARNING = 1, 2, 33


def styled(line: str, style: int) -> str:
    return f"\x1b[{style}m{printable(line)}\x1b[0m" if sys.stdout.isatty() else printable(line)


def width() -> int:
    """The terminal's columns. Output to a file or a pipe is never wrapped."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def print_wrapped(text: str, indent: int = 0, aside: str = "") -> None:
    """Text and then a dimmed aside: on one line if they fit, and otherwise broken between words."""
    margin = " " * indent
    if text and aside and indent + len(text) + 2 + len(aside) <= width():
        print(f"{margin}{printable(text)}  {styled(aside, DIM)}")
        return
    wrap = textwrap.TextWrapper(width(), margin, margin + "  ", break_on_hyphens=False).wrap
    print(*wrap(printable(text)), *(styled(line, DIM) for line in wrap(aside)), sep="\n")


def print_result(
    style: Format, whole: object, columns: Sequence[str], rows: Sequence[Row], shown: Sequence[Row]
) -> None:
    """The `whole` as JSON, its `rows` as TSV, or the `shown` ones as a table."""
    if style is Format.JSON:
        print_json(whole)
    elif style is Format.TSV:
        print_tsv(columns, rows)
    elif shown:
        print_table(shown)
