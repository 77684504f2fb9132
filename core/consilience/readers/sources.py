"""Reading one source, which is a folder, an archive or a file, into triples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from consilience.errors import InvalidInputError
from consilience.readers import primekg
from consilience.readers.archives import ARCHIVE, naming_archive, unpacked
from consilience.readers.edge_tables import read_edges
from consilience.readers.folders import USEFUL_NAME, Choice, Files, find_files
from consilience.readers.formats import PRIMEKG
from consilience.readers.gnbr import read_gnbr
from consilience.readers.gnbr_files import find_release
from consilience.readers.metagraph import read_metagraph
from consilience.readers.node_tables import read_nodes
from consilience.readers.roles import read_roles
from consilience.readers.spellings import with_one_spelling
from consilience.readers.tables import line_error
from consilience.readers.triples import Triples, joined
from consilience.readers.vocabulary import DRKG_RELATION, Vocabulary


@dataclass(frozen=True)
class Origin:
    format: str
    files: Sequence[str]
    other_files: Sequence[str] = ()
    """Tables beside them that were not read."""


@dataclass(frozen=True)
class Source:
    triples: Triples
    origin: Origin
    error: Callable[[int, str], InvalidInputError]
    """Names the file and the line of an edge."""
    parts: Mapping[str, slice] = field(default_factory=dict)
    """The rows of its train, valid and test files."""


def read_source(path: Path, choice: Choice) -> Source:
    if ARCHIVE.fullmatch(path.name) and not path.is_dir():
        with unpacked(path, USEFUL_NAME) as folder:
            source = read_source(folder, choice)
        return replace(source, error=lambda row, cause: naming_archive(source.error(row, cause), folder, path))
    if choice.name in (None, "gnbr") and path.is_dir() and (release := find_release(path)):
        names = [file.name for files in release.values() for file in files]
        return Source(read_gnbr(release), Origin("gnbr", names), lambda _, cause: InvalidInputError(f"{path}: {cause}"))
    if choice.name == "gnbr":
        raise InvalidInputError(f"{path} is no folder with GNBR's release files")
    return _read_tables(path, find_files(path, choice), choice.name)


def _read_tables(path: Path, files: Files, asked: str | None) -> Source:
    edges, lines = [], []
    for file, form in files.edges.items():
        triples, table = read_edges(file, form, not asked and files.parts.get(file, "train") == "train")
        edges.append(triples)
        lines.append(table.lines)
        del table
    if not (bounds := np.cumsum([0, *map(len, edges)]).tolist())[-1]:
        skipped = "".join(f"; {n:,} {cause.replace('_', ' ')}" for own in edges for cause, n in own.counts.items() if n)
        raise InvalidInputError(f"{file} lists no edges{skipped}")
    by_kind = form.ids_by_kind and all(_all_typed(own) for own in edges)
    nodes = [read_nodes(own, form, by_kind) for own in files.nodes]
    parts = [*nodes, *edges]
    if by_kind and all(map(_all_typed, nodes)) and any(map(_reuses_ids, parts)):
        parts = [own.with_columns(space=pc.utf8_lower(own.column("kind"))) for own in parts]
    triples = joined(parts)
    if form.name == PRIMEKG.name:
        triples = primekg.interpret(triples, path)
    told = [read_roles(files.roles)] if files.roles else []
    told += [read_metagraph(files.metagraph)] if files.metagraph else []
    triples = with_one_spelling(replace(triples, vocabulary=Vocabulary.joined([*told, triples.vocabulary])))

    def error(row: int, cause: str) -> InvalidInputError:
        number = int(np.searchsorted(bounds, row, "right")) - 1
        return line_error(list(files.edges)[number], lines[number][row - bounds[number]], cause)

    split = {files.parts[own]: slice(*bounds[n : n + 2]) for n, own in enumerate(files.edges) if files.parts}
    used = [own.name for own in (*files.edges, *files.nodes, files.roles, files.metagraph) if own]
    name = "hetionet" if files.metagraph else form.name
    if 2 * len(list(filter(DRKG_RELATION.fullmatch, triples.relations))) > len(triples.relations):
        name = "drkg"
    return Source(triples, Origin(asked or name, used, [own.name for own in files.others]), error, split)


def _reuses_ids(triples: Triples) -> bool:
    typed = pc.binary_join_element_wise(pc.utf8_lower(triples.column("kind")), ids := triples.column("id"), "\n")
    return len(pc.unique(typed)) > len(pc.unique(ids))


def _all_typed(triples: Triples) -> bool:
    return bool(pc.all(pc.not_equal(triples.column("kind"), "")).as_py())
