"""Columns in which each distinct cell stands once, so that checking and cleaning ten million costs little."""

import unicodedata
from collections.abc import Mapping, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Bools, Ints


class Piece(NamedTuple):
    """Some rows of a table."""

    columns: Mapping[str, pa.ChunkedArray]
    """Text, as it stands in the file."""
    lines: Sequence[int]
    """Where each row starts, from 0."""
    height: int
    """The number of lines, blank ones too."""


class Lines:
    """On which line of its file each row starts. Most pieces have a row on each line, so theirs take no memory."""

    def __init__(self) -> None:
        self._pieces: list[tuple[int, Sequence[int]]] = []
        self._dropped: list[Bools] = []
        self.next = 1

    def add(self, piece: Piece) -> None:
        self._pieces.append((self.next, piece.lines))
        self.next += piece.height

    def without(self, rows: Bools) -> Lines:
        fewer = copy(self)
        fewer._dropped = [rows, *self._dropped]
        return fewer

    def __getitem__(self, row: int) -> int:
        for rows in self._dropped:
            row = int(np.flatnonzero(~rows)[row])
        for first, lines in self._pieces:
            if row < len(lines):
                return first + lines[row]
            row -= len(lines)
        raise IndexError(row)


class LineError(Exception):
    """What is wrong on a line of a piece."""

    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


def encoded(cells: pa.ChunkedArray) -> pa.DictionaryArray:
    """Trimmed, and without the quotes around a whole cell."""
    chunks = cells.dictionary_encode().chunks or [constant("", 0)]
    texts = pc.ascii_trim_whitespace(raw := chunks[-1].dictionary)
    if pc.any(odd := pc.invert(pc.ascii_is_printable(texts))).as_py():
        # macOS writes é as two characters, and fixed-width exports pad with NUL.
        mended = [unicodedata.normalize("NFC", own.strip("\0").strip()) for own in texts.filter(odd).to_pylist()]
        texts = pc.replace_with_mask(texts, odd, pa.array(mended, pa.string()))
    if pc.any(pc.starts_with(texts, '"')).as_py():
        inner = pc.utf8_trim_whitespace(pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"'))
        texts = pc.if_else(pc.match_substring_regex(texts, '^"([^"]|"")*"$'), inner, texts)
    column = coded(pa.concat_arrays([own.indices for own in chunks]), texts)
    return column if texts.equals(raw) else concatenated([column])


def coded(codes: Ints | pa.Array, texts: pa.Array | Sequence[str]) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string()), safe=False)


def constant(text: str, count: int) -> pa.DictionaryArray:
    return coded(np.zeros(count, np.int32), [text])


def concatenated(columns: Sequence[pa.DictionaryArray]) -> pa.DictionaryArray:
    """One column, whose dictionary holds each text once."""
    texts = pa.concat_arrays([pa.array([], pa.string()), *(own.dictionary for own in columns)]).dictionary_encode()
    starts = np.cumsum([0, *(len(own.dictionary) for own in columns)])
    codes = [texts.indices[start:].take(own.indices) for start, own in zip(starts, columns, strict=False)]
    return coded(pa.concat_arrays([pa.array([], pa.int32()), *codes]), texts.dictionary)


def first_rows(numbers: Ints, among: Ints | None = None) -> Ints:
    """Each number's first row, of all or `among` some. One that has none gets the number of rows."""
    rows = np.arange(len(numbers), dtype=np.int32) if among is None else among
    first = np.full(numbers.max(initial=-1) + 1, len(numbers), rows.dtype)
    np.minimum.at(first, numbers if among is None else numbers[among], rows)
    return first


def where(column: pa.DictionaryArray, pattern: str) -> Bools:
    """The rows whose cell has a match, in any letter case."""
    marks = pc.match_substring_regex(column.dictionary, pattern, ignore_case=True).to_numpy(False)
    return marks[column.indices.to_numpy()] if marks.any() else np.zeros(len(column), bool)


def equal(column: pa.DictionaryArray, text: str) -> Bools:
    marks = pc.equal(column.dictionary, text).to_numpy(False)
    return marks[column.indices.to_numpy()] if marks.any() else np.zeros(len(column), bool)


def filtered(column: pa.DictionaryArray, kept: Bools) -> pa.DictionaryArray:
    """Some rows, with a dictionary of their texts alone."""
    used = column.indices.filter(kept).dictionary_encode()
    return coded(used.indices, column.dictionary.take(used.dictionary))
