"""How many p-values are small where none should be: on one more permutation of a bundle's graph.

    python -m benchmarks.p_values BUNDLE [--pairs N]

Every metapath that the null covers is tested for each random pair, also where it has no path and so a p-value of 1.
"""

from pathlib import Path

import numpy as np

from benchmarks.report import Table, arguments
from consilience.bundle.reader import Bundle
from consilience.graph.pairs import Pairs
from consilience.metapaths.count import PathCounter
from consilience.metapaths.listing import parse_metapath
from consilience.metapaths.permutation import permuted
from consilience.metapaths.weights import Damped
from consilience_ensemble.surprise import NULL, Surprise, Tested

SEED = 12345


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--pairs", type=int, default=2000)
    given, random = parser.parse_args(), np.random.default_rng(SEED)
    bundle = Bundle(given.bundle)
    catalog, null = bundle.catalog, bundle.part(NULL)
    pairs = Pairs(*(random.integers(len(axis), size=given.pairs) for axis in (catalog.drugs, catalog.diseases)))
    codes = [code for code, *_ in null.facts["metapaths"]]
    counter = PathCounter(permuted(bundle.graph, random), Damped())
    counts = counter.pairs(pairs, [parse_metapath(catalog.schema, code) for code in codes])
    tested = [
        Tested(code, *pair, dwpc)
        for pair, row in zip(pairs, counts.tolist(), strict=True)
        for code, dwpc in zip(codes, row, strict=True)
    ]
    found = np.array(Surprise(null).p_values(tested))
    Table().row(tests=len(found), **{f"percent_below_{level}": 100 * np.mean(found < level) for level in (0.05, 0.001)})


if __name__ == "__main__":
    main()
