"""What users may ask for, with the defaults and limits that the answering side applies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import TypedDict

from consilience.answers import Policy
from consilience.errors import InvalidInputError

MAX_TOP = 100_000
MAX_K = 1_000_000
MAX_PENALTY = 1e9
MAX_WEIGHT = 1e6
MAX_PATHS = 100
MAX_PAIRS = 1_000
MAX_NAME_LENGTH = 1_000


class Preset(StrEnum):
    """How much time training may take."""

    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


class RankOptions(TypedDict, total=False):
    """The keyword arguments of a ranking call. What is left out takes its default from `RankSettings`."""

    top: int
    policy: Policy
    k: int
    penalty: float
    methods: Sequence[str]
    paths: int
    weights: Mapping[str, float]
    mechanism_only: bool
    include_known: bool
    strict: bool


class ExplainOptions(TypedDict, total=False):
    """The keyword arguments of an explaining call. What is left out takes its default from `ExplainSettings`."""

    methods: Sequence[str]
    paths: int
    strict: bool


@dataclass(frozen=True, slots=True)
class RankSettings:
    top: int = 10
    policy: Policy = Policy.LEARNED
    k: int = 100
    penalty: float | None = None
    methods: Sequence[str] = ()
    paths: int = 3
    weights: Mapping[str, float] = field(default_factory=dict)
    mechanism_only: bool = False
    include_known: bool = False
    strict: bool = False

    def __post_init__(self) -> None:
        if self.policy not in tuple(Policy):
            raise InvalidInputError(f"policy must be one of {', '.join(Policy)}")
        object.__setattr__(self, "policy", Policy(self.policy))
        check_range("top", self.top, 1, MAX_TOP)
        check_range("k", self.k, 1, MAX_K)
        check_range("paths", self.paths, 0, MAX_PATHS)
        # A penalty below k would reward a candidate for being absent from a list.
        check_range("penalty", self.absent_rank, self.k, MAX_PENALTY)
        for method, weight in self.weights.items():
            check_range(f"weights: {method[:80]}", weight, 0, MAX_WEIGHT)
        if self.weights and self.policy is Policy.LEARNED:
            raise InvalidInputError("weights apply to the union and the intersection; choose one as the policy")

    @property
    def absent_rank(self) -> float:
        """The rank that stands in for a candidate outside a method's top k."""
        return float(self.k + 1 if self.penalty is None else self.penalty)


@dataclass(frozen=True, slots=True)
class ExplainSettings:
    methods: Sequence[str] = ()
    paths: int = 10
    strict: bool = False

    def __post_init__(self) -> None:
        check_range("paths", self.paths, 1, MAX_PATHS)


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InvalidInputError(f"{name} must be between {least:,.0f} and {most:,.0f}, not {value}")


def pair_chunks(pairs: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """Any number of pairs, in lists that one request may hold."""
    remaining = iter(pairs)
    while chunk := list(islice(remaining, MAX_PAIRS)):
        yield chunk


def choose_methods(asked: Sequence[str], offered: Sequence[str]) -> list[str]:
    """The asked methods, once each and in the offered order; all of them when none is asked for."""
    wanted = {name.strip().lower() for name in (asked.split(",") if isinstance(asked, str) else asked)}
    if unknown := sorted(wanted - set(offered)):
        raise InvalidInputError(f"methods: {unknown[0][:80]!r} is not one of {', '.join(offered)}")
    return [name for name in offered if not wanted or name in wanted]
