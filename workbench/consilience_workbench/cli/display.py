"""Rankings and explanations in each output format."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain

from consilience.answers import Candidate, Explanation, Node, Path, Policy, Ranking, Side, State, describe_statuses
from consilience_workbench.cells import printable
from consilience_workbench.cli.options import Format
from consilience_workbench.cli.terminal import (
    BOLD,
    DIM,
    Row,
    note,
    print_json,
    print_tsv,
    print_wrapped,
    styled,
    table_lines,
    width,
)

PAIR_COLUMNS = ("drug_id", "drug_name", "disease_id", "disease_name")


def show_ranking(ranking: Ranking, side: Side, style: Format) -> None:
    header = ranking.header
    if header.missing:
        note(f"warning: ranked without {describe_statuses(header.missing)}")
    if lost := [m for m in _paths_missing(ranking.candidates) if m not in {status.method for status in header.missing}]:
        note(f"warning: paths are missing from {', '.join(lost)}")
    if style is Format.JSON:
        print_json(asdict(ranking))
    elif style is Format.TSV:
        _ranking_tsv(ranking, side)
    else:
        _ranking_table(ranking, side)


def _ranking_tsv(ranking: Ranking, side: Side) -> None:
    methods = [f"rank_{status.method}" for status in ranking.header.methods]
    rows = (
        {
            **_pair_cells(*side.pair(ranking.header.query, candidate.node)),
            **{name: getattr(candidate, name) for name in ("rank", "score", "reliability", "mean_rank", "known")},
            **{f"rank_{method}": rank for method, rank in candidate.method_ranks.items()},
            "paths": " | ".join(map(str, candidate.paths)),
        }
        for candidate in ranking.candidates
    )
    print_tsv([*PAIR_COLUMNS, "rank", "score", "reliability", "mean_rank", *methods, "known", "paths"], rows)


def _ranking_table(ranking: Ranking, side: Side) -> None:
    header = ranking.header
    question = "Diseases that {} may treat" if side is Side.DRUG else "Drugs that may treat {}"
    ranked = [status.method for status in header.methods if status.state is State.RANKED]
    print(styled(question.format(_named(header.query)), BOLD))
    cutoff = "" if header.policy is Policy.LEARNED else f", k = {header.k}"
    print(
        styled(
            f"Policy {header.policy}{cutoff}, bundle {header.bundle[:12]}. Research hypotheses, not medical advice.",
            DIM,
        )
    )
    if abstained := [status for status in header.methods if status.state is State.ABSTAINED]:
        print(printable(f"Abstained: {describe_statuses(abstained)}"))
    if not ranking.candidates:
        print("\nNo candidates.")
        return
    rows = [
        {
            "rank": candidate.rank,
            side.other: candidate.node.name + (" (known)" if candidate.known else ""),
            "id": candidate.node.id,
            "reliability": candidate.reliability and _percent(candidate.reliability),
            **({} if header.policy is Policy.LEARNED else {"mean rank": candidate.mean_rank}),
        }
        for candidate in ranking.candidates
    ]
    ranks = [{method: candidate.method_ranks.get(method) for method in ranked} for candidate in ranking.candidates]
    heading, *lines = table_lines([row | own for row, own in zip(rows, ranks, strict=True)])
    if narrow := len(heading) > width():
        heading, *lines = table_lines(rows)
    print("", styled(heading, DIM), sep="\n")
    for line, candidate in zip(lines, ranking.candidates, strict=True):
        print(styled(line, BOLD))
        if narrow:
            reached = [
                f"{method} {candidate.method_ranks[method]:g}" for method in ranked if method in candidate.method_ranks
            ]
            print_wrapped("", 6, ", ".join(reached))
        _print_paths(candidate.paths, indent=6)
    meaning = f"how often such a score marked a hidden indication, with {header.held_out_fraction:.0%} of them hidden"
    print()
    print_wrapped("", aside=f"Reliability: {meaning}. It is not the chance that a drug works.")


def _percent(share: float) -> str:
    return f"{share:>5.1%}" if share >= 0.001 else "<0.1%"


def show_explanations(explanations: Iterable[Explanation], style: Format) -> None:
    explanations = list(explanations)
    if lost := _paths_missing(explanations):
        note(f"warning: paths are missing from {', '.join(lost)}")
    if style is Format.JSON:
        print_json(list(map(asdict, explanations)))
    elif style is Format.TSV:
        columns = [*PAIR_COLUMNS, "known", "order", "kind", "metapath", "methods", "path", "node_ids"]
        print_tsv(columns, chain.from_iterable(map(_path_rows, explanations)))
    else:
        for explanation in explanations:
            known = ", a known indication" if explanation.known else ""
            print(styled(f"{_named(explanation.drug)} and {_named(explanation.disease)}{known}", BOLD))
            _print_paths(explanation.paths, indent=2)
            if not explanation.paths:
                print("  No method has a path for this pair.")


def _path_rows(explanation: Explanation) -> list[Row]:
    """A pair with no path still gets a row."""
    pair = {**_pair_cells(explanation.drug, explanation.disease), "known": explanation.known}
    return [
        {
            **pair,
            "order": order,
            "kind": path.kind,
            "metapath": path.metapath,
            "methods": ",".join(path.methods),
            "path": str(path),
            "node_ids": "|".join(node.id for node in path.nodes),
        }
        for order, path in enumerate(explanation.paths, start=1)
    ] or [pair]


def _print_paths(paths: Sequence[Path], indent: int) -> None:
    for path in paths:
        print_wrapped(str(path), indent, f"[{path.kind}; {', '.join(path.methods)}]")


def _paths_missing(answers: Iterable[Candidate | Explanation]) -> list[str]:
    return sorted({method for answer in answers for method in answer.paths_missing})


def _pair_cells(drug: Node, disease: Node) -> Row:
    return dict(zip(PAIR_COLUMNS, (drug.id, drug.name, disease.id, disease.name), strict=True))


def _named(node: Node) -> str:
    return node.name if node.name == node.id else f"{node.name} ({node.id})"
