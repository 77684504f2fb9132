"""DWPC by hetmatpy, with its cache of shared segments."""

import logging
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from hetmatpy import degree_weight
from hetmatpy.hetmat import HetMat, save_matrix
from hetmatpy.hetmat.caching import PathCountPriorityCache
from hetnetpy.hetnet import MetaGraph
from scipy import sparse

from benchmarks.report import timed
from consilience.arrays import Floats
from consilience.graph.graph import Graph
from consilience.metapaths.listing import Metapath
from consilience.metapaths.weights import DAMPING

CACHE_GB = 8
ALWAYS_SPARSE = 2
INEXACT = ("long_repeat", "other")
"""For these it can only enumerate paths or approximate, so it is not asked for them."""


class Peer:
    """Reads each matrix from disk only once, which hetmatpy by itself would do for every product."""

    def __init__(self, graph: Graph, folder: Path) -> None:
        logging.disable(logging.WARNING)
        self._schema = schema = graph.schema
        edges = [
            (
                schema.kinds[own.source].name,
                schema.kinds[own.target].name,
                f"r{n}",
                "forward" if own.source == own.target and not own.symmetric else "both",
            )
            for n, own in enumerate(schema.metaedges)
        ]
        letters = {own.name: own.abbreviation for own in schema.kinds}
        letters |= {f"r{number}": own.abbreviation for number, own in enumerate(schema.metaedges)}
        self._hetmat = HetMat(folder, initialize=True)
        self._hetmat.metagraph = MetaGraph.from_edge_tuples(edges, letters)
        for kind in schema.kinds:
            pandas.DataFrame({"identifier": range(kind.size)}).to_csv(self._hetmat.get_nodes_path(kind.name), sep="\t")
        for number, edge in enumerate(schema.metaedges):
            links, shape = graph.links[2 * number], (schema.kinds[edge.source].size, schema.kinds[edge.target].size)
            matrix = sparse.csr_matrix((np.ones(len(links.indices), bool), links.indices, links.indptr), shape).tocsc()
            save_matrix(matrix, self._hetmat.get_edges_path(edges[number], file_format=None))
        self._hetmat.metaedge_to_adjacency_matrix = cache(self._hetmat.metaedge_to_adjacency_matrix)

    def prepare(self, metapaths: Sequence[Metapath]) -> None:
        """Start an empty cache, in which the segments that these metapaths share most have priority."""
        self._hetmat.path_counts_cache = own = PathCountPriorityCache(self._hetmat, CACHE_GB)
        uses = degree_weight.order_segments(self._hetmat.metagraph, map(self._own, metapaths), store_inverses=True)
        own.priorities = {(segment, metric, DAMPING): n for segment, n in uses.items() for metric in ("dwpc", "dwwc")}

    def is_exact(self, metapath: Metapath) -> bool:
        return degree_weight.categorize(self._own(metapath)) not in INEXACT

    def dwpc(self, metapath: Metapath, dense_threshold: float) -> tuple[Floats, float]:
        """With the seconds that it took. Some mixes of dense and sparse fail, and such an attempt is not counted."""
        count = partial(degree_weight.dwpc, self._hetmat, self._own(metapath), DAMPING)
        try:
            (_, _, matrix), seconds = timed(partial(count, dense_threshold))
        except AttributeError, ValueError:
            (_, _, matrix), seconds = timed(partial(count, ALWAYS_SPARSE))
        return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix), seconds

    def _own(self, metapath: Metapath) -> Any:
        return self._hetmat.metagraph.get_metapath(self._schema.abbreviate(*metapath))
