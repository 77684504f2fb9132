"""The one reader of tables: delimited text, JSON Lines or Parquet. Every cell stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from consilience.arrays import Bools
from consilience.errors import InvalidInputError
from consilience.machine import in_threads
from consilience.readers import delimited, records
from consilience.readers.headings import Patterns, find_columns
from consilience.readers.pieces import LineError, Lines, Piece, concatenated, constant, encoded, equal, filtered
from consilience.readers.streams import PACKED, reading

NUMBER = r"^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
RUN = 8
_OTHER_KINDS = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "a workbook; save its sheet as UTF-8 CSV"),
    ".json": "JSON; give its tables, or name it .jsonl if it has one record on each line",
}


@dataclass(frozen=True)
class Table:
    """A file's wanted columns, trimmed, without its blank rows."""

    path: Path
    coded: Mapping[str, pa.DictionaryArray]
    lines: Lines
    width: int
    headings: Mapping[str, str]
    """As the file spells them."""

    def __len__(self) -> int:
        return len(next(iter(self.coded.values())))

    @property
    def has_header(self) -> bool:
        return bool(self.headings)

    @cached_property
    def columns(self) -> dict[str, pa.ChunkedArray]:
        return {name: pa.chunked_array([own.dictionary_decode()]) for name, own in self.coded.items()}

    def error(self, row: int, cause: str) -> InvalidInputError:
        return line_error(self.path, self.lines[row], cause)

    def rows(self) -> Iterator[dict[str, str]]:
        return (row for batch in pa.table(self.columns).to_batches(10_000) for row in batch.to_pylist())

    def require_filled(self, *names: str) -> None:
        for name in names:
            if (empty := equal(self.coded[name], "")).any():
                heading = self.headings.get(name, name)
                raise self.error(int(empty.argmax()), f"the {name} is empty" + f" ({heading})" * (heading != name))

    def without(self, rows: Bools) -> Table:
        if not rows.any():
            return self
        return replace(
            self, coded={n: filtered(own, ~rows) for n, own in self.coded.items()}, lines=self.lines.without(rows)
        )


def line_error(path: Path, line: int, cause: str) -> InvalidInputError:
    return InvalidInputError(f"{path}, {'row' if records.PARQUET.fullmatch(path.name) else 'line'} {line}: {cause}")


def read_table(path: Path, patterns: Patterns, required: int, header: bool = True) -> Table:
    """Read the columns whose headings match `patterns`; the first `required` of them must be there.

    Where text has no such header, or `header` is false, the columns are its first ones, in the order of `patterns`.
    """
    expected = ", ".join(list(patterns)[:required])
    if (names := _field_names(path)) is not None:
        if not (places := find_columns(names, patterns, required)):
            raise InvalidInputError(f"{path} needs the fields {expected}; it has {', '.join(names[:30]) or 'none'}")
        pieces, width = records.pieces(path, names, patterns), len(names)
    else:
        layout = delimited.find_layout(path, patterns, required) if header else None
        layout = layout or delimited.guess_layout(path, list(patterns), required)
        if layout.width < required:
            raise InvalidInputError(f"{path} needs the columns {expected}, separated by tabs, commas or semicolons")
        pieces, width, places, names = delimited.pieces(path, layout), layout.width, layout.places, [*layout.headings]
    headings = {name: names[place].strip(' "') for name, place in places.items() if names}
    table = Table(path, *_joined(path, places, pieces), width, headings)
    if len(table) and headings and width > 1:  # Files that were joined end to end repeat their header.
        return table.without(reduce(np.logical_and, (equal(table.coded[name], own) for name, own in headings.items())))
    return table


def has_header(path: Path, patterns: Patterns, required: int) -> bool:
    """Whether `read_table` would find its header, without reading the whole file."""
    if (names := _field_names(path)) is not None:
        return bool(find_columns(names, patterns, required))
    return bool(delimited.find_layout(path, patterns, required))


def first_cells(path: Path) -> list[str]:
    """The headings, or else the first row."""
    return _field_names(path) or delimited.first_cells(path)


def _field_names(path: Path) -> list[str] | None:
    suffix = Path(re.sub(f"{PACKED}$", "", path.name.lower())).suffix
    if suffix in _OTHER_KINDS and path.is_file():
        raise InvalidInputError(f"{path} is {_OTHER_KINDS[suffix]}")
    return records.field_names(path)


def _joined(path: Path, names: Iterable[str], pieces: Iterable[Piece]) -> tuple[dict[str, pa.DictionaryArray], Lines]:
    lines = Lines()

    def noted() -> Iterator[Piece]:
        for piece in pieces:
            lines.add(piece)
            yield piece

    try:
        with reading(path):
            waiting = filter(lambda own: len(own.lines), noted())
            runs = list(in_threads(_encoded, iter(lambda: list(islice(waiting, RUN)), [])))
    except LineError as error:
        raise line_error(path, lines.next + error.line, error.cause) from None

    def column(name: str) -> pa.DictionaryArray:
        return concatenated([own.get(name) or constant("", len(next(iter(own.values())))) for own in runs])

    names = list(dict.fromkeys([*names, *(name for own in runs for name in own)]))
    with reading(path):
        return dict(zip(names, in_threads(column, names), strict=True)), lines


def _encoded(run: Sequence[Piece]) -> dict[str, pa.DictionaryArray]:
    """The longer a run of pieces, the fewer texts are looked up again at the end."""
    columns = {}
    for name in dict.fromkeys(name for own in run for name in own.columns):
        parts = (own.columns[name].chunks if name in own.columns else [pa.repeat("", len(own.lines))] for own in run)
        columns[name] = encoded(pa.chunked_array(list(chain.from_iterable(parts)), pa.string()))
    return columns
