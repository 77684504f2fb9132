"""A drug's or a disease's subgraph in expanded form: how many paths of each program reach each candidate.

Ranking weighs these frontiers, and the search for paths reads from them which programs to follow.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from prometheus_client import Counter

from consilience.answers import Side
from consilience.arrays import Floats
from consilience.metapaths.count import PathCounter
from consilience.metapaths.instances import PathFinder
from consilience.metapaths.listing import Metapath
from consilience.metapaths.weights import Damped
from consilience.methods import Context
from consilience_paths.cache import open_cache

MAX_ENTRY_BYTES = 16 << 20
LAYOUT = 1
"""Part of every key, so that releases which pack entries differently can share a Redis."""

LOOKUPS = Counter("consilience_cache_lookups", "Neighbourhood lookups.", ["result"])
_HITS, _MISSES = LOOKUPS.labels("hit"), LOOKUPS.labels("miss")


class Neighbourhoods:
    def __init__(self, context: Context) -> None:
        self.counter = PathCounter(context.graph, Damped(0))
        self.finder = PathFinder(context.graph, Damped())
        self._catalog = context.catalog
        self._prefix = f"consilience:{LAYOUT}:{context.digest}"
        self._cache = open_cache(context.runtime)

    def of(self, side: Side, query: int, programs: Sequence[Metapath]) -> Floats:
        """Programs by candidates. A bundle's methods share one list of programs, so the key need not name them."""
        key = f"{self._prefix}:{side}:{query}"
        counts = _unpack(key, self._cache.get(key), (len(programs), len(self._catalog.axis(side.other))))
        (_MISSES if counts is None else _HITS).inc()
        if counts is None:
            counts = self.counter.table(side, np.array([query]), programs)[0]
            if len(entry := _pack(key, counts)) <= MAX_ENTRY_BYTES:
                self._cache.put(key, entry)
        return counts


def _pack(key: str, counts: Floats) -> bytes:
    """A checksum of key and content, a bit per cell, then the cells that are not zero."""
    reached = counts > 0
    content = np.packbits(reached).tobytes() + counts[reached].astype("<f4").tobytes()
    return _seal(key, content) + content


def _unpack(key: str, entry: bytes | None, shape: tuple[int, int]) -> Floats | None:
    """The counts, or None for an entry that is absent or is not what `_pack` wrote under this key."""
    if entry is None or entry[:4] != _seal(key, entry[4:]):
        return None
    counts = np.zeros(shape, np.float32)
    mask_bytes = -(-counts.size // 8)
    try:
        reached = np.unpackbits(np.frombuffer(entry, np.uint8, mask_bytes, offset=4), count=counts.size).view(bool)
        counts.reshape(-1)[np.flatnonzero(reached)] = np.frombuffer(entry, "<f4", offset=4 + mask_bytes)
    except ValueError:
        return None
    return counts


def _seal(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(4)
