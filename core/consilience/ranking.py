"""The contract that every method meets."""

from typing import Protocol, runtime_checkable

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.trails import Trail


class Ranker(Protocol):
    """One function score(drug, disease), asked by row or by column. Safe to share between threads."""

    def score(self, side: Side, queries: Ints) -> Floats:
        """Queries (positions on `side`) by candidates, as float32. Higher is better; NaN is not reached."""

    def abstention(self, side: Side) -> str:
        """What it means when a query reaches no candidate. The method then has no vote in a union."""


@runtime_checkable
class Explainer(Protocol):
    """A ranker that can show the paths behind its scores."""

    def explain(self, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> list[list[Trail]]:
        """For each candidate the wanted paths from the drug to the disease, best first."""


@runtime_checkable
class DeviceRanker(Protocol):
    """A ranker for which many queries cost little more than one, and moving scores costs more than finding them."""

    def best(self, side: Side, queries: Ints, top: int, hidden: Bools) -> Floats:
        """As `score`, with NaN for the hidden candidates, and perhaps for those below the top ones of the rest."""
