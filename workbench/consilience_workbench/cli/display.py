"""Rankings and explanations in each output format."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain

from consilience.answers import Candidate, Explanation, Node, Policy, Ranking, State, describe_statuses
from consilience.rows import PATH_COLUMNS, path_rows, ranking_columns, ranking_rows
from consilience_workbench import wording
from consilience_workbench.cells import printable
from consilience_workbench.cli.options import Format
from consilience_workbench.cli.terminal import (
    BOLD,
    DIM,
    WARNING,
    note,
    print_json,
    print_tsv,
    print_wrapped,
    styled,
    table_lines,
    width,
)


def show_rankings(rankings: Iterable[Ranking], style: Format, many: bool = False, narrowed: bool = False) -> None:
    """Prints each as it comes. `many` makes the JSON a list, and `narrowed` says that not every path was wanted."""
    first = next(rankings := _with_warnings(rankings))
    rankings = chain([first], rankings)
    if style is Format.JSON:
        listed = list(map(asdict, rankings))
        print_json(listed if many else listed[0])
    elif style is Format.TSV:
        print_tsv(ranking_columns(first.header), chain.from_iterable(map(ranking_rows, rankings)))
    elif sum(_ranking_table(ranking, narrowed) for ranking in rankings):
        _print_key(wording.reliability(first.header), *[wording.PATHS] * bool(first.header.paths))


def _with_warnings(rankings: Iterable[Ranking]) -> Iterator[Ranking]:
    said: set[str] = set()
    for ranking in rankings:
        header = ranking.header
        warnings = [f"ranked without {describe_statuses(header.missing)}"] if header.missing else []
        warnings += _warnings(ranking.candidates, header.unmatched_flags, {own.method for own in header.missing})
        for warning in (own for own in warnings if own not in said):
            note(f"warning: {warning}")
        said.update(warnings)
        yield ranking


def _warnings(
    answers: Iterable[Candidate | Explanation], unmatched_flags: int, told: Iterable[str] = ()
) -> Iterator[str]:
    if lost := sorted({method for answer in answers for method in answer.paths_missing}.difference(told)):
        yield f"paths are missing from {', '.join(lost)}"
    if unmatched_flags:
        yield f"{unmatched_flags:,} rows of the --flag lists name no pair of this graph, and flag nothing"


def _ranking_table(ranking: Ranking, narrowed: bool) -> int:
    header = ranking.header
    ranked = [status.method for status in header.methods if status.state is State.RANKED]
    print(styled(wording.question(header.side, _named(header.query)), BOLD))
    cutoff = "" if header.policy is Policy.LEARNED else f", k = {header.k}"
    print(styled(f"Policy {header.policy}{cutoff}, bundle {header.bundle[:12]}. {wording.NOT_ADVICE}", DIM))
    if abstained := [status for status in header.methods if status.state is State.ABSTAINED]:
        print(printable(f"Abstained: {describe_statuses(abstained)}"))
    if not ranking.candidates:
        print("\nNo candidates. Known indications are ranked only with --include-known.\n")
        return 0
    rows = [
        {
            "rank": candidate.rank,
            header.side.other: candidate.node.name + (" (known)" if candidate.known else ""),
            "id": candidate.node.id,
            "reliability": candidate.reliability and f"{wording.percent(candidate.reliability):>5}",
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
            reached = (
                f"{own}\N{NO-BREAK SPACE}{candidate.method_ranks[own]:g}"
                for own in ranked
                if own in candidate.method_ranks
            )
            print_wrapped("", 6, ", ".join(reached))
        _print_evidence(candidate, 6, narrowed, bool(header.paths))
    print()
    return len(lines)


def show_explanations(explanations: list[Explanation], style: Format, narrowed: bool) -> None:
    for warning in _warnings(explanations, explanations[0].unmatched_flags):
        note(f"warning: {warning}")
    if style is Format.JSON:
        print_json(list(map(asdict, explanations)))
    elif style is Format.TSV:
        print_tsv(PATH_COLUMNS, chain.from_iterable(map(path_rows, explanations)))
    else:
        for explanation in explanations:
            known = ", a known indication" if explanation.known else ""
            print(styled(f"{_named(explanation.drug)} and {_named(explanation.disease)}{known}", BOLD))
            _print_evidence(explanation, 2, narrowed)
            print()
        _print_key(wording.PATHS)


def _print_evidence(answer: Candidate | Explanation, indent: int, narrowed: bool, with_paths: bool = True) -> None:
    for flag in answer.flags:
        print(" " * indent + styled(f"Flag: {flag.label}", WARNING))
    for path in answer.paths:
        print_wrapped(path.sentence, indent, f"[{'; '.join([f'{path.kind} path', *wording.path_facts(path)])}]")
    if with_paths and not answer.paths and not answer.paths_missing:
        print_wrapped(wording.NO_WANTED_PATH if narrowed else wording.NO_PATH, indent)


def _print_key(*lines: str) -> None:
    for line in (*lines, wording.FLAGS):
        print_wrapped("", aside=line)


def _named(node: Node) -> str:
    return node.name if node.name == node.id else f"{node.name} ({node.id})"
