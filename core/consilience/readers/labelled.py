"""Reading pairs that another source calls true or false. Such a list may well name nodes that the graph lacks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from consilience.answers import Side
from consilience.arrays import Bools
from consilience.errors import InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.readers.pairs import FALSE, HEADINGS, TRUE
from consilience.readers.tables import read_table


@dataclass(frozen=True)
class Labelled:
    pairs: Pairs
    labels: Bools
    unmatched: int
    """Rows that name no drug or no disease of the graph, or several."""


def read_labelled(path: Path, catalog: Catalog, label: bool | None = None) -> Labelled:
    """Every pair gets `label`; with None, the `label` or `status` column says which are true."""
    table = read_table(path, HEADINGS | {"label": "label|status"}, required=3 if label is None else 2)
    ends = []
    for side in Side:
        distinct = pc.unique(table.columns[side])
        matches = map(catalog.names[side].matches, distinct.to_pylist())
        positions = np.array([own[0] if len(own) == 1 else -1 for own in matches], np.int64)
        ends.append(positions[pc.index_in(table.columns[side], distinct).to_numpy()])
    if label is None:
        words = [word.lower() for word in table.columns["label"].to_pylist()]
        for row in np.flatnonzero(~np.isin(words, TRUE + FALSE))[:1].tolist():
            raise table.error(row, f"the label {words[row]!r} is not one of {', '.join(TRUE + FALSE)}")
        labels = np.isin(words, TRUE)
    else:
        labels = np.full(len(ends[0]), label)
    if not (matched := (ends[0] >= 0) & (ends[1] >= 0)).any():
        raise InvalidInputError(f"no row of {path} names a drug and a disease of this graph")
    return Labelled(Pairs(*ends)[matched], labels[matched], int((~matched).sum()))
