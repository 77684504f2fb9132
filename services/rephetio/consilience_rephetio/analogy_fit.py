"""Fitting what `Analogies` needs: the likeness tables, and ridge regressions of the indications on them."""

from collections.abc import Mapping

import numpy as np
from scipy import linalg, sparse

from consilience.answers import Side
from consilience.arrays import Array, Floats, Ints
from consilience.graph.graph import Graph
from consilience_rephetio.likeness import KERNELS, likeness

RIDGE = 1.0
JOINT_RIDGE = 4.0


def fit_analogies(graph: Graph, names: Mapping[Side, sparse.csr_array]) -> dict[str, Array]:
    catalog, known = graph.catalog, graph.catalog.indications
    shape = len(catalog.drugs), len(catalog.diseases)
    treats = sparse.csr_array((np.ones(len(known), np.float32), (known.drugs, known.diseases)), shape=shape)
    cases = {side: np.unique(known.on(side)) for side in Side}
    among_cases = treats[cases[Side.DRUG]][:, cases[Side.DISEASE]].toarray()
    arrays, overall = {}, {}
    for side, answers, labels in ((Side.DRUG, treats, among_cases), (Side.DISEASE, treats.T.tocsr(), among_cases.T)):
        tables = likeness(graph, side, cases[side], answers, names[side])
        overall[side] = tables.overall
        arrays[f"{side}_ridge"] = np.stack([_ridge(own, cases[side], labels) for own in tables[:KERNELS]], axis=-1)
        arrays[f"{side}_likeness"] = stacked = np.stack(tables, axis=-1, dtype=np.float32)
        stacked[cases[side], np.arange(len(cases[side]))] = 0
    drugs, diseases = (overall[side][cases[side]] for side in Side)
    coefficients = _joint_ridge(drugs, diseases, among_cases)
    return arrays | {"joint_drugs": overall[Side.DRUG] @ coefficients, "joint_diseases": overall[Side.DISEASE]}


def _ridge(kernel: Floats, cases: Ints, labels: Floats) -> Floats:
    """Each node's indications as the cases predict them; a case's own are predicted from the other cases."""
    inverse = linalg.inv(kernel[cases] + RIDGE * np.eye(len(cases), dtype=np.float32), assume_a="pos")
    coefficients = inverse @ labels
    predicted: Floats = kernel @ coefficients
    predicted[cases] = labels - coefficients / np.diag(inverse)[:, None]
    return predicted


def _joint_ridge(drugs: Floats, diseases: Floats, labels: Floats) -> Floats:
    """Ridge regression on pairs, where two pairs are as alike as their drugs times their diseases."""
    (drug_values, left), (disease_values, right) = (linalg.eigh(own, driver="evd") for own in (drugs, diseases))
    values = np.maximum(drug_values, 0)[:, None] * np.maximum(disease_values, 0)
    return np.asarray(left @ (left.T @ labels @ right / (values + JOINT_RIDGE)) @ right.T)
