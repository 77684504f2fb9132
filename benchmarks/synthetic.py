"""A seeded graph of MIND's shape (Tu et al.), with heavy-tailed degrees and planted mechanisms.

    python -m benchmarks.synthetic COUNTS OUT [--scale 0.1] [--seed N]

COUNTS is a folder with MIND's node-counts.tsv and metaedge-counts.tsv. At scale 1 the graph has exactly those counts.
OUT gets nodes.tsv, edges.tsv and test.tsv, which lists a tenth of the indications, to be held out.

Every node belongs to one of many mechanisms. Some of each relation's edges join two nodes of one mechanism, and the
rest join nodes by popularity alone. A drug is indicated for diseases of its own mechanism, so paths such as drug,
gene, process, disease give a hidden indication away, and nothing else does.
"""

import csv
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.report import arguments
from consilience.arrays import Floats, Ints, as_keys, from_keys

TARGET = "indication"
MECHANISMS = 300
PLANTED_SHARE = 0.25
TAIL = 0.8
"""A node's popularity falls with its rank to this power, which gives degrees a power law with exponent 2.25."""
HEAD = 0.001
"""The most popular share of the nodes is about equally so. A hub then touches a fixed share of the graph."""
DRUGS_WITH_INDICATIONS, DISEASES_WITH_INDICATIONS = 1308 / 40455, 1030 / 13942
COMPOUND_HEADS = {("C|G", "P"): 4908 / (99624 + 9375), ("C|G", "D"): 20925 / (67824 + 54897)}
"""The counts leave open how `C|G` divides. Compounds head these shares; other such relations are divided evenly."""
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstvz" for vowel in "aeiou"]


class Kind(NamedTuple):
    name: str
    mechanism: Ints
    popularity: Floats

    @classmethod
    def draw(cls, name: str, size: int, mechanisms: int, random: np.random.Generator) -> Kind:
        popularity = (np.arange(size) + 1 + HEAD * size) ** -TAIL
        return cls(name, random.integers(mechanisms, size=size), random.permutation(popularity))

    def only(self, share: float, random: np.random.Generator) -> Kind:
        """With no popularity left to all but a share of the nodes, mostly the popular ones."""
        count, chances = max(1, round(share * len(self.popularity))), self.popularity / self.popularity.sum()
        kept = np.isin(np.arange(len(chances)), random.choice(len(chances), count, replace=False, p=chances))
        return self._replace(popularity=np.sqrt(self.popularity) * kept)

    def pick(self, mechanisms: Ints, random: np.random.Generator) -> Ints:
        """By popularity, a node of each mechanism, or of any where that is -1. It is -1 if the mechanism has none."""
        order = np.argsort(self.mechanism, kind="stable")
        summed = np.r_[0, np.cumsum(self.popularity[order])]
        bounds = summed[np.searchsorted(self.mechanism[order], np.arange(mechanisms.max() + 2))]
        low, high = np.r_[bounds[:-1], 0][mechanisms], np.r_[bounds[1:], summed[-1]][mechanisms]
        places = np.searchsorted(summed, low + random.random(len(low)) * (high - low), "right") - 1
        return np.where(high > low, order[places.clip(max=len(order) - 1)], -1)


def draw_edges(source: Kind, target: Kind, count: int, planted: float, random: np.random.Generator) -> Ints:
    """So many distinct edges with no self loop, as keys."""
    keys = np.zeros(0, np.int64)
    while (missing := count - len(keys)) > 0:
        starts = source.pick(np.full(missing + missing // 4 + 100, -1), random)
        ends = target.pick(np.where(random.random(len(starts)) < planted, source.mechanism[starts], -1), random)
        drawn = as_keys(starts, ends)[(ends >= 0) & ((starts != ends) | (source.name != target.name))]
        new = np.setdiff1d(_distinct(drawn), keys, assume_unique=True)
        keys = np.r_[keys, random.permutation(new)[:missing]]
        planted *= 1 if len(new) else 0.9  # A small graph's mechanisms can be full.
    return keys


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def metaedge_counts(folder: Path) -> Counter[tuple[str, str, str]]:
    counts: Counter[tuple[str, str, str]] = Counter()
    for row in _rows(folder / "metaedge-counts.tsv"):
        heads, total = row["head_type"].split("|"), int(row["edges"])
        first = round(total * COMPOUND_HEADS.get((row["head_type"], row["tail_type"]), 0.5)) if heads[1:] else total
        for head, count in zip(heads, (first, total - first), strict=False):
            counts[row["relation"], head, row["tail_type"]] += count
    return counts


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def generate(counts: Path, out: Path, scale: float = 1, seed: int = 0) -> None:
    random, mechanisms = np.random.default_rng(seed), max(2, round(MECHANISMS * scale))
    kinds = {
        row["abbrev"]: Kind.draw(row["label"], max(2, round(scale * int(row["nodes"]))), mechanisms, random)
        for row in _rows(counts / "node-counts.tsv")
    }
    ids = {code: pa.array([f"{code}:{n}" for n in range(len(own.mechanism))]) for code, own in kinds.items()}
    out.mkdir(parents=True, exist_ok=True)
    with _writer(out / "nodes.tsv", "id", "name", "kind") as nodes:
        for code, kind in kinds.items():
            syllables = [pa.array(SYLLABLES).take(random.integers(len(SYLLABLES), size=len(ids[code]))) for _ in "1234"]
            names = pc.binary_join_element_wise(*syllables, " ", ids[code], "")
            nodes.write(pa.table({"id": ids[code], "name": names, "kind": pa.repeat(kind.name, len(names))}))
    with _writer(out / "edges.tsv", "source", "relation", "target") as edges:
        for (relation, head, tail), total in metaedge_counts(counts).items():
            source, target, planted = kinds[head], kinds[tail], PLANTED_SHARE
            if is_target := (relation, head, tail) == (TARGET, "C", "D"):
                source, planted = source.only(DRUGS_WITH_INDICATIONS, random), 1
                target = target.only(DISEASES_WITH_INDICATIONS, random)
            room = np.count_nonzero(source.popularity) * np.count_nonzero(target.popularity) // 3
            keys = draw_edges(source, target, min(max(1, round(scale * total)), room), planted, random)
            starts, ends = (ids[kind].take(own) for kind, own in zip((head, tail), from_keys(keys), strict=True))
            edges.write(pa.table({"source": starts, "relation": pa.repeat(relation, len(keys)), "target": ends}))
            if is_target:
                with _writer(out / "test.tsv", "drug", "disease") as test:
                    test.write(pa.table({"drug": starts, "disease": ends}).slice(0, len(keys) // 10))


def _writer(path: Path, *columns: str) -> pyarrow.csv.CSVWriter:
    options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none", quoting_header="none")
    return pyarrow.csv.CSVWriter(path, pa.schema(dict.fromkeys(columns, pa.string())), write_options=options)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("counts", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    generate(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
