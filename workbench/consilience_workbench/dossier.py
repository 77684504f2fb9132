"""Rankings or explanations as one HTML file, with each pair's evidence drawn."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from consilience.answers import Candidate, Explanation, Header, Node, Ranking, Side, State, describe_statuses
from consilience.requests import MAX_TOP
from consilience.source import Source
from consilience_workbench import wording
from consilience_workbench.pages import diagram, write_page

COLOURS = (
    "#bcd9f2",
    "#f8cfa8",
    "#bfe5c7",
    "#e3cdf0",
    "#f6e9a6",
    "#f5c2cd",
    "#b9e6e4",
    "#ddd3c4",
    "#d5d9e0",
    "#d9ea9f",
    "#c9c9f5",
)


class Entry(NamedTuple):
    drug: Node
    disease: Node
    answer: Candidate | Explanation
    """The paths and the flags."""
    ranked: Candidate | None


class Section(NamedTuple):
    title: str
    header: Header
    entries: list[Entry]
    shown: Sequence[Side]
    """The ends that the table names."""


def write_rankings(path: Path, rankings: Sequence[Ranking], conditions: str, restricted: bool) -> None:
    sections = []
    for ranking in rankings:
        header = ranking.header
        entries = [Entry(*header.side.pair(header.query, own.node), own, own) for own in ranking.candidates]
        sections.append(Section(wording.question(header.side, header.query.name), header, entries, [header.side.other]))
    _write(path, sections, conditions, restricted)


def write_explanations(
    path: Path, explanations: Sequence[Explanation], conditions: str, source: Source, strict: bool
) -> None:
    """Asks the source where each disease stands in its drug's list. For a known indication, that list has the known."""
    ranked: dict[tuple[str, str], Candidate] = {}
    headers = []
    for known in (False, True):
        wanted = {(own.drug.id, own.disease.id) for own in explanations if own.known == known}
        drugs = sorted({drug for drug, _ in wanted})
        for ranking in source.rank_batch(Side.DRUG, drugs, top=MAX_TOP, paths=0, include_known=known, strict=strict):
            headers.append(ranking.header)
            pairs = (((ranking.header.query.id, own.node.id), own) for own in ranking.candidates)
            ranked |= {pair: own for pair, own in pairs if pair in wanted}
    entries = [Entry(own.drug, own.disease, own, ranked.get((own.drug.id, own.disease.id))) for own in explanations]
    title = (
        f"{entries[0].drug.name} and {entries[0].disease.name}"
        if len(entries) == 1
        else f"Evidence for {len(entries):,} pairs"
    )
    failed = {status.method: status for header in headers for status in header.missing}
    statuses = tuple(failed.get(own.method, replace(own, state=State.RANKED)) for own in headers[0].methods)
    header = replace(headers[0], methods=statuses, paths=1, unmatched_flags=explanations[0].unmatched_flags)
    _write(path, [Section(title, header, entries, list(Side))], conditions)


def _write(path: Path, sections: Sequence[Section], conditions: str, restricted: bool = False) -> None:
    paths = [own for section in sections for entry in section.entries for own in entry.answer.paths]
    kinds = [
        *(own.nodes[end].kind for end in (0, -1) for own in paths),
        *(node.kind for own in paths for node in own.nodes),
    ]
    write_page(
        path,
        "dossier.html",
        sections=sections,
        conditions=conditions,
        restricted=restricted,
        colours=dict(zip(dict.fromkeys(kinds), cycle(COLOURS))),
        diagram=diagram,
        wording=wording,
        describe_statuses=describe_statuses,
    )
