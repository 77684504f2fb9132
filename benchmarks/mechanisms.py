"""How often one of a pair's top three mechanism paths passes through a gene of its curated mechanism.

    python -m benchmarks.mechanisms BUNDLE PAIRS.tsv

PAIRS.tsv has a header, then drug, disease and the curated genes' ids. The ranking's weights were chosen on every second
drug in order of id, from the first; the others are the held-out half. The baselines take degree-weighted paths of two
or three edges, binding edges first or not, until they show three paths, or as many genes as ours do.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.report import arguments
from consilience.answers import PathKind
from consilience.graph.graph import Graph
from consilience.graph.schema import KindRole, RelationRole
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.instances import PathFinder
from consilience.metapaths.listing import list_metapaths, node_kinds
from consilience.metapaths.weights import Damped
from consilience_workbench.local import LocalBundle


def weighted_paths(graph: Graph, finder: PathFinder, drug: int, disease: int) -> list[tuple[bool, list[str]]]:
    """Heaviest first: whether each path starts by binding, and its genes."""
    schema, found = graph.schema, []
    for metapath in list_metapaths(schema, 3):
        kinds = node_kinds(schema, metapath)
        if all(schema.kinds[kind].role is KindRole.GENE for kind in kinds[1:-1]):
            for own in finder.best(metapath, drug, disease, PathFilter(50)):
                genes = [node.id for node in map(graph.catalog.nodes.of_kind, kinds, own.indices, strict=True)][1:-1]
                found.append((-own.weight, schema.edge(metapath[0]).role is RelationRole.BINDS, genes))
    return [(binds, genes) for _, binds, genes in sorted(found)]


def genes_of(paths: Iterable[tuple[bool, list[str]]]) -> list[str]:
    return list(dict.fromkeys(gene for _, genes in paths for gene in genes))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--half", choices=["held-out", "tuning"], default="held-out")
    given = parser.parse_args()
    rows = [line.split("\t") for line in given.pairs.read_text().splitlines()[1:]]
    drugs = set(sorted({row[0] for row in rows})[given.half == "held-out" :: 2])
    rows = [row for row in rows if row[0] in drugs]
    results: dict[str, list[tuple[bool, int]]] = {}
    with LocalBundle(given.bundle) as local:
        graph, named = local.bundle.graph, [(row[0], row[1]) for row in rows]
        finder = PathFinder(graph, Damped())
        gene_kinds = {kind.name for kind in graph.schema.kinds if kind.role is KindRole.GENE}
        for row, pair, explanation in zip(rows, graph.catalog.pairs(named), local.explain_pairs(named), strict=True):
            top = [path for path in explanation.paths if path.kind is PathKind.MECHANISM][:3]
            ours = {node.id for path in top for node in path.nodes if node.kind in gene_kinds}
            plain = weighted_paths(graph, finder, *pair)
            binding = sorted(plain, key=lambda path: not path[0])
            shown = {
                "ours": ours,
                "ours, first gene of each path": {path.nodes[1].id for path in top},
                "degree weighting, three paths": genes_of(plain[:3]),
                "degree weighting, as many genes": genes_of(plain)[: len(ours)],
                "binding first, three paths": genes_of(binding[:3]),
                "binding first, as many genes": genes_of(binding)[: len(ours)],
            }
            for name, genes in shown.items():
                results.setdefault(name, []).append((bool(set(genes) & set(re.split("[|,;]", row[2]))), len(genes)))
    print(f"{len(rows)} pairs of {len(drugs)} drugs, the {given.half} half\nranking\tcurated_gene\tdistinct_genes")
    for name, own in results.items():
        share, genes = np.mean(own, axis=0)
        print(f"{name}\t{share:.1%}\t{genes:.2f}")


if __name__ == "__main__":
    main()
