"""Running each drug's chosen programs. CBR and probCBR differ only in how programs are chosen and counted."""

import numpy as np

from consilience.answers import Path, Side
from consilience.arrays import Floats, Ints, as_shares
from consilience.metapaths.count import query_blocks
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.instances import Terms
from consilience.methods import Context, Part
from consilience_paths.neighbourhoods import Neighbourhoods


class ProgramRanker:
    def __init__(self, context: Context, part: Part, name: str, weighted: bool) -> None:
        """A weighted ranker adds a program's merit once if it reaches the pair; the other adds 1 for every path."""
        self._name = name
        self._weighted = weighted
        self._merit = part.arrays["merit"]
        self._programs = [tuple(program) for program in part.facts["programs"]]
        self._neighbourhoods = context.shared(Neighbourhoods)

    def abstention(self, side: Side) -> str:
        return f"no program of a similar drug joins this {side} to a {side.other}"

    def score(self, side: Side, queries: Ints) -> Floats:
        if len(queries) == 1:
            return self._score(side, queries, self._neighbourhoods.of(side, int(queries[0]), self._programs)[None])
        counter = self._neighbourhoods.counter
        blocks = query_blocks(queries, len(self._programs) * len(counter.graph.catalog.axis(side.other)))
        return np.concatenate(
            [self._score(side, block, counter.table(side, block, self._programs)) for block in blocks]
        )

    def explain(self, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> list[list[Path]]:
        counts = self._neighbourhoods.of(side, query, self._programs)[:, candidates].T
        shares = as_shares(self._terms(self._merit[query if side is Side.DRUG else candidates], counts))
        terms = Terms(self._name, self._programs, shares, counts, damping=0)
        return self._neighbourhoods.finder.explain(terms, side, query, candidates, wanted)

    def _terms(self, merit: Floats, counts: Floats) -> Floats:
        return merit * (counts > 0) if self._weighted else (merit > 0) * counts

    def _score(self, side: Side, queries: Ints, counts: Floats) -> Floats:
        merit = self._merit[queries, :, None] if side is Side.DRUG else self._merit.T[None]
        scores = self._terms(merit, counts).sum(axis=1, dtype=np.float64).astype(np.float32)
        return np.where(scores > 0, scores, np.nan)
