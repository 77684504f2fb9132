"""A sparse 0/1 matrix as two plain arrays, so that it can be memory-mapped and handed to kernels as it is."""

from typing import NamedTuple

import numpy as np

from consilience.arrays import Bools, Ints, as_keys, frozen


class Links(NamedTuple):
    """Compressed rows. The columns of a row are distinct and ascending."""

    indptr: Ints
    indices: Ints

    @classmethod
    def from_pairs(cls, rows: Ints, columns: Ints, height: int) -> Links:
        """Build from distinct pairs in any order."""
        return cls.from_keys(np.sort(as_keys(rows, columns)), height)

    @classmethod
    def from_keys(cls, keys: Ints, height: int) -> Links:
        """Build from `as_keys(rows, columns)`, ascending."""
        indptr = np.zeros(height + 1, np.int32)
        np.cumsum(np.bincount(keys >> 32, minlength=height), out=indptr[1:])
        return cls(frozen(indptr), frozen(keys.astype(np.int32)))

    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    def row(self, row: int) -> Ints:
        return self.indices[self.indptr[row] : self.indptr[row + 1]]

    def rows(self) -> Ints:
        """The row of each entry of `indices`."""
        return np.repeat(np.arange(len(self.indptr) - 1, dtype=np.int32), self.degrees())

    def position(self, row: int, column: int) -> int:
        """Where an existing link stands in `indices`."""
        return int(self.indptr[row] + np.searchsorted(self.row(row), column))

    def transposed(self, width: int) -> Links:
        return Links.from_pairs(self.indices, self.rows(), width)

    def filtered(self, keep: Bools) -> Links:
        return Links.from_pairs(self.rows()[keep], self.indices[keep], len(self.indptr) - 1)
