"""From what a user typed to a drug or a disease. A near miss is suggested, never accepted."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import pyarrow.compute as pc

from consilience.answers import Side
from consilience.errors import InvalidInputError, NotFoundError
from consilience.graph.nodes import Axis, Nodes
from consilience.requests import MAX_NAME_LENGTH

SUGGESTIONS = 5


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


class Names:
    """Finds one axis's nodes by id or, in any letter case, by id or name, and failing those by alias or accession."""

    def __init__(self, nodes: Nodes, axis: Axis, side: Side, other_kinds: Collection[str]) -> None:
        self._nodes = nodes
        self._axis = axis
        self._side = side
        self._other_kinds = other_kinds
        ids: list[str] = axis.table["id"].to_pylist()
        self._names: list[str] = axis.table["name"].to_pylist()
        self._by_id = {id_: position for position, id_ in enumerate(ids)}

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for id_, position in self._by_id.items():
            for spelling in {_plain(text) for text in (id_, id_.partition("::")[2], self._names[position])} - {""}:
                positions[spelling].append(position)
        return positions

    @cached_property
    def _by_alias(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, (id_, aliases) in enumerate(zip(self._by_id, self._axis.aliases(), strict=True)):
            for spelling in {_plain(text) for text in (id_.rpartition(":")[2], *aliases.split("|"))} - {""}:
                positions[spelling].append(position)
        return positions

    def matches(self, text: str) -> list[int]:
        """Every position that the text may mean."""
        if text in self._by_id:
            return [self._by_id[text]]
        return self._by_spelling.get(_plain(text)) or self._by_alias.get(_plain(text), [])

    def find(self, text: str) -> int:
        """The one position that the text means."""
        if len(text) > MAX_NAME_LENGTH:
            raise InvalidInputError(f"{self._side} is longer than {MAX_NAME_LENGTH:,} characters")
        if not text.strip():
            raise InvalidInputError(f"{self._side} is empty: give a name or an id")
        positions = self.matches(text)
        if not positions:
            raise NotFoundError(self._why_not(text))
        if len(positions) > 1:
            choices = ", ".join(self._axis[position].id for position in positions[:10])
            raise InvalidInputError(f"{self._side} {text!r} is ambiguous; give one of these ids: {choices}")
        return positions[0]

    def _why_not(self, text: str) -> str:
        for column in ("id", "name"):
            number = pc.index(pc.utf8_lower(self._nodes.table[column]), _plain(text)).as_py()
            if number >= 0:
                kind = self._nodes[number].kind
                # Drugs that are spelled like a disease would read as a recommendation.
                hint = f" Give it as the {self._side.other}." if kind in self._other_kinds else self._suggest(text)
                return f"{text!r} is of kind {kind} in this graph, not a {self._side}.{hint}"
        return f"no {self._side} is called {text!r}.{self._suggest(text)}"

    def _suggest(self, text: str) -> str:
        from rapidfuzz import fuzz, process  # Imported here, so that a bare GPU host can load a graph without it.

        near = process.extract(text, self._names, scorer=fuzz.WRatio, processor=_plain, limit=SUGGESTIONS)
        nodes = [self._axis[position] for _, score, position in near if score >= max(50, near[0][1] - 15)]
        return f" Did you mean {', '.join(f'{node.name} ({node.id})' for node in nodes)}?" if nodes else ""
