"""Which of a folder's files hold the graph, and in which format."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from consilience.errors import InvalidInputError
from consilience.readers import formats
from consilience.readers.archives import ARCHIVE
from consilience.readers.delimited import HEADER_FILE
from consilience.readers.formats import NEO4J, PRIMEKG, TRIPLES, Format
from consilience.readers.streams import PACKED
from consilience.readers.tables import first_cells, has_header

TABLE_NAME = re.compile(rf"[^.~].*\.((tsv|csv|sif|txt|tab|jsonl|ndjson){PACKED}|parquet|pq)", re.IGNORECASE)
_PROSE = r"(readme|licen[cs]e|notes?|changelog)\b.*"
USEFUL_NAME = re.compile(rf"(?!{_PROSE})({TABLE_NAME.pattern}|(?![.~]).*metagraph.*\.json)", re.IGNORECASE)
PARTS = {"train": "train(ing)?", "valid": "valid(ation)?|val|dev", "test": "test(ing)?"}

_NO_DATA = re.compile(rf"{_PROSE}|.*meta(edge|node)s.*", re.IGNORECASE)
_WELL_KNOWN = r"^(dr)?kg\."
"""PrimeKG and DRKG come with other tables beside these."""
_EDGES = "(?<!knowl)edge"


@dataclass(frozen=True)
class Files:
    edges: Mapping[Path, Format]
    nodes: Sequence[Path] = ()
    roles: Path | None = None
    metagraph: Path | None = None
    parts: Mapping[Path, str] = field(default_factory=dict)
    """Which edge files are the train, valid and test parts of a split."""
    others: Sequence[Path] = ()
    """Tables of the folder that are not read."""


@dataclass(frozen=True)
class Choice:
    """What the user said about formats."""

    name: str | None = None
    columns: Sequence[Format] = ()

    def format_of(self, path: Path) -> Format:
        headless = next((own for own in self.columns if not own.header), TRIPLES)
        if self.name in ("triples", "drkg", "mind"):
            return headless
        named = [own for own in formats.BY_HEADER if own.name == self.name]
        for own in (*self.columns, *(named or formats.BY_HEADER)):
            if own.header and has_header(path, own.edges, own.required):
                return own
        if named:
            raise InvalidInputError(
                f"{path} lacks the header of --format {self.name}; it has {', '.join(first_cells(path)[:30])}"
            )
        return headless


def require_fit(text: str, columns: Format, sources: Sequence[Path]) -> None:
    """--columns that fit no table would go unnoticed, if the tables can be read in another way."""
    if not columns.header or any(ARCHIVE.fullmatch(own.name) for own in sources):
        return
    tables = [file for own in sources for file in (_listed(own, TABLE_NAME) if own.is_dir() else [own])]
    if not any(has_header(own, columns.edges, columns.required) for own in tables):
        found = "".join(f"; {own.name} has {', '.join(first_cells(own)[:30])}" for own in tables)
        raise InvalidInputError(
            f"--columns {text} fits no table: each of {', '.join(list(columns.edges)[: columns.required])} "
            f"needs a column{found}"
        )


def find_files(path: Path, choice: Choice) -> Files:
    """An edge file given alone brings the node table and the metagraph that share the start of its name."""
    if not path.is_dir():
        form, (start, word, end) = choice.format_of(path), path.name.rpartition("edges")
        twins = [own for own in _listed(path.parent, USEFUL_NAME) if word and own.name.startswith(start)]
        nodes = [own for own in twins if own.name.startswith(f"{start}nodes{end.partition('.')[0]}.")]
        return Files({path: form}, _at_most_one(nodes, "node"), metagraph=_metagraph(twins))
    tables = [
        own
        for own in _listed(path, TABLE_NAME)
        if not _NO_DATA.fullmatch(own.name) and not HEADER_FILE.search(own.name)
    ]
    roles = _at_most_one(_named(tables, "roles"), "role")
    tables = [own for own in tables if own not in roles]
    if parts := _parts(tables):
        edges = list(parts)
    elif choice.name in (None, NEO4J.name) and (edges := _with_header(tables, NEO4J, nodes=False)):
        nodes = _with_header(tables, NEO4J, nodes=True)
    else:
        edges = _edge_file(path, tables, choice)
    forms = {own: choice.format_of(own) for own in edges}
    if PRIMEKG in forms.values():
        nodes = []
    elif parts or NEO4J not in forms.values():
        nodes = _node_file([own for own in tables if own not in edges], forms[edges[0]])
    others = [own for own in tables if own not in (*edges, *nodes)]
    return Files(forms, nodes, next(iter(roles), None), _metagraph(_listed(path, USEFUL_NAME)), parts, others)


def _listed(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    """A file that was unpacked stands for its archive too."""
    files = sorted(own for own in folder.iterdir() if pattern.fullmatch(own.name) and own.is_file())
    return [own for own in files if own.with_suffix("") not in files]


def _named(files: Iterable[Path], word: str) -> list[Path]:
    return [own for own in files if re.search(word, own.name, re.IGNORECASE)]


def _metagraph(files: Sequence[Path]) -> Path | None:
    return next(iter(_named(files, r"metagraph.*\.json$")), None)


def _parts(tables: Sequence[Path]) -> dict[Path, str]:
    found = {part: _named(tables, rf"^(.*[_.-])?({word})(_triples)?\.") for part, word in PARTS.items()}
    if not found["train"] or _named(set(tables).difference(*found.values()), f"{_EDGES}|{_WELL_KNOWN}"):
        return {}
    return {own: part for part, files in found.items() for own in _at_most_one(files, part)}


def _with_header(tables: Sequence[Path], form: Format, nodes: bool) -> list[Path]:
    patterns, required = (form.nodes, 1) if nodes else (form.edges, form.required)
    return [own for own in tables if own.stat().st_size and has_header(own, patterns, required)]


def _edge_file(folder: Path, tables: Sequence[Path], choice: Choice) -> list[Path]:
    found = (
        _named(tables, _WELL_KNOWN)
        or _named(tables, _EDGES)
        or [own for own in tables if own not in _named(tables, "node")]
    )
    if len(found) > 1:
        found = [
            own for own in found if Choice(columns=choice.columns).format_of(own) not in (TRIPLES, formats.PAIRS)
        ] or found
    if not found:
        raise InvalidInputError(f"{folder} holds no edge table (.tsv, .csv, .sif, .txt, .jsonl or .parquet)")
    return _at_most_one(found, "edge", "; name those that you mean, one after another")


def _node_file(tables: Sequence[Path], form: Format) -> list[Path]:
    named = _named(tables, "node")
    described = [own for own in _with_header(tables, form, nodes=True) if has_header(own, form.nodes, 3)]
    return _at_most_one([own for own in named if own in described] or named or described, "node")


def _at_most_one(files: Sequence[Path], what: str, remedy: str = "") -> list[Path]:
    if len(files) > 1:
        names = ", ".join(file.name for file in files)
        raise InvalidInputError(f"{files[0].parent} has several files that could be the {what} table: {names}{remedy}")
    return list(files)
