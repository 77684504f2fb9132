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
    best, scores = Pairs.joined(), np.zeros(0)
    for block in batches(diseases, 256):
        grid, table = (
            Pairs.grid(Side.DISEASE, block, len(graph.catalog.drugs)),
            ranker.score(Side.DISEASE, block).ravel(),
        )
        novel = np.isfinite(table) & ~stated.contains(grid)
        by_disease = np.where(novel, table, np.nan).reshape(len(block), -1)
        novel &= (np.argsort(np.argsort(-by_disease, kind="stable")) < each).ravel()
        best, scores = Pairs.joined(best, grid[novel]), np.r_[scores, table[novel]]
        order = np.argsort(-scores, kind="stable")[:top]
        best, scores = best[order], scores[order]
    return best, scores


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
