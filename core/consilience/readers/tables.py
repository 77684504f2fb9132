"""The one reader of delimited text. Every cell stays text."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from consilience.errors import InvalidInputError

DELIMITERS = "\t,;| "
SAMPLE_LINES = 50
MAX_LINE_LENGTH = 1 << 20


@dataclass(frozen=True)
class Table:
    """A file's wanted columns, trimmed, without its blank rows."""

    path: Path
    columns: dict[str, pa.ChunkedArray]
    width: int
    has_header: bool
    delimiter: str
    skipped_lines: int

    def error(self, row: int, cause: str) -> InvalidInputError:
        """An error that names the line on which a row stands."""
        lines = islice(enumerate(_lines(self.path), start=1), self.skipped_lines, None)
        filled = (number for number, line in lines if not _is_blank(line, self.delimiter))
        return InvalidInputError(f"{self.path}, line {next(islice(filled, row, None))}: {cause}")

    def require_filled(self, *names: str) -> None:
        for name in names:
            if (row := pc.index(self.columns[name], "").as_py()) >= 0:
                raise self.error(row, f"the {name} is empty")


def read_table(path: Path, patterns: Mapping[str, str], required: int) -> Table:
    """Read the columns whose headings match `patterns`; the first `required` of them must be there.

    The header is the first line that names all required columns, and lines above it are taken as a title. Without
    such a line, the columns are the file's first ones, in the order of `patterns`.
    """
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path} is a folder or a pipe; a table must be a file")
    sample = list(islice(_lines(path), SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        raise InvalidInputError(f"{path} is empty")
    if header := _find_header(sample, patterns, required):
        skipped, delimiter, width, places = header
    else:
        skipped = 0
        delimiter, width = _guess_delimiter(sample, required)
        if width < required:
            expected = ", ".join(list(patterns)[:required])
            raise InvalidInputError(f"{path} needs the columns {expected}, separated by tabs, commas or semicolons")
        places = dict(zip(patterns, range(width), strict=False))
    cells = _parse(path, delimiter, width, skipped)
    table = Table(path, {name: cells[place] for name, place in places.items()}, width, bool(header), delimiter, skipped)
    for column in cells:
        if (row := pc.index(pc.match_substring(column, "\n"), True).as_py()) >= 0:
            raise table.error(row, "a quoted cell runs past the end of the line")
    return table


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InvalidInputError(f"{path} does not exist") from None
    except (UnicodeDecodeError, OSError, pa.ArrowInvalid, csv.Error) as error:
        if isinstance(error, UnicodeDecodeError) or "UTF8" in str(error):
            raise InvalidInputError(f"{path} is not UTF-8 text; save it as UTF-8 TSV or CSV") from None
        raise InvalidInputError(f"{path} cannot be read: {error}") from None


def _lines(path: Path) -> Iterator[str]:
    with _reading(path), io.TextIOWrapper(pa.input_stream(path), encoding="utf-8-sig") as text:
        while line := text.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                raise InvalidInputError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters")
            yield line.rstrip("\n")


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter))
    except csv.Error:
        return [line]


def _is_blank(line: str, delimiter: str) -> bool:
    return not any(cell.strip() for cell in _split(line, delimiter))


def _find_header(
    sample: Sequence[str], patterns: Mapping[str, str], required: int
) -> tuple[int, str, int, dict[str, int]] | None:
    """The header's line number, delimiter and width, and the place of each column that it names."""
    for number, line in enumerate(sample, start=1):
        for delimiter in DELIMITERS:
            headings = [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in _split(line, delimiter)]
            places = {}
            for name, pattern in patterns.items():
                if matches := [place for place, heading in enumerate(headings) if re.fullmatch(pattern, heading)]:
                    places[name] = matches[0]
            # Words of a title are no header, so spaces separate headings only when every word is one.
            if set(list(patterns)[:required]) <= set(places) and (delimiter != " " or len(places) == len(headings)):
                return number, delimiter, len(headings), places
    return None


def _guess_delimiter(sample: Sequence[str], required: int) -> tuple[str, int]:
    """The delimiter that splits most lines into one number of cells, and that number."""
    guesses = []
    for delimiter in DELIMITERS:
        widths = [len(_split(line, delimiter)) for line in sample if not _is_blank(line, delimiter)] or [0]
        width = max(widths, key=widths.count)
        guesses.append(
            ((width >= required, delimiter == "\t", delimiter != " ", widths.count(width)), delimiter, width)
        )
    return max(guesses, key=lambda guess: guess[0])[1:]


def _parse(path: Path, delimiter: str, width: int, skipped: int) -> list[pa.ChunkedArray]:
    ragged: list[Any] = []

    def on_ragged_row(row: Any) -> str:
        if _is_blank(row.text, delimiter):
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(place) for place in range(width)]
    if not any(line.strip() for line in islice(_lines(path), skipped, None)):
        return [pa.chunked_array([], pa.string()) for _ in names]
    try:
        with _reading(path):
            parsed = pyarrow.csv.read_csv(
                path,
                pyarrow.csv.ReadOptions(column_names=names, skip_rows=skipped, block_size=4 * MAX_LINE_LENGTH),
                pyarrow.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=on_ragged_row),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
    except InvalidInputError:
        if not ragged:
            raise
        first, *more = ragged[0].text.splitlines()
        number = next((n for n, line in enumerate(_lines(path), start=1) if line == first), "?")
        cause = "a quote is not closed" if more else f"expected {width} cells, found {ragged[0].actual_columns}"
        raise InvalidInputError(f"{path}, line {number}: {cause}") from None
    cells = [pc.utf8_trim_whitespace(column) for column in parsed.columns]
    filled = reduce(pc.or_, (pc.not_equal(column, "") for column in cells))
    return cells if pc.all(filled).as_py() else [column.filter(filled) for column in cells]
