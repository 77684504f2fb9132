"""Path counts and DWPC for listed pairs."""

from collections.abc import Iterator, Sequence

import numpy as np

from consilience.arrays import batches
from consilience.errors import InvalidInputError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.metapaths.count import TABLE_CELLS, PathCounter
from consilience.metapaths.listing import list_metapaths, parse_metapath
from consilience.metapaths.weights import Damped
from consilience.requests import check_range

COLUMNS = ("drug_id", "disease_id", "metapath", "path_count", "dwpc")


def dwpc_rows(graph: Graph, pairs: Pairs, codes: Sequence[str], damping: float) -> Iterator[dict[str, object]]:
    """A row per pair and metapath, in the order given. Bad arguments fail before the first row is asked for."""
    check_range("damping", damping, 0, 10)
    schema, catalog = graph.schema, graph.catalog
    metapaths = [parse_metapath(schema, code.strip()) for code in codes] or list_metapaths(schema)
    if not metapaths:
        raise InvalidInputError("no metapath of 2 to 4 edges leads from a drug to a disease")
    names = [schema.abbreviate(*metapath) for metapath in metapaths]

    def rows() -> Iterator[dict[str, object]]:
        counters = PathCounter(graph, Damped(0)), PathCounter(graph, Damped(damping))
        for block in batches(np.arange(len(pairs)), max(1, TABLE_CELLS // len(metapaths))):
            own = pairs[block]
            counts, weighted = (counter.pairs(own, metapaths) for counter in counters)
            for drug, disease, plain, damped in zip(own.drugs, own.diseases, counts, weighted, strict=True):
                ids = catalog.drugs[drug].id, catalog.diseases[disease].id
                for name, count, value in zip(names, plain.tolist(), damped.tolist(), strict=True):
                    yield dict(zip(COLUMNS, (*ids, name, round(count), value), strict=True))

    return rows()
