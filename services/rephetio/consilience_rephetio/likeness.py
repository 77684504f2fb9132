"""How alike two drugs are, or two diseases. Each node is compared with the cases: those that have an indication."""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.graph.graph import Graph
from consilience.graph.nodes import Axis
from consilience.graph.schema import Step

NAME_WEIGHT = 0.7
"""How much the name counts, beside 1 for each relation."""


class Likeness(NamedTuple):
    """Nodes by cases, from 0 to 1. All but the last two are cosines, and so are kernels."""

    overall: Floats
    apart_from_indications: Floats
    """By every relation that does not join drugs to diseases, and by name."""
    name: Floats
    indications: Floats
    follows: Floats
    """The share of the case's indications that the node has too."""
    both: Floats
    """The overlap of their indications times their likeness in all else."""


KERNELS = 4


def name_profiles(axis: Axis) -> sparse.csr_array:
    """Which runs of 3 to 5 letters each name has. Stems such as -olol and -itis say much about a node."""
    columns: dict[str, int] = {}
    rows, indices = [], []
    for row, name in enumerate(axis.table["name"].to_pylist()):
        words = [f" {word} " for word in re.findall(r"[^\W\d_]{3,}", name.casefold())]
        runs = sorted({word[at : at + n] for word in words for n in (3, 4, 5) for at in range(len(word) - n + 1)})
        indices += [columns.setdefault(run, len(columns)) for run in runs]
        rows += [row] * len(runs)
    return _unit_rows(sparse.csr_array((np.ones(len(rows)), (rows, indices)), shape=(len(axis), len(columns) + 1)))


def likeness(graph: Graph, side: Side, cases: Ints, answers: sparse.csr_array, names: sparse.csr_array) -> Likeness:
    """`answers` has a row of indications for each node of the side."""
    schema = graph.schema
    steps = [step for step in schema.steps if schema.start(step) in graph.catalog.axis(side).spans]
    from_drug = {step: step if side is Side.DRUG else schema.reverse(step) for step in steps}
    apart = [_profiles(graph, side, step) for step in steps if from_drug[step] not in schema.direct_steps]
    apart.append(names * NAME_WEIGHT**0.5)
    direct = [
        _profiles(graph, side, s) for s in steps if from_drug[s] in set(schema.direct_steps) - set(schema.targets)
    ]
    treated = _unit_rows(answers)

    def products(profiles: list[sparse.csr_array]) -> tuple[Floats, Floats]:
        joined = sparse.hstack(profiles, format="csr", dtype=np.float32)
        return (joined @ joined[cases].T).toarray(), (joined * joined).sum(axis=1)

    def cosines(inner: Floats, squares: Floats) -> Floats:
        norms = np.sqrt(np.maximum(squares, 1e-12))
        return np.asarray(inner / norms[:, None] / norms[cases])

    unrelated, related = products(apart), products([*direct, treated])
    otherwise = cosines(*unrelated)
    shared, counts = products([answers])
    return Likeness(
        overall=cosines(unrelated[0] + related[0], unrelated[1] + related[1]),
        apart_from_indications=otherwise,
        name=products([names])[0],
        indications=products([treated])[0],
        follows=shared / (counts[cases] + 1),
        both=shared / (counts[:, None] + counts[cases] - shared + 1) * otherwise,
    )


def _profiles(graph: Graph, side: Side, step: Step) -> sparse.csr_array:
    """Each node's neighbours along a step. Within one kind a node counts as its own, so that neighbours are alike."""
    schema, links, axis = graph.schema, graph.links[step], graph.catalog.axis(side)
    rows, columns = links.rows(), links.indices
    if schema.start(step) == schema.end(step):
        linked = np.flatnonzero(links.degrees() + graph.links[schema.reverse(step)].degrees())
        rows, columns = np.r_[rows, linked], np.r_[columns, linked]
    entries = np.ones(len(rows)), (rows + axis.spans[schema.start(step)].start, columns)
    return _unit_rows(sparse.csr_array(entries, shape=(len(axis), schema.kinds[schema.end(step)].size)))


def _unit_rows(profiles: sparse.csr_array) -> sparse.csr_array:
    """Rare columns count more, and each row has length 1."""
    rarity = np.log((profiles.shape[0] + 1) / (np.bincount(profiles.indices, minlength=profiles.shape[1]) + 1))
    weighted = profiles @ sparse.diags_array(rarity)
    return sparse.diags_array(1 / np.sqrt(np.maximum((weighted * weighted).sum(axis=1), 1e-12))) @ weighted
