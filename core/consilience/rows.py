"""Answers as flat rows, for tables and data frames."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from consilience.answers import Candidate, Explanation, Header, Node, Ranking

if TYPE_CHECKING:
    import pandas

type Row = dict[str, Any]

PAIR_COLUMNS = ("drug_id", "drug_name", "disease_id", "disease_name")
PATH_COLUMNS = (
    *(*PAIR_COLUMNS, "known", "flags", "order", "kind", "metapath", "methods", "shares", "p_value"),
    *("support", "motif", "folded", "sentence", "path", "node_ids", "references"),
)
_FUSED = ("rank", "score", "reliability", "mean_rank")


def ranking_columns(header: Header) -> list[str]:
    return [*PAIR_COLUMNS, *_FUSED, *(f"rank_{status.method}" for status in header.methods), "known", "flags", "paths"]


def ranking_rows(ranking: Ranking) -> list[Row]:
    return [
        _answer_cells(*ranking.header.side.pair(ranking.header.query, candidate.node), candidate)
        | {name: getattr(candidate, name) for name in _FUSED}
        | {f"rank_{method}": rank for method, rank in candidate.method_ranks.items()}
        | {"paths": " | ".join(map(str, candidate.paths))}
        for candidate in ranking.candidates
    ]


def path_rows(explanation: Explanation) -> list[Row]:
    """A row for each path. A pair with none still gets a row."""
    pair = _answer_cells(explanation.drug, explanation.disease, explanation)
    return [
        pair
        | {
            name: getattr(path, name)
            for name in ("kind", "metapath", "p_value", "support", "motif", "folded", "sentence")
        }
        | {
            "order": order,
            "methods": ",".join(path.methods),
            "shares": ",".join(f"{method}={share:.3g}" for method, share in path.shares.items()),
            "path": str(path),
            "node_ids": "|".join(node.id for node in path.nodes),
            "references": "|".join(reference for edge in path.edges for reference in edge.references),
        }
        for order, path in enumerate(explanation.paths, start=1)
    ] or [pair]


def frame(answers: Iterable[Ranking] | Iterable[Explanation]) -> pandas.DataFrame:
    """A row for each candidate of the rankings, or for each path of the explanations. It needs pandas."""
    import pandas

    columns: Sequence[str] = PAIR_COLUMNS
    rows: list[Row] = []
    for answer in answers:
        columns = ranking_columns(answer.header) if isinstance(answer, Ranking) else PATH_COLUMNS
        rows += ranking_rows(answer) if isinstance(answer, Ranking) else path_rows(answer)
    return pandas.DataFrame(rows, columns=list(columns))


def pair_cells(drug: Node, disease: Node) -> Row:
    return dict(zip(PAIR_COLUMNS, (drug.id, drug.name, disease.id, disease.name), strict=True))


def _answer_cells(drug: Node, disease: Node, answer: Candidate | Explanation) -> Row:
    return pair_cells(drug, disease) | {"known": answer.known, "flags": "; ".join(flag.label for flag in answer.flags)}
