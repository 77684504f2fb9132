"""Sets of drug-disease pairs, by position on the drug and disease axes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from consilience.answers import Side
from consilience.arrays import Bools, Ints, as_keys, from_keys


class PairSet(Protocol):
    def contains(self, pairs: Pairs) -> Bools: ...


@dataclass(frozen=True, eq=False)
class Pairs:
    """Listed pairs."""

    drugs: Ints
    diseases: Ints

    @classmethod
    def of(cls, positions: Sequence[tuple[int, int]]) -> Pairs:
        return cls(*np.array(positions, np.int64).reshape(-1, 2).T)

    @classmethod
    def joined(cls, *lists: Pairs) -> Pairs:
        """The lists one after another; with none, the empty list."""
        none = np.zeros(0, np.int64)
        return cls(
            np.concatenate([none, *(pairs.drugs for pairs in lists)]),
            np.concatenate([none, *(pairs.diseases for pairs in lists)]),
        )

    @classmethod
    def grid(cls, side: Side, queries: Ints, candidates: int) -> Pairs:
        """Each query with every one of so many candidates, query by query."""
        return cls(*side.pair(np.repeat(queries, candidates), np.tile(np.arange(candidates), len(queries))))

    def __len__(self) -> int:
        return len(self.drugs)

    def __getitem__(self, selection: Ints | Bools | slice) -> Pairs:
        return Pairs(self.drugs[selection], self.diseases[selection])

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.drugs.tolist(), self.diseases.tolist(), strict=True)

    def on(self, side: Side) -> Ints:
        return self.drugs if side is Side.DRUG else self.diseases

    def cheaper_side(self) -> Side:
        """The side with fewer distinct nodes to start from."""
        return min(Side, key=lambda side: len(np.unique(self.on(side))))

    def by_query(self, side: Side, together: int = 1) -> list[Ints]:
        """The pairs' places, in groups that each have so many distinct nodes on a side."""
        order = np.argsort(self.on(side), kind="stable")
        starts = np.flatnonzero(np.diff(self.on(side)[order], prepend=-1))
        return [*np.split(order, starts[::together])[1:]]

    def contains(self, pairs: Pairs) -> Bools:
        return np.isin(as_keys(pairs.drugs, pairs.diseases), as_keys(self.drugs, self.diseases))

    def without(self, others: PairSet) -> Pairs:
        return self[~others.contains(self)]

    def distinct(self) -> Pairs:
        """Each pair once, sorted by drug and then by disease."""
        return Pairs(*from_keys(np.unique(as_keys(self.drugs, self.diseases))))


@dataclass(frozen=True)
class Fold:
    """One part of a seeded partition of all pairs.

    Membership never looks at the label. Hiding a fold therefore removes the direct edges of its indications and of
    its other pairs alike, and a missing edge tells a learner nothing.
    """

    index: int
    count: int
    seed: int

    def contains(self, pairs: Pairs) -> Bools:
        keys = as_keys(pairs.drugs, pairs.diseases).astype(np.uint64)
        # SplitMix64's output function.
        mixed = keys + np.uint64((self.seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
        mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        return np.asarray((mixed ^ mixed >> np.uint64(31)) % np.uint64(self.count) == self.index)
