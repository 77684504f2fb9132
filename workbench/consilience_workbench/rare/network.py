"""A protein network, from STRING's links or any table of two genes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import as_keys
from consilience.errors import InvalidInputError
from consilience.graph.links import Links
from consilience.readers.tables import NUMBER, read_table
from consilience_workbench.rare.identifiers import gene_identifier

_END = r"(protein|gene|interactor|node)_?(id_?)?"
_HEADINGS = {
    "first protein": f"{_END}[1a]|source|from",
    "second protein": f"{_END}[2b]|target|to",
    "score": "(combined_)?score",
}


class Network(NamedTuple):
    identifiers: list[str]
    links: Links
    """Both ways, and every protein has one."""


def read_network(path: Path, least_score: int) -> Network:
    """Where the table has STRING's `combined_score`, weaker links are left out. Its website gives that from 0 to 1."""
    table = read_table(path, _HEADINGS, required=2)
    if not table.has_header and table.width > 2:
        raise InvalidInputError(f"{path} has {table.width} columns: head two of them protein1 and protein2")
    table.require_filled("first protein", "second protein")
    kept = pc.not_equal(table.columns["first protein"], table.columns["second protein"])
    if "score" in table.columns:
        text = pc.replace_substring(table.columns["score"], ",", ".")
        if (row := pc.index(pc.match_substring_regex(text, NUMBER), False).as_py()) >= 0:
            raise table.error(row, "the combined_score is not a number from 0 to 1000")
        scores = text.cast(pa.float64()).to_numpy()
        kept = pc.and_(kept, scores >= (least_score / 1000 if scores.max(initial=0) <= 1 else least_score))
    if not pc.any(kept).as_py():
        raise InvalidInputError(f"{path} has no link between two proteins with a score of at least {least_score}")
    ends = pa.chunked_array(
        [chunk for end in ("first protein", "second protein") for chunk in table.columns[end].filter(kept).chunks]
    )
    spellings = pc.unique(ends)
    identifiers, numbers = np.unique(list(map(gene_identifier, spellings.to_pylist())), return_inverse=True)
    one, other = numbers[pc.index_in(ends, spellings).to_numpy()].reshape(2, -1)
    keys = np.unique(np.r_[as_keys(one, other), as_keys(other, one)])
    return Network(identifiers.tolist(), Links.from_keys(keys, len(identifiers)))
