"""The most credible mechanism paths: the drug's likeliest targets, each with its best way on to the disease.

Degree weighting alone favours the enzymes and carriers that merely handle a drug, and shows one target many times.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.graph.graph import Graph
from consilience.graph.schema import KindRole, RelationRole, Step
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.instances import Instance
from consilience.metapaths.search import best_from, best_onward
from consilience.metapaths.weights import Damped, Hop

FIRST_WEIGHTS = {RelationRole.BINDS: 1.0, RelationRole.ACTS: 0.01}
OTHER_FIRST = 0.001
ONWARD_WEIGHTS = {RelationRole.BINDS: 1.0, RelationRole.ASSOCIATES: 1.0, RelationRole.MEMBER: 1.0}
OTHER_ONWARD = 0.2
ONWARD_POWER = 2 / 3

Ahead = list[dict[int, Floats]]
"""For 0, 1 and 2 edges, by kind: the weight of each node's best walk of that length to the disease."""


class Targets(NamedTuple):
    step: Step
    nodes: Ints
    merits: Floats


class TargetFinder:
    """Safe to share between threads."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._schema = graph, graph.schema
        schema, ends = graph.schema, {*graph.schema.drug_kinds, *graph.schema.disease_kinds}
        self._first = [
            step for step in schema.steps if schema.start(step) in schema.drug_kinds and schema.end(step) not in ends
        ]
        self._onward = {
            step: (Hop.of(graph, step, Damped()), ONWARD_WEIGHTS.get(schema.edge(step).role, OTHER_ONWARD))
            for step in schema.steps
            if schema.start(step) not in ends and schema.end(step) not in schema.drug_kinds
        }
        self._statistics = cache(self._measure)

    def leads(self, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> list[list[Instance]]:
        """For each candidate, one path through each of the drug's best targets."""
        if wanted.through:
            return [[] for _ in candidates]
        targets, ahead, found = cache(self.targets), None, []
        for candidate in candidates.tolist():
            drug, disease = side.pair(query, candidate)
            if ahead is None or side is Side.DRUG:
                ahead = self._ahead(disease, wanted)
            found.append(self._best(drug, targets(drug), ahead, wanted))
        return found

    def targets(self, drug: int) -> list[Targets]:
        """A target is likelier if like drugs share it, if its drugs have few others, and if its kin have few drugs."""
        graph, schema, found = self._graph, self._schema, []
        for step in self._first:
            index = int(graph.catalog.drugs.indices(schema.start(step), np.array(drug)))
            links = graph.links[step]
            if index < 0 or not len(nodes := links.row(index)):
                continue
            matrix, confidences, focus, drugs, crowding = self._statistics(step)
            shared = matrix[self._like(schema.start(step), index)].sum(axis=0)[nodes]
            focused = (focus[nodes] - 1 / len(nodes) + 0.1) / (drugs[nodes] + 1)
            merits = (
                (shared + 0.5) * focused / crowding[nodes] * confidences[links.indptr[index] : links.indptr[index + 1]]
            )
            found.append(Targets(step, nodes, merits * FIRST_WEIGHTS.get(schema.edge(step).role, OTHER_FIRST)))
        return found

    def _like(self, kind: int, drug: int) -> Ints:
        """The other drugs that resemble this one or share a class with it."""
        schema, links = self._schema, self._graph.links
        like: list[Ints] = [np.zeros(0, np.int32)]
        for step in (step for step in schema.steps if schema.start(step) == kind):
            if schema.end(step) == kind and schema.edge(step).role is RelationRole.RESEMBLES:
                like.append(links[step].row(drug))
            elif schema.kinds[schema.end(step)].role is KindRole.CLASS:
                like += map(links[schema.reverse(step)].row, links[step].row(drug).tolist())
        return np.setdiff1d(np.concatenate(like), [drug])

    def _measure(self, step: Step) -> tuple[sparse.csr_array, Floats, Floats, Floats, Floats]:
        """A first step's matrix and confidences, and for each target the three numbers of `targets`.

        They are the sum over its drugs of one over their number of targets, its number of drugs, and the mean number
        of drugs of the other members of its processes.
        """
        schema, matrix = self._schema, self._matrix(step)
        drugs = matrix.sum(axis=0)
        crowding, processes = drugs.copy(), np.ones(len(drugs))
        for member in schema.steps:
            if schema.start(member) == schema.end(step) and schema.kinds[schema.end(member)].role is KindRole.PROCESS:
                within = self._matrix(member)
                sizes = np.maximum(within.sum(axis=0), 1)
                crowding += within @ (drugs @ within / sizes) - drugs * (within @ (1 / sizes))
                processes += within.sum(axis=1)
        focus = (1 / np.maximum(matrix.sum(axis=1), 1)) @ matrix
        crowding = np.where(processes.max() > 1, crowding / processes + 0.1, np.ones(len(drugs)))
        return matrix, self._graph.confidences(step), focus, drugs, crowding

    def _matrix(self, step: Step) -> sparse.csr_array:
        links, width = self._graph.links[step], self._schema.kinds[self._schema.end(step)].size
        return sparse.csr_array(
            (np.ones(len(links.indices)), links.indices, links.indptr), (len(links.indptr) - 1, width)
        )

    def _ahead(self, disease: int, wanted: PathFilter) -> Ahead:
        schema, axis = self._schema, self._graph.catalog.diseases
        kind, index = self._graph.catalog.nodes.locate(int(axis.numbers[disease]))
        ahead = [{kind: np.eye(1, schema.kinds[kind].size, index)[0]}]
        while len(ahead) < wanted.max_length - 1:
            before: dict[int, Floats] = {}
            for step, (hop, weight) in self._onward.items():
                if (after := ahead[-1].get(schema.end(step))) is not None:
                    best_from(hop, after, weight, before.setdefault(schema.start(step), np.zeros(len(hop.leave))))
            for own in before.keys() & wanted.avoided.keys():
                before[own][wanted.avoided[own]] = 0
            ahead.append(before)
        return ahead

    def _step_on(self, kind: int, nodes: Ints, after: dict[int, Floats]) -> tuple[Floats, Ints]:
        """For each node the weight of its best walk by way of `after`, and that walk's next step and node."""
        weights, moves = np.zeros(len(nodes)), np.zeros((len(nodes), 2), np.int64)
        for step, (hop, weight) in self._onward.items():
            if self._schema.start(step) == kind and (best := after.get(self._schema.end(step))) is not None:
                best_onward(hop, step, best, weight, nodes, weights, moves)
        return weights, moves

    def _best(self, drug: int, targets: list[Targets], ahead: Ahead, wanted: PathFilter) -> list[Instance]:
        """No weight is above 1, so a best walk has no loop, as long as the shorter one wins a tie."""
        schema, scored = self._schema, []
        for step, nodes, merits in targets:
            kind = schema.end(step)
            weights = np.array([self._step_on(kind, nodes.astype(np.int64), after)[0] for after in ahead])
            merits = merits * weights.max(axis=0) ** ONWARD_POWER * ~np.isin(nodes, wanted.avoided.get(kind, ()))
            for at in np.argsort(-merits, kind="stable")[: min(wanted.limit, (merits > 0).sum())].tolist():
                scored.append((-merits[at], step, int(nodes[at]), int(weights[:, at].argmax())))
        found: dict[tuple[int, int], Instance] = {}
        source = self._graph.catalog.nodes.locate(int(self._graph.catalog.drugs.numbers[drug]))[1]
        for _, step, node, beyond in sorted(scored):
            if (schema.end(step), node) not in found and len(found) < wanted.limit:
                steps, indices = [step], [source, node]
                for after in ahead[beyond::-1]:
                    [(move, index)] = self._step_on(schema.end(steps[-1]), np.array(indices[-1:]), after)[1].tolist()
                    steps.append(move)
                    indices.append(index)
                found[schema.end(step), node] = Instance(tuple(steps), indices)
        return list(found.values())
