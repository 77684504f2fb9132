"""Reading GNBR. Sentences stream past, so memory grows with the distinct pairs and dependency paths alone.

An edge is a pair under one theme. Its support is the sum of its sentences' scores, as a dense percentile rank among
the theme's pairs. Its references are the PubMed ids of up to three of its strongest sentences.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Array, Bools, Floats, Ints, as_keys, from_keys
from consilience.errors import InvalidInputError
from consilience.readers.gnbr_files import chunks, headings
from consilience.readers.gnbr_themes import GENE, THEMES, Category
from consilience.readers.streams import reading
from consilience.readers.triples import Triples
from consilience.readers.vocabulary import Vocabulary

SENTENCE_WIDTH = 14
COLUMNS = {"pmid": 0, "sentence": 1, "at0": 3, "at1": 5, "name0": 6, "name1": 7, "id0": 8, "id1": 9, "path": 12}
REFERENCES = 3


def read_gnbr(release: Mapping[Category, tuple[Path, Path]]) -> Triples:
    nodes, left_out = _Nodes(), Counter[str]()
    ends, relations, annotations = [], [], []
    for category, (themes, sentences) in release.items():
        tally = _tally(category, _Scores(themes, category), sentences, nodes, left_out)
        for place, theme in enumerate(category.themes):
            pairs, table = tally.edges(place)
            ends.append(np.stack(from_keys(pairs)).astype(np.int32))
            relations.append(np.full(len(pairs), list(THEMES).index(theme), np.int8))
            annotations.append(table)
    if not sum(map(len, relations)):
        folder = next(iter(release.values()))[0].parent
        raise InvalidInputError(f"no sentence in {folder} has two ids and a dependency path with a theme")
    source, target = np.concatenate(ends, axis=1)
    kinds, ids = zip(*nodes.numbers, strict=True)
    verbs, roles = ({theme: own[place] for theme, own in THEMES.items()} for place in (0, 1))
    return Triples(
        pa.table({"id": ids, "name": nodes.names(), "kind": kinds}),
        list(THEMES),
        source,
        np.concatenate(relations),
        target,
        pa.concat_tables(annotations),
        Vocabulary(roles, verbs),
        dict(left_out),
    )


def _tally(category: Category, scores: _Scores, path: Path, nodes: _Nodes, left_out: Counter[str]) -> _Tally:
    tally, last = _Tally(len(category.themes)), None
    for chunk in chunks(path, SENTENCE_WIDTH, COLUMNS):
        fresh, last = _fresh(chunk, last), chunk.slice(len(chunk) - 1)
        paths = scores.find(chunk["path"])
        left_out["repeated_sentences"] += int((~fresh).sum())
        left_out["sentences_without_a_theme"] += int((fresh & (paths < 0)).sum())
        chunk, paths = chunk.filter(fresh & (paths >= 0)), paths[fresh & (paths >= 0)]
        with reading(path):
            pmids = pc.utf8_trim_whitespace(chunk["pmid"]).cast(pa.uint32()).to_numpy()
        # A cell may hold several ids. The sentence then counts for each pairing of them.
        rows, sources = nodes.read(category.kinds[0], chunk["id0"], chunk["name0"])
        places, targets = nodes.read(category.kinds[1], chunk["id1"].take(rows), chunk["name1"].take(rows))
        rows, pairs = rows[places], as_keys(sources[places], targets)
        left_out["sentences_without_an_id"] += len(chunk) - len(np.unique(rows))
        tally.add(pairs, scores.values[paths[rows]], pmids[rows])
    return tally


def _fresh(chunk: pa.Table, before: pa.Table | None) -> Bools:
    """Which rows differ from the one above. The files are sorted, so a repeated row follows its twin."""
    rows = pa.concat_tables([chunk.slice(0, 1) if before is None else before, chunk])
    differs = reduce(pc.or_, (pc.not_equal(own[1:], own[:-1]) for own in rows.columns)).to_numpy()
    return np.asarray(differs | (before is None) & (np.arange(len(chunk)) == 0))


def _hashes(paths: pa.ChunkedArray) -> Ints:
    return np.fromiter(map(hash, pc.utf8_lower(paths).to_pylist()), np.int64, len(paths))


def _find(keys: Ints, wanted: Ints) -> Ints:
    """Where each wanted key stands among ascending `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


class _Scores:
    """Part i: each dependency path's score for each theme. A path is known by its 64-bit hash."""

    def __init__(self, path: Path, category: Category) -> None:
        heads = headings(path)
        if missing := [name for name in ("path", *category.themes) if name not in heads]:
            raise InvalidInputError(f"{path} has no column {missing[0]!r}, which GNBR's {category.name} scores have")
        keys: list[Ints] = [np.zeros(0, np.int64)]
        values = [np.zeros((0, len(category.themes)), np.float32)]
        for chunk in chunks(path, len(heads), {name: heads.index(name) for name in ("path", *category.themes)}, 1):
            keys.append(_hashes(chunk["path"]))
            with reading(path):
                values.append(np.stack([chunk[theme].cast(pa.float32()).to_numpy() for theme in category.themes], 1))
            if not (np.isfinite(values[-1]) & (values[-1] >= 0)).all():
                raise InvalidInputError(f"{path} has a score that is negative or not a number")
        self._keys, first = np.unique(np.concatenate(keys), return_index=True)
        self.values: Floats = np.concatenate(values)[first]

    def find(self, paths: pa.ChunkedArray) -> Ints:
        return _find(self._keys, _hashes(paths))


class _Nodes:
    """Numbers the ids as they come, and counts how sentences spell each."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[str, str], int] = {}
        self._cells: dict[tuple[str, str], list[int]] = {}
        self._taxa: dict[int, str] = {}
        self._spellings = pa.table({"node": np.zeros(0, np.int64), "name": pa.array([], pa.string())}).append_column(
            "uses", [np.zeros(0, np.int64)]
        )

    def read(self, kind: str, cells: pa.ChunkedArray, names: pa.ChunkedArray) -> tuple[Ints, Ints]:
        """For every id in the cells, its row and its node."""
        encoded = cells.combine_chunks().dictionary_encode()
        parsed = pa.array([self._parse(kind, cell) for cell in encoded.dictionary.to_pylist()], pa.list_(pa.int64()))
        listed = parsed.take(encoded.indices)
        rows, nodes = pc.list_parent_indices(listed).to_numpy(), listed.flatten().to_numpy()
        seen = pa.table({"node": nodes, "name": names.take(rows), "uses": np.ones(len(rows), np.int64)})
        summed = pa.concat_tables([self._spellings, seen]).group_by(["node", "name"]).aggregate([("uses", "sum")])
        self._spellings = summed.select(["node", "name", "uses_sum"]).rename_columns(seen.column_names)
        return rows, nodes

    def names(self) -> list[str]:
        """Each node's commonest spelling."""
        ordered = self._spellings.sort_by([("uses", "ascending"), ("name", "descending")])
        commonest = dict(zip(ordered["node"].to_pylist(), ordered["name"].to_pylist(), strict=True))
        return [commonest[node] + self._taxa.get(node, "") for node in self.numbers.values()]

    def _parse(self, kind: str, cell: str) -> list[int]:
        if (kind, cell) not in self._cells:
            taxon = re.search(r"\(Tax:(\d+)\)", cell)
            ids = {own.strip() for own in re.split("[|;]", re.sub(r"\(Tax:\d+\)", "", cell))} - {"", "null"}
            prefix = "NCBIGene:" if kind == GENE else "MESH:"
            keys = [(kind, own if ":" in own else prefix + own) for own in sorted(ids)]
            self._cells[kind, cell] = list({self.numbers.setdefault(key, len(self.numbers)) for key in keys})
            if taxon and taxon[1] != "9606":
                self._taxa |= dict.fromkeys(self._cells[kind, cell], f" (taxon {taxon[1]})")
        return self._cells[kind, cell]


class _Tally:
    """For each pair and theme: the summed score, and the strongest sentence among the PubMed ids of each remainder."""

    def __init__(self, themes: int) -> None:
        self._pairs, self._rows = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._sums: Array = np.zeros((0, themes))
        self._strongest: Array = np.zeros((0, themes, REFERENCES), np.int64)
        """A score's bits above its PubMed id, so that the greatest number is the strongest sentence."""

    def add(self, pairs: Ints, scores: Floats, pmids: Ints) -> None:
        distinct, place = np.unique(pairs, return_inverse=True)
        new, before = distinct[_find(self._pairs, distinct) < 0], len(self._pairs)
        at = np.searchsorted(self._pairs, new)
        self._pairs, self._rows = (
            np.insert(self._pairs, at, new),
            np.insert(self._rows, at, before + np.arange(len(new))),
        )
        for table in (self._sums, self._strongest):
            table.resize((len(self._pairs), *table.shape[1:]), refcheck=False)
        cells = self._rows[_find(self._pairs, distinct)][place, None] * scores.shape[1] + np.arange(scores.shape[1])
        np.add.at(self._sums.reshape(-1), cells.ravel(), scores.astype(np.float64).ravel())
        packed = np.where(scores > 0, as_keys(scores.view(np.int32), pmids[:, None]), 0)
        np.maximum.at(
            self._strongest.reshape(-1), (cells * REFERENCES + pmids[:, None] % REFERENCES).ravel(), packed.ravel()
        )

    def edges(self, theme: int) -> tuple[Ints, pa.Table]:
        """The pairs that the theme supports at all, with their supports and references."""
        supported = self._sums[self._rows, theme] > 0
        rows = self._rows[supported]
        levels, level = np.unique(self._sums[rows, theme], return_inverse=True)
        strongest = np.sort(self._strongest[rows, theme], axis=1)[:, ::-1]
        pmids = [pa.array(from_keys(own)[1], mask=own == 0).cast(pa.string()) for own in strongest.T]
        references = pc.binary_join_element_wise(*pmids, "|", null_handling="skip")
        return self._pairs[supported], pa.table(
            {"confidence": (level + 1) / max(len(levels), 1), "references": references}
        )
