"""What CBR and probCBR learn from the drugs that have indications: the cases."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints, batches
from consilience.errors import NotApplicableError
from consilience.graph.graph import Graph
from consilience.metapaths.count import BLOCK, PathCounter
from consilience.metapaths.listing import Metapath, list_metapaths
from consilience.metapaths.weights import Damped, walk_probability
from consilience.methods import Training
from consilience.progress import tracked

PROGRAM_LENGTH = 3


@dataclass(frozen=True)
class Cases:
    """A program is a metapath. Paths are node-distinct, so an indication's own edge is never part of its evidence."""

    graph: Graph
    programs: list[Metapath]
    drugs: Ints
    """The cases' positions, ascending."""
    votes: Floats
    """Cases by programs: the chance that a random walk follows the program and ends on one of the case's diseases."""
    hits: Floats
    """Cases by programs: the paths that end on one of the case's diseases."""
    paths: Floats
    """All drugs by programs: the paths that end on any disease."""

    @classmethod
    def collect(cls, training: Training) -> Self:
        graph, known = training.graph, training.catalog.indications
        programs = list_metapaths(graph.schema, PROGRAM_LENGTH)
        drugs, case = np.unique(known.drugs, return_inverse=True)
        by_case = sparse.csr_array((np.ones(len(known)), (case, np.arange(len(known)))))
        counter = PathCounter(graph, Damped(0))
        votes = by_case @ PathCounter(graph, walk_probability).pairs(known, programs)
        voted = votes.any(axis=0)
        if not voted.any():
            raise NotApplicableError(f"no path of 2 to {PROGRAM_LENGTH} edges joins a drug to one of its indications")
        programs = [program for program, keep in zip(programs, voted, strict=True) if keep]
        hits = by_case @ counter.pairs(known, programs)

        paths = np.zeros((len(graph.catalog.drugs), len(programs)))
        blocks = batches(np.arange(len(graph.catalog.diseases)), BLOCK)
        for diseases in tracked(blocks, "running programs", len(blocks), training.progress):
            for program, span, counts in counter.sweep(Side.DISEASE, diseases, programs):
                paths[span, program] += counts @ np.ones(len(diseases))
        return cls(graph, programs, drugs, votes[:, voted], hits, paths)

    def signatures(self) -> Bools:
        """All drugs by steps: which relations leave each drug."""
        graph, axis = self.graph, self.graph.catalog.drugs
        signatures = np.zeros((len(axis), 2 * len(graph.schema.metaedges)), bool)
        for step, links in graph.links.items():
            if span := axis.spans.get(graph.schema.start(step)):
                signatures[span, step] = links.degrees() > 0
        return signatures

    def neighbour_votes(self, count: int) -> Floats:
        """All drugs by programs: the summed votes of the `count` cases most like each drug, itself aside.

        Likeness is the cosine of the relations that leave two drugs. Most drugs tie on that, so the cosine of their
        sets of adjacent nodes decides next, and then the id.
        """
        axis = self.graph.catalog.drugs
        signatures, adjacent = self.signatures().astype(float), self._adjacent()
        case_signatures, case_adjacent = signatures[self.drugs].T, adjacent[self.drugs].T.tocsr()
        votes = np.zeros(self.paths.shape)
        for drugs in batches(np.arange(len(axis)), 1024):
            # Squared cosines less the drug's own norm: one division of whole numbers, so equal ones tie exactly.
            coarse = (signatures[drugs] @ case_signatures) ** 2 / np.maximum(case_signatures.sum(axis=0), 1)
            fine = (adjacent[drugs] @ case_adjacent).toarray() ** 2 / np.maximum(case_adjacent.sum(axis=0), 1)
            itself = drugs[:, None] == self.drugs
            by_id = np.broadcast_to(axis.id_order[self.drugs], itself.shape)
            nearest = np.lexsort((by_id, -fine, -coarse, itself))[:, :count]
            for cases, own in zip(nearest.T, np.take_along_axis(itself, nearest, axis=1).T, strict=True):
                votes[drugs] += self.votes[cases] * ~own[:, None]
        return votes

    def _adjacent(self) -> sparse.csr_array:
        """All drugs by all nodes: 1 where any edge joins them."""
        schema, catalog = self.graph.schema, self.graph.catalog
        rows, columns = [], []
        for step, links in self.graph.links.items():
            if span := catalog.drugs.spans.get(schema.start(step)):
                rows.append(links.rows() + span.start)
                columns.append(links.indices + catalog.nodes.offsets[schema.end(step)])
        entries = (np.ones(sum(map(len, rows)), bool), (np.concatenate(rows), np.concatenate(columns)))
        return sparse.csr_array(entries, shape=(len(catalog.drugs), len(catalog.nodes))).astype(float)

    def best_productive(self, merit: Floats, count: int) -> Floats:
        """`merit` for each drug's `count` best programs among those that reach a disease from it, and 0 elsewhere."""
        merit = np.where(self.paths > 0, merit, 0).astype(np.float32)
        np.put_along_axis(merit, np.argsort(-merit, axis=1, kind="stable")[:, count:], 0, axis=1)
        return merit
