"""One trained model, the pairs that it is asked for, and everything that it is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consilience.answers import Policy, Side
from consilience.arrays import Bools, Floats, Ints
from consilience.graph.pairs import Pairs
from consilience.requests import RankSettings
from consilience_workbench.bulk import Bulk
from consilience_workbench.local import LocalBundle

PAPER_METHODS = ("transe", "distmult", "complex", "rotate", "cbr", "probcbr", "rephetio")
BASELINES = ("popularity", "degree")


@dataclass(frozen=True)
class Trial:
    local: LocalBundle
    methods: Sequence[str]
    answers: Pairs
    """Hidden indications, each once, that the model should find."""
    ignored: Pairs
    """Other hidden pairs. They count neither for nor against it."""

    @cached_property
    def bulk(self) -> Bulk:
        return Bulk.of(self.local.bundle.catalog, self.local.rankers(self.methods))

    @cached_property
    def fusions(self) -> dict[str, tuple[Policy, Sequence[str]]]:
        """Each fused system's policy and methods."""
        entries, methods = self.local.bundle.manifest.methods, list(self.bulk.rankers)
        paper = [method for method in methods if method in PAPER_METHODS]
        mechanistic = [method for method in methods if entries[method].mechanistic]
        fusions = {"learned": (Policy.LEARNED, methods)} if self.local.fusion.can_learn(methods) else {}
        fusions |= {"learned, mechanism only": (Policy.LEARNED, mechanistic)} if mechanistic else {}
        for policy in (Policy.UNION, Policy.INTERSECTION):
            fusions |= {str(policy): (policy, methods)}
            fusions |= {f"{policy}, paper's methods": (policy, paper)} if 0 < len(paper) < len(methods) else {}
        return dict(fusions)

    def systems(self, side: Side, queries: Ints) -> dict[str, Floats]:
        """Queries by candidates for every fusion, method and baseline, with the training indications taken out.

        Nothing here knows the answers.
        """
        bundle, tables = self.local.bundle, self.bulk.tables(side, queries)
        catalog, systems = bundle.catalog, {}
        for name, (policy, methods) in self.fusions.items():
            own = {method: tables[method] for method in methods}
            systems[name] = self.local.fusion.fuse(side, queries, own, RankSettings(policy=policy)).score
        counts = {
            "popularity": [catalog.answers[end].degrees() for end in (side, side.other)],
            "degree": [bundle.graph.degrees[catalog.axis(end).numbers] for end in (side, side.other)],
        }
        baselines = {name: np.outer(own[queries] + 1.0, other + 1.0) for name, (own, other) in counts.items()}
        known = catalog.known(side, queries)
        return {name: np.where(known, np.nan, table) for name, table in (systems | tables | baselines).items()}

    def labels(self, side: Side, queries: Ints) -> tuple[Bools, Bools]:
        """Queries by candidates: the answers, and the pairs that are no indication of any kind."""
        known = self.local.bundle.catalog.known(side, queries)
        grid = Pairs.grid(side, queries, known.shape[1])
        answers, ignored = (
            own.contains(grid.drugs, grid.diseases).reshape(known.shape) for own in (self.answers, self.ignored)
        )
        return answers, ~(known | answers | ignored)
