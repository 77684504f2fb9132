"""An even sample of the pairs that a model on path counts learns from."""

import numpy as np

from consilience.arrays import Bools
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs


def sample_pairs(catalog: Catalog, negatives: int, seed: int) -> tuple[Pairs, Bools]:
    """Every indication, about `negatives` other pairs for each, and which of them are indications.

    The others come from the drugs that have an indication: of the rest nobody has said what they do not treat.
    """
    known, diseases = catalog.indications, len(catalog.diseases)
    drugs = np.unique(known.drugs)
    cells = len(drugs) * diseases
    drawn = np.random.default_rng(seed).choice(cells, min(cells, negatives * len(known)), replace=False)
    pairs = Pairs.joined(known, Pairs(drugs[drawn // diseases], drawn % diseases)).distinct()
    return pairs, known.contains(pairs.drugs, pairs.diseases)
