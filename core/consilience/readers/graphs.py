"""From a graph's sources to a `Graph`, counting whatever is left out on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from consilience.errors import InvalidInputError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.graph.schema import RelationRole
from consilience.readers.additions import add_source
from consilience.readers.building import build_graph
from consilience.readers.folders import Choice, require_fit
from consilience.readers.formats import parse_columns
from consilience.readers.kinds import stated_kinds, with_kinds
from consilience.readers.sources import Origin, Source, read_source
from consilience.readers.splits import split_pairs, split_relations
from consilience.readers.targets import NoTargetError, choose_targets

KNOWN_CONFIDENCE = 0.5
"""An edge of the target relation with less is a hint, and no known indication."""
NEAR_DUPLICATE = 0.5
"""A relation that has this share of the indications, or is this share indications, nearly repeats the target."""


@dataclass(frozen=True)
class Options:
    more: Sequence[Path] = ()
    """Sources to add to the first."""
    format: str | None = None
    """Of the first source."""
    columns: Sequence[str] = ()
    """Each applies to the edge tables that have all its headings."""
    supplied: bool = False
    """Whether the valid and test files will be held out. Their other edges then stay out of the graph."""
    need_target: bool = True


@dataclass(frozen=True)
class Reading:
    """A graph, and how it differs from its files."""

    graph: Graph
    rows: int
    """Those that state an edge."""
    self_loops: int
    unnamed_nodes: int
    counts: Mapping[str, int]
    """What else was skipped or inferred, by cause."""
    sources: Sequence[Origin]
    warnings: Sequence[str]
    split: Mapping[str, Pairs] = field(default_factory=dict)
    """The indications of the valid and test files."""

    @property
    def edges(self) -> int:
        return self.graph.edge_total

    @property
    def duplicates(self) -> int:
        """Rows that repeat an edge, or state a symmetric one in its other direction."""
        return self.rows - self.self_loops - self.edges


def read_graph(path: Path, targets: Sequence[str] = (), options: Options | None = None) -> Reading:
    options = options or Options()
    first, *more = sources = _read_sources([path, *options.more], options)
    if options.supplied and "test" not in first.parts:
        raise InvalidInputError(f"--hold-out supplied needs a folder with train and test files, and {path} is none")
    triples, asked = first.triples, targets or _usual_targets(first)
    loose = bool(more) and not pc.any(pc.not_equal(stated_kinds(triples), "")).as_py()
    triples, warnings = with_kinds(triples, asked), list[str]()
    for source in more:
        base = _aimed(build_graph(triples), asked, [])
        asked = asked or [base.schema.edge(step).relation for step in base.schema.targets]
        triples = add_source(triples, base.catalog, source, loose)
    lenient = None if targets or options.need_target else warnings
    graph = _aimed(build_graph(triples), asked, lenient)
    split, others = split_pairs(graph.catalog, triples, first.parts)
    if options.supplied and others.any():
        triples = triples[~others].counting("held_out_edges_that_are_no_indications", int(others.sum()))
        graph = _aimed(build_graph(triples), asked, lenient)
    return Reading(
        graph,
        rows=len(triples),
        self_loops=int((triples.source == triples.target).sum()),
        unnamed_nodes=pc.sum(pc.equal(triples.column("name"), "")).as_py(),
        counts={**triples.counts, **_other_ends(graph)},
        sources=[own.origin for own in sources],
        warnings=[*triples.warnings, *warnings, *_near_duplicates(graph)],
        split=split,
    )


def _read_sources(paths: Sequence[Path], options: Options) -> list[Source]:
    columns = list(map(parse_columns, options.columns))
    for text, own in zip(options.columns, columns, strict=True):
        require_fit(text, own, paths)
    return [read_source(path, Choice(None if at else options.format, columns)) for at, path in enumerate(paths)]


def _usual_targets(source: Source) -> list[str]:
    """What the format's users predict: DRKG's several treatment relations, or the one that a split is made of."""
    triples = source.triples
    if source.origin.format == "drkg":
        return [own for own in triples.relations if triples.vocabulary.of_relation(own) is RelationRole.TREATS]
    return tested if len(tested := split_relations(triples, source.parts)) == 1 else []


def _aimed(graph: Graph, asked: Sequence[str], warnings: list[str] | None) -> Graph:
    """With its targets and indications. Where there are `warnings` to add to, it may have none."""
    counts = [len(graph.links[2 * number].indices) for number in range(len(graph.schema.metaedges))]
    try:
        schema = replace(graph.schema, targets=choose_targets(graph.schema, counts, asked))
    except NoTargetError as error:
        if warnings is None:
            raise
        warnings.append(str(error))
        return graph
    graph = replace(graph, catalog=replace(graph.catalog, schema=schema))
    known = (graph.direct_pairs(step)[graph.confidences(step) >= KNOWN_CONFIDENCE] for step in schema.targets)
    return graph.with_indications(Pairs.joined(*known))


def _other_ends(graph: Graph) -> dict[str, int]:
    """A target relation's edges between other kinds stay in the graph, and are no indications."""
    schema = graph.schema
    names, chosen = {schema.edge(own).relation for own in schema.targets}, {own >> 1 for own in schema.targets}
    others = [number for number, edge in enumerate(schema.metaedges) if edge.relation in names and number not in chosen]
    return {"target_edges_between_other_kinds": sum(map(graph.edge_count, others))} if others else {}


def _near_duplicates(graph: Graph) -> list[str]:
    schema, known, found = graph.schema, graph.catalog.indications, []
    for step in (own for own in schema.direct_steps if own not in schema.targets and len(known)):
        pairs = graph.direct_pairs(step)
        shared = int(np.count_nonzero(known.contains(pairs)))
        if shared >= NEAR_DUPLICATE * min(len(known), max(len(pairs), len(known) / 5)):
            found.append(
                f"{schema.edge(step).relation} ({schema.abbreviate(step)}) nearly duplicates the target: {shared:,} of "
                f"its {len(pairs):,} edges are among the {len(known):,} indications. A held-out pair loses both edges. "
                "If it means the same, give both as --target"
            )
    return found
