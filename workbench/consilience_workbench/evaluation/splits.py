"""Dividing the indications for cross-validation."""

from typing import Literal

import numpy as np

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs

type Split = Literal["pair", "drug", "disease"]


def split_indications(catalog: Catalog, split: Split, folds: int, seed: int) -> list[Pairs]:
    """Each indication is in one fold. With `drug` or `disease`, all those of one such node are in the same."""
    known = catalog.indications
    units = np.arange(len(known)) if split == "pair" else np.unique(known.on(Side(split)), return_inverse=True)[1]
    if (count := len(np.unique(units))) < folds:
        raise InvalidInputError(f"--folds is {folds}, but only {count} {split}s have an indication")
    fold = np.random.default_rng(seed).permutation(count)[units] % folds
    return [known[fold == number] for number in range(folds)]
