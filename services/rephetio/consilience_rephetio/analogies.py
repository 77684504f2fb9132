"""Features of a pair by analogy: whether like drugs treat the disease, and whether the drug treats like diseases."""

from collections.abc import Mapping

import numba
import numpy as np

from consilience.answers import Side
from consilience.arrays import Array, Bools, Floats, Ints, frozen
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.metapaths.kernels import compiled
from consilience_rephetio.likeness import KERNELS, Likeness


class Analogies:
    def __init__(self, graph: Graph, arrays: Mapping[str, Array]) -> None:
        catalog = graph.catalog
        self._arrays = {name: frozen(np.ascontiguousarray(array)) for name, array in arrays.items()}
        self._answers = catalog.answers
        self._case = {side: _case_numbers(catalog.answers[side].degrees()) for side in Side}
        self._cubes = {side: (arrays[f"{side}_likeness"] ** 3).sum(axis=1) for side in Side}
        self._degrees = {side: _degrees(graph, side) for side in Side}
        self.signed = sum(degrees.shape[1] for degrees in self._degrees.values())
        """How many features, at the end, may speak against a pair as they grow."""

    def of(self, pairs: Pairs) -> Floats:
        """Pairs by features. A pair's features do not depend on which others are asked with it."""
        ends = {side: pairs.on(side).astype(np.int64) for side in Side}
        columns = [_joint(self._arrays["joint_drugs"], self._arrays["joint_diseases"], *ends.values())[:, None]]
        for side in Side:
            own, others, answers = ends[side], ends[side.other], self._answers[side.other]
            tables, cubes = self._arrays[f"{side}_likeness"], self._cubes[side]
            columns.append(_among_answers(tables, cubes, self._case[side], *answers, own, others))
            case = self._case[side.other][others]
            columns.append(self._arrays[f"{side}_ridge"][own, case] * (case >= 0)[:, None])
        return np.concatenate([*columns, *(self._degrees[side][ends[side]] for side in Side)], axis=1)

    def without_diseases_drugs(self) -> Bools:
        """Which features do not rest on the disease's known drugs."""
        apart = np.isin(Likeness._fields, ["apart_from_indications", "name"])
        by_disease = np.concatenate([np.tile(apart, 3), apart[:KERNELS]])
        return np.concatenate(
            [np.zeros(1 + len(by_disease), bool), by_disease, np.ones(self.signed - 1, bool), [False]]
        )

    def rough(self, drugs: Ints) -> Floats:
        """Drugs by all diseases: the first feature alone, quickly."""
        return np.asarray(self._arrays["joint_drugs"][drugs] @ self._arrays["joint_diseases"].T)


def _case_numbers(indications: Ints) -> Ints:
    return np.where(indications > 0, np.cumsum(indications > 0) - 1, -1)


def _degrees(graph: Graph, side: Side) -> Floats:
    """Nodes by their number of indications, and of edges along each other step that leaves them."""
    schema, axis = graph.schema, graph.catalog.axis(side)
    targets = {*schema.targets, *map(schema.reverse, schema.targets)}
    steps = [step for step in schema.steps if schema.start(step) in axis.spans and step not in targets]
    degrees = np.zeros((len(axis), len(steps) + 1), np.float32)
    degrees[:, -1] = graph.catalog.answers[side].degrees()
    for column, step in enumerate(steps):
        degrees[axis.spans[schema.start(step)], column] = graph.links[step].degrees()
    return degrees


@numba.njit(cache=True, nogil=True, fastmath=True)  # type: ignore[untyped-decorator]
def _joint(left: Floats, right: Floats, drugs: Ints, diseases: Ints) -> Floats:
    products = np.zeros(len(drugs), np.float32)
    for pair in range(len(drugs)):
        total, one, other = np.float32(0), left[drugs[pair]], right[diseases[pair]]
        for case in range(len(one)):
            total += one[case] * other[case]
        products[pair] = total
    return products


@compiled
def _among_answers(
    tables: Floats, cubes: Floats, case: Ints, indptr: Ints, answers: Ints, nodes: Ints, others: Ints
) -> Floats:
    """For each likeness, over the other end's known answers: the highest, the mean, and their share of all cubes."""
    width = tables.shape[2]
    features = np.zeros((len(nodes), 3 * width), np.float32)
    for pair in range(len(nodes)):
        node, start, stop = nodes[pair], indptr[others[pair]], indptr[others[pair] + 1]
        for answer in answers[start:stop]:
            for table in range(width):
                value = tables[node, case[answer], table]
                features[pair, table] = max(features[pair, table], value)
                features[pair, width + table] += value
                features[pair, 2 * width + table] += value * value * value
        for table in range(width):
            features[pair, width + table] /= stop - start + 1
            features[pair, 2 * width + table] /= cubes[node, table] + 0.05
    return features
