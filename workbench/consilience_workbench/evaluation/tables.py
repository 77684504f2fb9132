"""An evaluation's figures as tables, for the terminal and for the report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Figures = Mapping[str, Any]

DIRECTIONS = {"drug_to_disease": "Diseases for a drug", "disease_to_drug": "Drugs for a disease"}
LABELS = {
    "mrr": "MRR",
    "hits@1": "Hits@1",
    "hits@3": "Hits@3",
    "hits@10": "Hits@10",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "coverage": "coverage",
    "survivors_mrr": "MRR of survivors",
    "learned_gain": "learned is ahead by",
    "top10_share_of_commonest10": "top-10 places taken by the 10 commonest",
    "top10_distinct": "candidates in any top 10",
    "positives_in_top10": "positives in top 10",
    "negatives_in_top10": "negatives in top 10",
}


class Table(NamedTuple):
    title: str
    caption: str
    rows: list[dict[str, Any]]


def summary(figures: Figures) -> list[Table]:
    """What fits a terminal: intervals only for the main figures."""
    columns = ["mrr", "hits@1", "hits@3", "hits@10", "auroc", "auprc", "coverage", "learned_gain"]
    tables = [ranking(figures, key, columns, ["mrr", "learned_gain"]) for key in DIRECTIONS if key in figures]
    return [*tables, *filter(None, [calibration(figures), outside(figures)])]


def ranking(figures: Figures, direction: str, columns: Sequence[str], intervals: Sequence[str]) -> Table:
    own = figures[direction]
    caption = f"{own['answers']:,} hidden indications of {own['queries']:,} {direction.partition('_')[0]}s."
    caption += " Ranks are filtered, ties averaged, and a missed answer counts 0. Brackets are 95% intervals."
    return Table(DIRECTIONS[direction], caption, _rows(own["systems"], columns, intervals))


def outside(figures: Figures) -> Table | None:
    if not (own := figures.get("outside")):
        return None
    caption = (
        f"{own['positives']:,} positive and {own['negatives']:,} negative pairs. Left out: "
        f"{own['training_indications']:,} training indications and {own['unmatched_rows']:,} rows that match no pair. "
        f"{own['with_both_labels']:,} pairs had both labels, and count as positive."
    )
    columns = ["auroc", "auprc", "coverage", "positives_in_top10", "negatives_in_top10"]
    return Table("Outside pairs", caption, _rows(own["systems"], columns, columns))


def calibration(figures: Figures) -> Table | None:
    if not (own := figures.get("calibration")):
        return None
    caption = (
        f"Stated for {own['stated_held_out_fraction']:.0%} of the indications hidden, and scaled here to "
        f"{own['held_out_fraction']:.0%}. Brier skill {own['brier_skill']:.3f}. The intervals hold together at 95%."
    )
    rows = [
        {
            "reliability": f"{row['from']:.1%} to {row['to']:.1%}",
            "pairs": row["pairs"],
            "true": row["true"],
            "said": f"{row['reliability']:.3%}",
            "observed": f"{row['observed']:.3%} [{row['low']:.3%}, {row['high']:.3%}]",
            "agrees": "yes" if row["within"] else "no",
        }
        for row in own["bins"]
    ]
    return Table("Reliability", caption, rows)


def long_rows(figures: Figures) -> Iterator[dict[str, Any]]:
    """A row per section, system and metric."""
    for section in (*DIRECTIONS, "outside"):
        for system, metrics in figures.get(section, {}).get("systems", {}).items():
            for metric, value in metrics.items():
                estimate = value if isinstance(value, dict) else {"value": value}
                yield {"section": section, "system": system, "metric": metric, **estimate}
    for row in (figures.get("calibration") or {}).get("bins", ()):
        own = {"section": "calibration", "system": f"{row['from']} to {row['to']}"}
        yield own | {"metric": "reliability", "value": row["reliability"]}
        yield own | {"metric": "observed", "value": row["observed"], "low": row["low"], "high": row["high"]}


def _rows(systems: Figures, columns: Sequence[str], intervals: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {"system": name} | {LABELS[key]: _cell(own[key], key in intervals) for key in columns if key in own}
        for name, own in systems.items()
    ]


def _cell(value: Any, interval: bool) -> str | int:
    if isinstance(value, int):
        return value
    estimate = value if isinstance(value, dict) else {"value": value}
    if estimate["value"] is None:
        return "-"
    span = f" [{estimate['low']:.3f}, {estimate['high']:.3f}]" if interval and "low" in estimate else ""
    return f"{estimate['value']:.3f}{span}"
