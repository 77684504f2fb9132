"""The folder that `consilience rare` writes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from consilience.errors import InvalidInputError
from consilience_workbench.cells import write_sheet
from consilience_workbench.curation.labels import read_labels
from consilience_workbench.pages import write_page
from consilience_workbench.rare import plots

BUNDLE, CANDIDATES, FIGURES, REPORT = "bundle", "candidates.tsv", "figures.json", "report.html"
UNAVAILABLE = "not available"
COLUMNS = (
    *(
        "rank",
        "drug_id",
        "drug_name",
        "disease_id",
        "disease_name",
        "orpha_code",
        "orphanet_name",
        "known_drugs",
        "score",
    ),
    *("proximal", "p", "proximal_degree_matched", "p_degree_matched", "mediators", "assessment"),
)
_SHEETS = {
    "disorders": ("orpha_code", "name", "status", "prevalence", "disease_ids"),
    "unmatched": ("file", "first", "second", "unmatched"),
    "indications": ("drug", "disease"),
}


def candidate_rows(figures: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {f"{side}_{key}": row[side][key] for side in ("drug", "disease") for key in ("id", "name")}
        | {
            "rank": rank,
            **{name: row[name] for name in ("orpha_code", "orphanet_name", "known_drugs", "score")},
            "mediators": ", ".join(row["mediators"]),
        }
        | (row["proximity"] or dict.fromkeys(("proximal", "proximal_degree_matched"), UNAVAILABLE))
        for rank, row in enumerate(figures["candidates"], start=1)
    ]


def write_results(folder: Path, results: Mapping[str, Any]) -> dict[str, Any]:
    """The long lists become tables. Returns the rest, which are the figures."""
    for name, columns in _SHEETS.items():
        write_sheet(folder / f"{name}.tsv", columns, results[name])
    figures = {name: own for name, own in results.items() if name not in _SHEETS}
    write_sheet(folder / CANDIDATES, COLUMNS, candidate_rows(figures))
    (folder / FIGURES).write_text(json.dumps(figures, ensure_ascii=False), encoding="utf-8")
    write_page(folder / REPORT, "rare.html", figures=figures, plots=plots, assessments={})
    return figures


def rewrite_report(folder: Path, worksheet: Path) -> int:
    """Draw the report again with the user's assessments, and say how many there are."""
    try:
        figures = json.loads((folder / FIGURES).read_bytes())
        pairs = {(row["drug"]["id"], row["disease"]["id"]) for row in figures["candidates"]}
    except OSError, ValueError, KeyError, TypeError:
        raise InvalidInputError(f"{folder} has no {FIGURES} from `consilience rare`") from None
    assessments = {(row.drug, row.disease): row.label for row in read_labels(worksheet) if row.label}
    for drug, disease in sorted(set(assessments) - pairs)[:1]:
        raise InvalidInputError(f"{worksheet} assesses {drug} and {disease}, which are not among {folder}'s candidates")
    write_page(folder / REPORT, "rare.html", figures=figures, plots=plots, assessments=assessments)
    return len(assessments)
