"""The most credible mechanism paths: the drug's likeliest targets, each with its best way on to the disease.

Degree weighting alone favours the enzymes and carriers that merely handle a drug, and shows one target many times.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.compiled import Listed, compiled, listed
from consilience.graph.graph import Graph
from consilience.graph.links import Links
from consilience.graph.schema import KindRole, RelationRole, Step
from consilience.lru import Lru
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.onward import Onward, best_weights, look_ahead, next_move
from consilience.metapaths.trails import LEADING, Route
from consilience.metapaths.weights import Damped, Hop
from consilience.patience import checkpoint

FIRST_WEIGHTS = {RelationRole.BINDS: 1.0, RelationRole.ACTS: 0.01}
OTHER_FIRST = 0.001
ONWARD_WEIGHTS = {RelationRole.BINDS: 1.0, RelationRole.ASSOCIATES: 1.0, RelationRole.MEMBER: 1.0}
OTHER_ONWARD = 0.2
ONWARD_POWER = 2 / 3
AHEAD_BYTES = 160 << 20


class Targets(NamedTuple):
    step: Step
    nodes: Ints
    merits: Floats


class _Statistics(NamedTuple):
    """Of one first step. All but the confidences are by target."""

    confidences: Floats
    focus: Floats
    """The sum over its drugs of one over their number of targets."""
    drugs: Floats
    crowding: Floats
    """The mean number of drugs of the other members of its processes."""


class TargetFinder:
    """Safe to share between threads."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._schema, self._offsets = graph, graph.schema, graph.catalog.nodes.offsets
        schema, ends = graph.schema, graph.schema.end_kinds
        self._first = [
            step for step in schema.steps if schema.start(step) in schema.drug_kinds and schema.end(step) not in ends
        ]
        self._steps = [
            s for s in schema.steps if schema.start(s) not in ends and schema.end(s) not in schema.drug_kinds
        ]
        self._aheads = Lru[tuple[int, int], Floats](AHEAD_BYTES, lambda ahead: ahead.nbytes)

    def leads(self, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> list[list[Route]]:
        """For each candidate, one path through each of the drug's best targets."""
        if wanted.through or not self._steps:
            return [[] for _ in candidates]
        avoided = np.array([self._offsets[kind] + index for kind, index in wanted.avoid], np.int64)

        @cache
        def targets(drug: int) -> tuple[Ints, Ints, Floats]:
            """Steps, node numbers and merits."""
            parts = [
                (np.full(len(nodes), step), nodes + self._offsets[self._schema.end(step)], merits)
                for step, nodes, merits in self.targets(drug)
            ]
            steps, numbers, merits = map(
                np.concatenate, zip((avoided[:0], avoided[:0], np.zeros(0)), *parts, strict=True)
            )
            return steps, numbers, merits * ~np.isin(numbers, avoided) if len(avoided) else merits

        found, ahead = [], None
        for candidate in candidates.tolist():
            checkpoint()
            drug, disease = side.pair(query, candidate)
            if ahead is None or side is Side.DRUG:
                ahead = self._ahead(disease, wanted.max_length - 1, avoided)
            found.append(self._best(drug, *targets(drug), ahead, wanted.limit))
        return found

    def targets(self, drug: int) -> list[Targets]:
        """A target is likelier if like drugs share it, if its drugs have few others, and if its kin have few drugs."""
        graph, schema, found = self._graph, self._schema, []
        kind, index = graph.catalog.nodes.locate(int(graph.catalog.drugs.numbers[drug]))
        like = self._like(kind, index)
        for step, (confidences, focus, drugs, crowding) in self._statistics.items():
            links = graph.links[step]
            if schema.start(step) != kind or not len(nodes := links.row(index)):
                continue
            focused = (focus[nodes] - 1 / len(nodes) + 0.1) / (drugs[nodes] + 1)
            merits = (_shared(links, index, like) + 0.5) * focused / crowding[nodes]
            merits = merits * confidences[links.indptr[index] : links.indptr[index + 1]]
            found.append(Targets(step, nodes, merits * FIRST_WEIGHTS.get(schema.edge(step).role, OTHER_FIRST)))
        return found

    def _like(self, kind: int, drug: int) -> Ints:
        """The other drugs that resemble this one or share a class with it."""
        schema, links = self._schema, self._graph.links
        like = np.zeros(schema.kinds[kind].size, bool)
        for step in schema.leaving[kind]:
            if schema.end(step) == kind and schema.edge(step).role is RelationRole.RESEMBLES:
                like[links[step].row(drug)] = True
            elif schema.kinds[schema.end(step)].role is KindRole.CLASS:
                for own in links[step].row(drug).tolist():
                    like[links[schema.reverse(step)].row(own)] = True
        like[drug] = False
        return np.flatnonzero(like)

    @cached_property
    def _statistics(self) -> dict[Step, _Statistics]:
        return {step: self._measure(step) for step in self._first}

    def _measure(self, step: Step) -> _Statistics:
        schema, links = self._schema, self._graph.links

        def summed(step: Step, values: Floats) -> Floats:
            """For each node that the step leaves, the sum of its neighbours' values."""
            return np.bincount(links[step].rows(), values[links[step].indices], len(links[step].indptr) - 1).astype(
                float
            )

        drugs = links[schema.reverse(step)].degrees().astype(float)
        crowding, processes = drugs.copy(), np.ones(len(drugs))
        for member in schema.leaving[schema.end(step)]:
            if schema.kinds[schema.end(member)].role is KindRole.PROCESS:
                sizes = np.maximum(links[schema.reverse(member)].degrees(), 1)
                crowding += summed(member, summed(schema.reverse(member), drugs) / sizes) - drugs * summed(
                    member, 1 / sizes
                )
                processes += links[member].degrees()
        focus = summed(schema.reverse(step), 1 / np.maximum(links[step].degrees(), 1))
        crowding = np.where(processes.max() > 1, crowding / processes + 0.1, np.ones(len(drugs)))
        return _Statistics(self._graph.confidences(step), focus, drugs, crowding)

    @cached_property
    def _onward(self) -> tuple[Listed, Onward]:
        schema, steps = self._schema, self._steps
        return listed([Hop.of(self._graph, step, Damped()) for step in steps]), Onward(
            starts=self._offsets[list(map(schema.start, steps))],
            ends=self._offsets[list(map(schema.end, steps))],
            factors=np.array([ONWARD_WEIGHTS.get(schema.edge(step).role, OTHER_ONWARD) for step in steps]),
            final=np.isin(list(map(schema.end, steps)), schema.disease_kinds),
        )

    def _ahead(self, disease: int, levels: int, avoided: Ints) -> Floats:
        """The same few diseases top most lists, so the recent ones are kept."""
        if len(avoided) or (ahead := self._aheads.get((disease, levels))) is None:
            ahead = np.zeros((levels, self._offsets[-1]))
            look_ahead(*self._onward, self._graph.catalog.diseases.numbers[disease], avoided, ahead)
            if not len(avoided):
                self._aheads.put((disease, levels), ahead)
        return ahead

    def _best(self, drug: int, steps: Ints, numbers: Ints, merits: Floats, ahead: Floats, limit: int) -> list[Route]:
        """No weight is above 1, so a best walk has no loop, as long as the shorter one wins a tie."""
        nodes, (weights, lengths) = self._graph.catalog.nodes, best_weights(*self._onward, ahead, numbers)
        merits = merits * weights**ONWARD_POWER
        source = nodes.locate(int(self._graph.catalog.drugs.numbers[drug]))[1]
        found: dict[int, Route] = {}
        for at in np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]:
            if len(found) == max(limit, LEADING):
                break
            if (target := numbers.item(at)) not in found:
                metapath, walk = [steps.item(at)], [target]
                for level in reversed(range(lengths[at])):
                    _, move, number = next_move(*self._onward, ahead, level, walk[-1])
                    metapath.append(self._steps[move])
                    walk.append(number)
                found[target] = tuple(metapath), (source, *(nodes.locate(number)[1] for number in walk))
        routes = list(found.values())
        return [*_detours_last(routes[:LEADING]), *routes[LEADING:]][:limit]


def _detours_last(routes: list[Route]) -> list[Route]:
    """A path that only joins another at that one's target, and then follows it, says less than the other."""

    def is_detour(route: Route) -> bool:
        tails = ((steps[1:], nodes[1:]) for steps, nodes in routes if len(steps) < len(route[0]))
        return any((route[0][-len(steps) :], route[1][-len(nodes) :]) == (steps, nodes) for steps, nodes in tails)

    return sorted(routes, key=is_detour)


@compiled
def _shared(links: Links, drug: int, others: Ints) -> Floats:
    """For each of a drug's targets, how many of the other drugs have it."""
    own = links.indices[links.indptr[drug] : links.indptr[drug + 1]]
    counts = np.zeros(len(own))
    for other in others:
        for node in links.indices[links.indptr[other] : links.indptr[other + 1]]:
            place = min(np.searchsorted(own, node), len(own) - 1)
            counts[place] += own[place] == node
    return counts
