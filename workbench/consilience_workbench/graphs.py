"""Finding the graph that a user names, and describing what was read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from consilience.graph.pairs import Pairs
from consilience.readers.graphs import Reading, read_graph

STARTER = Path(__file__).with_name("starter")


def open_graph(path: Path, targets: Sequence[str] = ()) -> Reading:
    """Read a folder or a file. `starter`, where no such path exists, is the graph that ships with the package."""
    return read_graph(STARTER if path == Path("starter") and not path.exists() else path, targets)


def describe(reading: Reading) -> dict[str, Any]:
    graph = reading.graph
    schema, catalog = graph.schema, graph.catalog
    return {
        "nodes": len(catalog.nodes),
        "edges": reading.edges,
        "rows": reading.rows,
        "duplicates": reading.duplicates,
        "self_loops": reading.self_loops,
        **reading.left_out,
        "unnamed_nodes": reading.unnamed_nodes,
        "isolated_nodes": int(np.sum(graph.degrees == 0)),
        "targets": [schema.abbreviate(step) for step in schema.targets],
        "drugs": len(catalog.drugs),
        "diseases": len(catalog.diseases),
        "indications": len(catalog.indications),
        "weak_target_edges": len(Pairs.joined(*map(graph.direct_pairs, schema.targets)).distinct())
        - len(catalog.indications),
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
