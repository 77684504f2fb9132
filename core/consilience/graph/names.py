"""From what a user typed to a node. A near miss is suggested, never accepted."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from consilience.answers import Match, Side
from consilience.errors import ConsilienceError, InvalidInputError, NotFoundError
from consilience.graph.curies import curie
from consilience.graph.nodes import Axis
from consilience.requests import MAX_NAME_LENGTH

SUGGESTIONS = 5
LEAST_LIKENESS = 50


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _index(spellings: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, own in enumerate(spellings):
        for spelling in set(map(_plain, own)) - {""}:
            positions[spelling].append(position)
    return positions


class Names:
    """Finds one axis's nodes by id or, in any letter case, by id or name, and failing those by alias or accession."""

    def __init__(self, axis: Axis, noun: str, elsewhere: Callable[[str], tuple[str, Side | None] | None]) -> None:
        """`elsewhere` gives the kind of any node of the graph that a text means, and its side if it has one."""
        self._axis, self._noun, self._elsewhere = axis, noun, elsewhere
        self._ids: list[str] = axis.table["id"].to_pylist()
        self._names: list[str] = axis.table["name"].to_pylist()
        self._by_id: dict[str, list[int]] = defaultdict(list)
        for position, id_ in enumerate(self._ids):
            self._by_id[id_].append(position)

    @cached_property
    def _aliases(self) -> list[list[str]]:
        return [own.split("|") if own else [] for own in self._axis.aliases()]

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        return _index((id_, id_.partition("::")[2], name) for id_, name in zip(self._ids, self._names, strict=True))

    @cached_property
    def _by_alias(self) -> dict[str, list[int]]:
        # A cross reference's bare number would be anyone's, so only the node's own counts.
        owned = zip(self._ids, self._axis.kind_names(), self._aliases, strict=True)
        return _index((id_.rpartition(":")[2], curie(id_, kind) or "", *own) for id_, kind, own in owned)

    def matches(self, text: str) -> list[int]:
        """Every position that the text may mean."""
        return self._by_id.get(text) or self._by_spelling.get(_plain(text)) or self._by_alias.get(_plain(text), [])

    def find(self, text: str) -> int:
        """The one position that the text means."""
        return self._find(text)[0]

    def find_all(self, texts: Sequence[str], option: str = "") -> list[int]:
        """The positions in the texts' order. An error is about the first bad text, and lists other unknown ones."""
        found = []
        for number, text in enumerate(texts):
            try:
                found += self._find(text)
            except ConsilienceError as error:
                others = [repr(own[:80]) for own in texts[number + 1 :] if not self.matches(own)]
                more = f" {len(others):,} more unknown: {', '.join(others[:20])}" if others else ""
                raise type(error)(f"{option}: {error}{more}" if option else f"{error}{more}") from None
        return found

    def search(self, text: str, top: int) -> list[Match]:
        """What the text means, then the nodes whose names or aliases are most like it."""
        self._check(text)
        exact = {position: Match(self._axis[position], text.strip(), True) for position in self.matches(text)[:top]}
        for position, spelling, _ in self._near(text, 4 * top):
            exact.setdefault(position, Match(self._axis[position], spelling, False))
        return list(exact.values())[:top]

    def _check(self, text: str) -> None:
        if len(text) > MAX_NAME_LENGTH:
            raise InvalidInputError(f"{self._noun} is longer than {MAX_NAME_LENGTH:,} characters")
        if not text.strip():
            raise InvalidInputError(f"{self._noun} is empty: give a name or an id")

    def _find(self, text: str) -> list[int]:
        """One position, unless nodes of several kinds share the id."""
        self._check(text)
        if not (positions := self.matches(text)):
            raise NotFoundError(self._why_not(text))
        if len({self._ids[position] for position in positions}) > 1:
            nodes = map(self._axis.__getitem__, positions[:10])
            choices = ", ".join(f"{node.id} ({node.name})" for node in nodes)
            raise InvalidInputError(f"{self._noun} {text!r} is ambiguous; give one of these ids: {choices}.")
        return positions

    def _why_not(self, text: str) -> str:
        if not (found := self._elsewhere(text)):
            return f"no {self._noun} is called {text!r}.{self._suggest(text)}"
        # Drugs that are spelled like a disease would read as a recommendation.
        hint = f" Give it as the {found[1]}." if found[1] else self._suggest(text)
        return f"{text!r} is of kind {found[0]} in this graph, not a {self._noun}.{hint}"

    def _suggest(self, text: str) -> str:
        if re.search(r":\S*\d$|\d{5}", text):
            return ""  # What is spelled like an id has nothing to do with it.
        near = list(self._near(text, SUGGESTIONS))
        nodes = dict.fromkeys(self._axis[position] for position, _, score in near if score >= near[0][2] - 15)
        return f" Did you mean {', '.join(f'{node.name} ({node.id})' for node in nodes)}?" if nodes else ""

    @cached_property
    def _wordings(self) -> tuple[list[int], list[str], list[str]]:
        """Every name and alias: its node, itself, and its plain form."""
        owned = [*enumerate(self._names), *((at, alias) for at, own in enumerate(self._aliases) for alias in own)]
        return [at for at, _ in owned], [own for _, own in owned], [_plain(own) for _, own in owned]

    def _near(self, text: str, count: int) -> Iterator[tuple[int, str, float]]:
        from rapidfuzz import fuzz, process  # Imported here, so that a bare GPU host can load a graph without it.

        owners, spellings, plain = self._wordings
        text = _plain(text)
        rough = process.extract(text, plain, scorer=fuzz.WRatio, limit=20 * count, score_cutoff=LEAST_LIKENESS)
        # WRatio rewards a name that merely occurs within the text, which a gene of two letters often does.
        scored = [
            (min(score, fuzz.ratio(text, own) + 20) if len(own) < len(text) else score, at) for own, score, at in rough
        ]
        for score, at in sorted(scored, key=lambda own: (-own[0], len(plain[own[1]])))[:count]:
            if score >= LEAST_LIKENESS:
                yield owners[at], spellings[at], score
