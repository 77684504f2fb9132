"""What users may ask for, with the defaults and limits that the answering side applies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any, TypedDict

from consilience.answers import Policy, Similarity
from consilience.errors import InvalidInputError

MAX_TOP = 100_000
MAX_K = 1_000_000
MAX_PENALTY = 1e9
MAX_WEIGHT = 1e6
MAX_PATHS = 100
MAX_PAIRS = 1_000
MAX_NAME_LENGTH = 1_000
MAX_LABEL_LENGTH = 100
MAX_LISTED = 50_000
MAX_REQUEST_BYTES = 16 << 20
MAX_MATCHES = 100
MAX_DISCOUNT = 10
MAX_LENGTH = 4
"""Edges in a path."""


class Preset(StrEnum):
    """How much time training may take."""

    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


class ExplainOptions(TypedDict, total=False):
    """The keyword arguments of an explaining call. What is left out takes its default from `ExplainSettings`."""

    methods: Sequence[str]
    paths: int
    similarity: Similarity
    max_length: int
    through: Sequence[str]
    avoid: Sequence[str]
    fold: bool
    flags: Sequence[tuple[str, str, str]]
    strict: bool


class RankOptions(ExplainOptions, total=False):
    """The keyword arguments of a ranking call. What is left out takes its default from `RankSettings`."""

    top: int
    policy: Policy
    k: int
    penalty: float
    weights: Mapping[str, float]
    mechanism_only: bool
    discount: float
    include_known: bool
    only: Sequence[str]
    exclude: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class PathSettings:
    """What ranking and explaining share."""

    methods: Sequence[str] = ()
    paths: int = 10
    similarity: Similarity = Similarity.KEEP
    max_length: int = MAX_LENGTH
    through: Sequence[str] = ()
    """A path must pass through one of these nodes."""
    avoid: Sequence[str] = ()
    fold: bool = True
    flags: Sequence[tuple[str, str, str]] = ()
    """The caller's own lists, as label, drug and disease."""
    strict: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "similarity", choice("similarity", self.similarity, Similarity))
        check_range("max_length", self.max_length, 2, MAX_LENGTH)
        check_range("the number of flags", len(self.flags), 0, MAX_LISTED)
        if not all(0 < len(label.strip()) <= MAX_LABEL_LENGTH for label, _, _ in self.flags):
            raise InvalidInputError(f"flags: a label must have 1 to {MAX_LABEL_LENGTH} characters")
        self._check_lists("through", "avoid")

    def _check_lists(self, *names: str) -> None:
        for name in names:
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, value := [value])
            check_range(f"the length of {name}", len(value), 0, MAX_LISTED)


@dataclass(frozen=True, kw_only=True)
class ExplainSettings(PathSettings):
    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("paths", self.paths, 1, MAX_PATHS)


@dataclass(frozen=True, kw_only=True)
class RankSettings(PathSettings):
    top: int = 10
    policy: Policy = Policy.LEARNED
    k: int = 100
    penalty: float | None = None
    paths: int = 3
    weights: Mapping[str, float] = field(default_factory=dict)
    mechanism_only: bool = False
    discount: float = 0
    """The learned score falls by this times ln(1 + the candidate's number of known indications)."""
    include_known: bool = False
    only: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "policy", choice("policy", self.policy, Policy))
        self._check_lists("only", "exclude")
        check_range("discount", self.discount, 0, MAX_DISCOUNT)
        if self.discount and self.policy is not Policy.LEARNED:
            raise InvalidInputError("discount applies only to the learned policy")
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


def require_candidates(options: Mapping[str, Any]) -> None:
    """A request cannot tell an empty `only` from none, so a caller's empty list would rank everything."""
    if "only" in options and not len(options["only"]):
        raise InvalidInputError("only is empty, which would leave no candidate")


def choice[Choice: StrEnum](name: str, value: object, choices: type[Choice]) -> Choice:
    if value not in tuple(choices):
        raise InvalidInputError(f"{name} must be one of {', '.join(choices)}")
    return choices(str(value))


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InvalidInputError(f"{name} must be between {least:,.0f} and {most:,.0f}, not {value}")


def chunks[T](items: Iterable[T]) -> Iterator[list[T]]:
    """Any number of names or pairs, in lists that one call answers well within its time."""
    remaining = iter(items)
    while chunk := list(islice(remaining, MAX_PAIRS // 5)):
        yield chunk


def choose_methods(asked: Sequence[str], offered: Sequence[str]) -> list[str]:
    """The asked methods, once each and in the offered order; all of them when none is asked for."""
    wanted = {name.strip().lower() for name in (asked.split(",") if isinstance(asked, str) else asked)}
    if unknown := sorted(wanted - set(offered)):
        raise InvalidInputError(f"methods: {unknown[0][:80]!r} is not one of {', '.join(offered)}")
    return [name for name in offered if not wanted or name in wanted]
