"""The one reader of delimited text. Every cell stays text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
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
SAMPLE_LINES = 100
MAX_LINE_LENGTH = 1 << 20
NUMBER = r"^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
FREE_TEXT = "notes"
"""The one column whose cells may have several lines. Elsewhere that is a stray quote, which would swallow rows."""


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

    def rows(self) -> Iterator[dict[str, str]]:
        return (row for batch in pa.table(self.columns).to_batches(10_000) for row in batch.to_pylist())

    def require_filled(self, *names: str) -> None:
        for name in names:
            if (row := pc.index(self.columns[name], "").as_py()) >= 0:
                raise self.error(row, f"the {name} is empty")


def read_table(path: Path, patterns: Mapping[str, str], required: int) -> Table:
    """Read the columns whose headings match `patterns`; the first `required` of them must be there.

    The header is the first line that names all required columns, and lines above it are taken as a title. Without
    such a line, the columns are the file's first ones, in the order of `patterns`.
    """
    sample = _sample(path)
    if header := _find_header(sample, patterns, required):
        skipped, delimiter, width, places = header
    elif any("\ufffd" in line for line in sample):
        raise _not_utf8(path)
    else:
        skipped = 0
        delimiter, width = _guess_delimiter(sample, required)
        if width < required:
            expected = ", ".join(list(patterns)[:required])
            raise InvalidInputError(f"{path} needs the columns {expected}, separated by tabs, commas or semicolons")
        places = dict(zip(patterns, range(width), strict=False))
    cells = _parse(path, delimiter, width, skipped, places.values())
    table = Table(path, {name: cells[place] for name, place in places.items()}, width, bool(header), delimiter, skipped)
    for column in (column for place, column in enumerate(cells) if place != places.get(FREE_TEXT)):
        if (row := pc.index(pc.match_substring(column, "\n"), True).as_py()) >= 0:
            raise table.error(row, "a quoted cell runs past the end of the line")
    return table


def has_header(path: Path, patterns: Mapping[str, str], required: int) -> bool:
    """Whether `read_table` would find its header, without reading the whole file."""
    return bool(_find_header(_sample(path), patterns, required))


def _sample(path: Path) -> list[str]:
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path} is a folder or a pipe; a table must be a file")
    sample = list(islice(_lines(path), SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        raise InvalidInputError(f"{path} is empty")
    return sample


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a failure to read into an error that names the file."""
    try:
        yield
    except FileNotFoundError:
        raise InvalidInputError(f"{path} does not exist") from None
    except (OSError, pa.ArrowInvalid, csv.Error, zipfile.BadZipFile, zlib.error, EOFError) as error:
        if "UTF8" in str(error):
            raise _not_utf8(path) from None
        raise InvalidInputError(f"{path} cannot be read: {error}") from None


def _not_utf8(path: Path) -> InvalidInputError:
    return InvalidInputError(f"{path} is not UTF-8 text; save it as UTF-8 TSV or CSV")


def _lines(path: Path) -> Iterator[str]:
    with reading(path), io.TextIOWrapper(pa.input_stream(path), encoding="utf-8-sig", errors="replace") as text:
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
            if not set(list(patterns)[:required]) <= set(places):
                continue
            if len(headings) == 1 and any(above.strip() for above in sample[: number - 1]):
                continue  # In a single column, what stands above may as well be entries.
            spaced = len(places) == len(headings) or (required > 1 and _is_spaced(sample[number:], len(headings)))
            if delimiter != " " or spaced:
                return number, delimiter, len(headings), places
    return None


def _is_spaced(rows: Sequence[str], width: int) -> bool:
    """Whether the rows below a line show it to be a header with spaces between its cells, and not a title."""
    return {len(row.split(" ")) for row in rows if row} == {width} and not re.search("[\t,;|]", "".join(rows))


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


def _parse(path: Path, delimiter: str, width: int, skipped: int, wanted: Collection[int]) -> list[pa.ChunkedArray]:
    """All columns. Only the wanted ones need be UTF-8: MEDI's descriptions, for one, are Latin-1."""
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
        with reading(path):
            parsed = pyarrow.csv.read_csv(
                path,
                pyarrow.csv.ReadOptions(column_names=names, skip_rows=skipped, block_size=4 * MAX_LINE_LENGTH),
                pyarrow.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=on_ragged_row),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            for place in wanted:
                parsed.column(place).validate(full=True)
    except InvalidInputError:
        if not ragged:
            raise
        first, *more = ragged[0].text.splitlines()
        number = next((n for n, line in enumerate(_lines(path), start=1) if line == first), "?")
        cause = "a quote is not closed" if more else f"expected {width} cells, found {ragged[0].actual_columns}"
        raise InvalidInputError(f"{path}, line {number}: {cause}") from None
    cells = [
        (pc.utf8_trim_whitespace if place in wanted else pc.ascii_trim_whitespace)(column)
        for place, column in enumerate(parsed.columns)
    ]
    filled = reduce(pc.or_, (pc.not_equal(column, "") for column in cells))
    return cells if pc.all(filled).as_py() else [column.filter(filled) for column in cells]
