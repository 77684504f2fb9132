"""The consilience paper's Table 2: how each system's proposals were assessed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from consilience_workbench.curation.labels import LABELS, Assessed

ALL = "all pairs"


def tally(rows: Iterable[Assessed]) -> list[dict[str, Any]]:
    """A row for each system, with its number of each label that was used, and of pairs not assessed."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for system in (ALL, *row.systems):
            counts[system][row.label] += 1
    used = [label for label in LABELS if counts[ALL][label]]
    first = {ALL: 0, "learned": 1, "union": 2}
    return [
        {
            "system": system,
            "assessed": own.total() - own[""],
            **{label: own[label] for label in used},
            "not assessed": own[""],
        }
        for system, own in sorted(counts.items(), key=lambda item: (first.get(item[0], 3), item[0]))
    ]
