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
    k: int = RankSettings().k
    few_queries: bool = False
    """If so, a small graph's pairs are not all scored at once."""

    @cached_property
    def bulk(self) -> Bulk:
        catalog, rankers = self.local.bundle.catalog, self.local.rankers(self.methods)
        return Bulk(catalog, rankers, None) if self.few_queries else Bulk.of(catalog, rankers)

    @cached_property
    def fusions(self) -> dict[str, RankSettings]:
        """Each fused system, as a user would ask for it."""
        entries = self.local.bundle.manifest.methods
        asked = () if len(self.methods) == len(entries) else self.methods
        paper = [method for method in self.methods if method in PAPER_METHODS]
        fusions = {"learned": RankSettings(methods=asked)} if self.local.fusion.can_learn(self.methods) else {}
        if any(entries[method].mechanistic for method in self.methods):
            fusions["learned, mechanism only"] = RankSettings(methods=asked, mechanism_only=True)
        for policy in (Policy.UNION, Policy.INTERSECTION):
            fusions[str(policy)] = RankSettings(policy=policy, k=self.k, methods=asked)
            if 0 < len(paper) < len(self.methods):
                fusions[f"{policy}, paper's methods"] = RankSettings(policy=policy, k=self.k, methods=paper)
        return fusions

    def tables(self, side: Side, queries: Ints) -> dict[str, Floats]:
        """Each method's queries by candidates. One that could not be fitted reaches nothing."""
        fitted, shape = self.bulk.tables(side, queries), (len(queries), len(self.bulk.catalog.axis(side.other)))
        return {method: fitted.get(method, np.full(shape, np.nan, np.float32)) for method in self.methods}

    def systems(self, side: Side, queries: Ints) -> dict[str, Floats]:
        """Queries by candidates for every fusion, method and baseline, with the training indications taken out.

        Nothing here knows the answers.
        """
        bundle, fusion, tables = self.local.bundle, self.local.fusion, self.tables(side, queries)
        catalog, systems = bundle.catalog, {}
        for name, settings in self.fusions.items():
            own = {method: tables[method] for method in fusion.methods(settings)}
            systems[name] = fusion.fuse(side, queries, own, settings).score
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
        answers, ignored = (own.contains(grid).reshape(known.shape) for own in (self.answers, self.ignored))
        return answers, ~(known | answers | ignored)
