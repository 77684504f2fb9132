"""The split that comes with a graph, as train, valid and test files."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from consilience.answers import Side
from consilience.arrays import Bools, Ints
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.readers.triples import Triples


def split_relations(triples: Triples, parts: Mapping[str, slice]) -> list[str]:
    """Those of the test file."""
    return [triples.relations[own] for own in np.unique(triples.relation[parts.get("test", slice(0))]).tolist()]


def split_pairs(catalog: Catalog, triples: Triples, parts: Mapping[str, slice]) -> tuple[dict[str, Pairs], Bools]:
    """The indications of the valid and the test file, and which rows of those files are something else."""
    schema, found, others = catalog.schema, {}, np.zeros(len(triples), bool)
    for part in (own for own in ("test", "valid") if own in parts):
        rows, pairs = np.arange(parts[part].start, parts[part].stop), []
        others[rows] = True
        for step in schema.targets:
            own = rows[triples.relation[rows] == triples.relations.index(schema.edge(step).relation)]
            for ends in ((triples.source, triples.target), (triples.target, triples.source)):
                kinds = schema.start(step), schema.end(step)
                drugs, diseases = (
                    _positions(catalog, s, k, triples, e[own]) for s, k, e in zip(Side, kinds, ends, strict=True)
                )
                others[own[fitting := (drugs >= 0) & (diseases >= 0)]] = False
                pairs.append(Pairs(drugs, diseases)[fitting])
        found[part] = Pairs.joined(*pairs).distinct()
    if len(found) == 2:
        found["valid"] = found["valid"].without(found["test"])
    return found, others


def _positions(catalog: Catalog, side: Side, kind: int, triples: Triples, nodes: Ints) -> Ints:
    """On the side's axis, or -1 for a node of another kind."""
    span = (axis := catalog.axis(side)).spans[kind]
    places = pc.index_in(triples.column("id").take(nodes), axis.table["id"][span].combine_chunks())
    of_kind = pc.equal(triples.column("kind").take(nodes), catalog.schema.kinds[kind].name)
    return np.asarray(pc.if_else(of_kind, pc.add(places, span.start), -1).to_numpy(), np.int64)
