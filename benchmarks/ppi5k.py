"""UKGE's mean squared error on PPI5k, with its settings chosen on the validation triples.

    python -m benchmarks.ppi5k FOLDER

FOLDER has train, val, test and test_with_neg as .tsv.gz: head, relation, tail and confidence, all numbers.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.report import arguments
from consilience.arrays import Ints
from consilience.graph.edges import Edges
from consilience.graph.graph import Graph
from consilience.methods import Runtime, Training
from consilience.readers.building import build_graph
from consilience.readers.triples import Triples
from consilience_kge.ukge import UkgeSettings, squared_error
from consilience_kge.uncertain import fit_until_stale

# The defaults are made for ranking pairs that share no edge. This task rewards remembering the edges.
REGRESSION = UkgeSettings(decay=0.001, learning_rate=0.025, relation_learning_rate=0.01, step_exponent=1, patience=8)
NEGATIVE_WEIGHTS = (1.0, 0.1, 0.02)


def load(path: Path) -> Edges:
    rows = np.loadtxt(path)
    heads, relations, tails = rows[:, :3].astype(np.int64).T
    return Edges(heads, relations, tails, rows[:, 3])


def keys(heads: Ints, relations: Ints, tails: Ints) -> Ints:
    return heads << 40 | relations << 20 | tails


def as_graph(edges: Edges, proteins: int) -> Graph:
    """A triple that stands with several confidences gets their mean, which is what least squares would fit."""
    _, first, triple = np.unique(keys(edges.sources, edges.metaedges, edges.targets), True, True)
    means, edges = np.bincount(triple, edges.confidences) / np.bincount(triple), edges[first]
    ids, relations = ([f"{number:09}" for number in range(count)] for count in (proteins, edges.metaedges.max() + 1))
    annotations = pa.table({"confidence": means, "references": pa.nulls(len(means), pa.string())})
    ends = edges.sources, edges.metaedges, edges.targets
    return build_graph(Triples(pa.table({"id": ids, "kind": ["Protein"] * proteins}), relations, *ends, annotations))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = [load(folder / f"{name}.tsv.gz") for name in ("train", "val", "test", "test_with_neg")]
    train, validation, test, with_negatives = sets
    graph = as_graph(train, 1 + max(int(max(own.sources.max(), own.targets.max())) for own in sets))
    seen = np.r_[
        keys(train.sources, train.metaedges, train.targets), keys(train.targets, train.metaedges, train.sources)
    ]
    unseen = test[~np.isin(keys(test.sources, test.metaedges, test.targets), seen)]
    print(f"{len(test):,} test triples, {len(unseen):,} of them not in train in either direction")
    print("variant\tnegative_weight\tvalidation\ttest\ttest_unseen\ttest_with_negatives")
    rows = []
    for variant in ("rect", "logi"):
        for weight in NEGATIVE_WEIGHTS:
            settings = replace(REGRESSION, variant=variant, negative_weight=weight)
            part = fit_until_stale(Training(graph, Runtime(device="auto")), graph, validation, settings).part
            rows.append(
                ([squared_error(part, own) for own in (validation, test, unseen, with_negatives)], variant, weight)
            )
            print(variant, weight, *(f"{error:.5f}" for error in rows[-1][0]), sep="\t", flush=True)
    errors, variant, weight = min(rows)
    print(f"Validation chooses {variant} at {weight}: test {errors[1]:.5f}, unseen {errors[2]:.5f}")


if __name__ == "__main__":
    main()
