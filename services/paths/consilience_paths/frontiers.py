"""How many paths of each program reach each candidate, as counted or as Redis holds it.

An entry is read where it lies, with no copy: most rows then take a quarter of the bytes.
"""

from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from consilience.arrays import Array, Floats, Ints, frozen

TYPES = ("<f4", "<u2", "u1")
"""Widest first, so that each table of an entry is aligned."""
SEAL = 8
LAYOUT = 3
"""Part of every key, so that releases which pack entries differently can share a Redis."""


class Frontiers(NamedTuple):
    """Programs by candidates. Each program's row is in one of three tables."""

    types: Ints
    """By program: its table. Within that, rows stand in the order of their programs."""
    wide: Floats
    middle: Array
    narrow: Array

    @classmethod
    def of(cls, counts: Floats) -> Frontiers:
        none = (np.zeros((0, counts.shape[1]), own) for own in TYPES[1:])
        return cls(*map(frozen, (np.zeros(len(counts), np.uint8), counts, *none)))

    @property
    def nbytes(self) -> int:
        return sum(own.nbytes for own in self)

    def at(self, candidates: Ints) -> Floats:
        """Candidates by programs."""
        counts = np.empty((len(candidates), len(self.types)), np.float32)
        for number, table in enumerate(self[1:]):
            counts[:, self.types == number] = table[:, candidates].T
        return counts


def pack(key: str, counts: Floats) -> bytes:
    """A checksum of key and content, the rows of each type, then each row's type: the narrowest that holds it."""
    types = (2 - np.searchsorted([0xFF, 0xFFFF], counts.max(axis=1))).astype(np.uint8)
    rows = (counts[row].astype(own) for number, own in enumerate(TYPES) for row in np.flatnonzero(types == number))
    content = b"".join([*rows, types])
    return _seal(key, content) + content


def unpack(key: str, entry: bytes | None, shape: tuple[int, int]) -> Frontiers | None:
    """None for an entry that is absent or is not what `pack` wrote under this key."""
    if entry is None or entry[:SEAL] != _seal(key, memoryview(entry)[SEAL:]):
        return None
    tables, offset = [], SEAL
    try:
        types = np.frombuffer(entry, np.uint8, shape[0], len(entry) - shape[0])
        for own, rows in zip(TYPES, np.bincount(types, minlength=len(TYPES)).tolist(), strict=True):
            tables.append(np.frombuffer(entry, own, rows * shape[1], offset).reshape(rows, shape[1]))
            offset += tables[-1].nbytes
    except ValueError:
        return None
    return Frontiers(types, *tables) if offset + shape[0] == len(entry) else None


def _seal(key: str, content: bytes | memoryview) -> bytes:
    return xxh3_64_digest(content, xxh3_64_intdigest(key.encode()))
