"""The paper's Table 1: the best novel candidates for the priority diseases, and what speaks for each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from consilience.answers import Motif, Path, Side
from consilience.arrays import Floats, Ints, batches
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.graph.schema import KindRole
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.weakest import WeakestLinks
from consilience.ranking import Ranker
from consilience_kge.ukge import NAME
from consilience_workbench.bulk import best_pairs
from consilience_workbench.rare.proximity import Nearness, Proximity

MEDIATORS = 3
COUNTED_PATHS = 100
SHOWN_PATHS = 3
ALPHA = 0.05
OTHER_MOTIF = "other"


def novel_pairs(graph: Graph, ranker: Ranker, diseases: Ints, top: int, each: int) -> tuple[Pairs, Floats]:
    """The highest scores among pairs that are no known indication and share no edge of any kind.

    A disease has at most `each` of the places.
    """
    stated = Pairs.joined(graph.catalog.indications, *map(graph.direct_pairs, graph.schema.direct_steps))

    def novel(block: Ints) -> Floats:
        table = ranker.score(Side.DISEASE, block)
        taken = stated.contains(Pairs.grid(Side.DISEASE, block, table.shape[1])).reshape(table.shape)
        table = np.where(taken, np.nan, table)
        return np.where(np.argsort(np.argsort(-table, kind="stable")) < each, table, np.nan)

    return best_pairs(Side.DISEASE, ((block, novel(block)) for block in batches(diseases, 256)), top)


def path_evidence(graph: Graph, pairs: Pairs) -> list[dict[str, Any]]:
    """For each pair: its best paths, the genes on the best of those that have one, and the motifs of the top 100."""
    links, kinds = WeakestLinks(graph), graph.schema.kinds
    with_gene = [chain for chain in links.chains if any(kinds[kind].role is KindRole.GENE for kind in chain)]
    gene_kinds = {kind.name for kind in kinds if kind.role is KindRole.GENE}

    def mediators(paths: Iterable[Path]) -> list[str]:
        return list(dict.fromkeys(node.name for path in paths for node in path.nodes if node.kind in gene_kinds))

    rows = []
    for drug, disease in pairs:
        paths = links.best(drug, disease, PathFilter(COUNTED_PATHS), NAME)
        through_genes = links.best(drug, disease, PathFilter(COUNTED_PATHS), NAME, with_gene)
        motifs = Counter(path.motif or OTHER_MOTIF for path in paths)
        shown = dict.fromkeys([*paths[:SHOWN_PATHS], *through_genes[:1]])
        rows.append(
            {
                "mediators": mediators(through_genes)[:MEDIATORS],
                "motifs": {str(motif): motifs[motif] for motif in (*Motif, OTHER_MOTIF)},
                "paths": list(map(asdict, shown)),
            }
        )
    return rows


def proximities(
    proximity: Proximity | None, gene_sets: Iterable[tuple[set[int], set[int]]]
) -> list[Mapping[str, Any] | None]:
    """None where a gene set is missing. `proximal` is by Bonferroni, over the pairs that could be tested."""
    tests: list[Nearness | None] = [
        proximity.test(np.array(sorted(targets)), np.array(sorted(genes))) if proximity and targets and genes else None
        for targets, genes in gene_sets
    ]
    threshold = ALPHA / max(1, len(tests) - tests.count(None))
    return [
        own._asdict() | {"proximal": own.p < threshold, "proximal_degree_matched": own.p_degree_matched < threshold}
        if own
        else None
        for own in tests
    ]
