"""UKGE (Chen et al. 2019): an embedding that predicts each edge's confidence. Its evidence is by weakest link."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.graph.graph import Graph
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.trails import Trail
from consilience.methods import Context, Method, Part, Training, setting
from consilience.requests import Preset
from consilience_kge.forms import FORMS, Vectors
from consilience_kge.ranker import EmbeddingRanker
from consilience_kge.recipe import Recipe

if TYPE_CHECKING:
    from consilience.graph.edges import Edges
    from consilience.metapaths.weakest import WeakestLinks

NAME = "ukge"


@dataclass(frozen=True)
class UkgeSettings(Recipe):
    group_size: int = setting(64, 1, 4096)
    relation_learning_rate: float = setting(0.015, 1e-6, 10, search=(0.001, 0.05))
    decay: float = setting(0.1, 0, 10, search=(0.001, 0.3))
    sharpness: float = setting(1.0, 0.001, 100)
    step_exponent: float = setting(0.25, 0, 1, search=(0.05, 1))
    variant: Literal["rect", "logi"] = "rect"
    """What maps a score to a confidence: clipping to 0 and 1, or the logistic function."""
    negative_weight: float = setting(1.0, 0, 1000, search=(0.2, 5))
    """How much an edge's negatives count together, beside the edge itself."""
    rounds: int = setting(40, 1, 100_000)
    """The most times that the validation error is measured."""
    patience: int = setting(3, 1, 100_000)
    """Training stops after so many rounds with no new lowest error."""

    def round_triples(self, graph: Graph) -> int:
        return max(1, self.triples(graph) // 4)


def edge_scores(part: Part, edges: Edges) -> Floats:
    """The unclipped score of any edges, stated or not."""
    nodes, relations = part.arrays["nodes"], part.arrays["relations"]
    return _through_line(
        part, np.einsum("ij,ij,ij->i", nodes[edges.sources], relations[edges.metaedges], nodes[edges.targets])
    )


def squared_error(part: Part, edges: Edges) -> float:
    """The mean, of the predicted confidences against the edges' own."""
    return float(np.mean((edge_scores(part, edges).clip(0, 1) - edges.confidences) ** 2))


def _through_line(part: Part, products: Floats, arrays: Any = np) -> Floats:
    w, b = part.arrays["line"].ravel().tolist()
    scores: Floats = w * products + b
    return (1 + arrays.tanh(scores / 2)) / 2 if part.facts["variant"] == "logi" else scores


class UkgeRanker(EmbeddingRanker):
    def __init__(self, context: Context, part: Part) -> None:
        super().__init__(FORMS["distmult"], context, part)
        self._part, self._graph = part, context.graph

    def _finish(self, products: Vectors) -> Vectors:
        return _through_line(self._part, products, self._device.arrays)

    def explain(self, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> list[list[Trail]]:
        return [self._links.trails(*side.pair(query, candidate), wanted) for candidate in candidates.tolist()]

    @cached_property
    def _links(self) -> WeakestLinks:
        from consilience.metapaths.weakest import WeakestLinks  # Scoring alone never waits for Numba.

        return WeakestLinks(self._graph)


def _fit(training: Training, settings: UkgeSettings) -> Part:
    from consilience_kge.uncertain import fit_ukge  # Ranking from a local bundle never waits for torch.

    return fit_ukge(training, settings)


_PRESETS: dict[Preset, dict[str, int]] = {
    Preset.QUICK: {"rounds": 6},
    Preset.THOROUGH: {"dimensions": 256, "rounds": 100, "patience": 8},
}
UKGE = Method(NAME, UkgeSettings(), _fit, UkgeRanker, _PRESETS, explains=True, for_confidences=True, on_device=True)
