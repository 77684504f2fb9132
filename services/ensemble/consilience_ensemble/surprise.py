"""How surprising a metapath's DWPC is for a pair, beside pairs of like degrees in permuted graphs."""

import numpy as np

from consilience.answers import LEAST_P
from consilience.arrays import Floats, Ints
from consilience.methods import Part

NULL = "null"


class Surprise:
    """As in Hetionet's connectivity search, the null is a share of zeros and a gamma distribution of the rest.

    The part has, for each step that starts or ends a metapath, each node's degree `group` and `scale`. For each
    metapath it has `moments` by drug group and disease group: how many pairs were seen, how many had a path, and the
    sum of their scaled DWPC and of its square.
    """

    def __init__(self, part: Part) -> None:
        self._arrays = part.arrays
        self._metapaths = {name: (number, *ends) for number, (name, *ends) in enumerate(part.facts["metapaths"])}

    def p_value(self, metapath: str, drug: int, disease: int, dwpc: float) -> float | None:
        """The chance of a DWPC at least this high. None for a metapath that the null does not cover."""
        if metapath not in self._metapaths:
            return None
        return float(self.p_values(metapath, np.array([drug]), np.array([disease]), np.array([dwpc]))[0])

    def p_values(self, metapath: str, drugs: Ints, diseases: Ints, dwpc: Floats) -> Floats:
        from scipy.special import gammaincc  # SciPy is slow to import, and a request for no paths needs none.

        (number, first, last), arrays = self._metapaths[metapath], self._arrays
        cells = arrays["moments"][number, arrays[f"{first}.group"][drugs], arrays[f"{last}.group"][diseases]]
        seen, reached, total, squares = cells.T
        scaled = dwpc / (arrays[f"{first}.scale"][drugs] * arrays[f"{last}.scale"][diseases])
        # With few paths in the null, its spread is taken as no less than that of their mean under an exponential.
        mean = np.where(reached > 0, total / np.maximum(reached, 1), scaled + (dwpc == 0))
        variance = np.maximum(
            (squares - reached * mean**2) / np.maximum(reached - 1, 1), mean**2 / np.maximum(reached, 1)
        )
        tail = np.where(reached > 0, gammaincc(mean**2 / variance, scaled * mean / variance), 1)
        return np.where(dwpc > 0, np.maximum((reached + 1) / (seen + 1) * tail, LEAST_P), 1.0)
