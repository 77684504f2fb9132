"""An even sample of the pairs that a model on path counts learns from.

Counting from one node costs a pass over the graph. With a bounded number of them, time grows only with the edges.
"""

import numpy as np

from consilience.arrays import Bools
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs

MOST_QUERIES = 1000
EXAMPLE_CELLS = 40_000_000


def other_pairs(negatives: int, indications: float, features: int) -> int:
    """So many for each indication, as far as their features fit in memory."""
    return round(min(negatives * indications, EXAMPLE_CELLS / features))


def sample_pairs(
    catalog: Catalog, negatives: int, features: int, seed: int, queries: int = MOST_QUERIES
) -> tuple[Pairs, Bools]:
    """Indications, about `negatives` other pairs for each, and which of them are indications.

    All are of drugs that have an indication: of the rest nobody has said what they do not treat.
    """
    known, diseases, random = catalog.indications, len(catalog.diseases), np.random.default_rng(seed)
    if min(len(drugs := np.unique(known.drugs)), diseases) > queries:
        drugs = random.choice(drugs, queries, replace=False)
        known = known[np.isin(known.drugs, drugs)]
    cells = len(drugs) * diseases
    drawn = random.choice(cells, min(cells, other_pairs(negatives, len(known), features)), replace=False)
    pairs = Pairs.joined(known, Pairs(drugs[drawn // diseases], drawn % diseases)).distinct()
    return pairs, known.contains(pairs)
