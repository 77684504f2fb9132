"""The blocking interface that the gRPC client and a local bundle share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Self, Unpack

from consilience.answers import Candidate, Explanation, Header, Match, Ranking, Side
from consilience.requests import ExplainOptions, RankOptions


class Source(ABC):
    """Drugs and diseases are given by name or id."""

    @abstractmethod
    def stream(self, side: Side, name: str, **options: Unpack[RankOptions]) -> Iterator[Header | Candidate]:
        """The header, then each candidate as it arrives. `side` says what `name` is."""

    @abstractmethod
    def stream_batch(
        self, side: Side, names: Iterable[str], **options: Unpack[RankOptions]
    ) -> Iterator[Header | Candidate]:
        """The same for any number of names, one after another."""

    @abstractmethod
    def search(self, text: str, side: Side | None = None, top: int = 10) -> tuple[Match, ...]:
        """The nodes that a text names, then those whose names are like it; of every kind, without a `side`."""

    @abstractmethod
    def explain_pairs(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[ExplainOptions]
    ) -> Iterator[Explanation]:
        """The best paths for any number of (drug, disease) pairs, in their order."""

    @abstractmethod
    def close(self) -> None: ...

    def rank_diseases(self, drug: str, **options: Unpack[RankOptions]) -> Ranking:
        """The diseases that a drug may treat."""
        return Ranking.collect(self.stream(Side.DRUG, drug, **options))

    def rank_drugs(self, disease: str, **options: Unpack[RankOptions]) -> Ranking:
        """The drugs that may treat a disease."""
        return Ranking.collect(self.stream(Side.DISEASE, disease, **options))

    def rank_batch(self, side: Side, names: Iterable[str], **options: Unpack[RankOptions]) -> Iterator[Ranking]:
        """A ranking for each drug, or for each disease, in their order."""
        return Ranking.each(self.stream_batch(side, names, **options))

    def explain(self, drug: str, disease: str, **options: Unpack[ExplainOptions]) -> Explanation:
        """The best paths for a pair, ranked or not."""
        [explanation] = self.explain_pairs([(drug, disease)], **options)
        return explanation

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
