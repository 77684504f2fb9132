"""What `inspect` says of a graph."""

from dataclasses import asdict
from typing import Any

import numpy as np

from consilience.graph.pairs import Pairs
from consilience.readers.graphs import Reading


def describe(reading: Reading) -> dict[str, Any]:
    graph = reading.graph
    schema, catalog = graph.schema, graph.catalog
    task = {
        "drugs": sum(schema.kinds[kind].size for kind in schema.drug_kinds),
        "diseases": sum(schema.kinds[kind].size for kind in schema.disease_kinds),
        "indications": len(catalog.indications),
        "weak_target_edges": len(Pairs.joined(*map(graph.direct_pairs, schema.targets)).distinct())
        - len(catalog.indications),
        **{f"{part}_indications": len(pairs) for part, pairs in reading.split.items()},
    }
    return {
        "nodes": len(catalog.nodes),
        "edges": reading.edges,
        "rows": reading.rows,
        "duplicates": reading.duplicates,
        "self_loops": reading.self_loops,
        **reading.counts,
        "unnamed_nodes": reading.unnamed_nodes,
        "isolated_nodes": int(np.sum(graph.degrees == 0)),
        "targets": [schema.abbreviate(step) for step in schema.targets],
        **task,
        "sources": list(map(asdict, reading.sources)),
        "warnings": list(reading.warnings),
        "kinds": [
            {"kind": kind.name, "code": kind.abbreviation, "role": kind.role, "nodes": kind.size}
            for kind in schema.kinds
        ],
        "relations": [
            {
                "relation": edge.relation,
                "code": schema.abbreviate(2 * number),
                "reads": f"{schema.kinds[edge.source].name} {edge.verb} {schema.kinds[edge.target].name}",
                "role": edge.role,
                "symmetric": edge.symmetric,
                "edges": graph.edge_count(number),
            }
            for number, edge in enumerate(schema.metaedges)
        ],
    }
