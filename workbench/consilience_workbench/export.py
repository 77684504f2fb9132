"""Every drug's, or every disease's, ranking as one table, written as it is computed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from consilience.answers import Side
from consilience.arrays import Array
from consilience.errors import InvalidInputError
from consilience.progress import Progress, tracked
from consilience.ranking import best_first
from consilience.requests import RankSettings, choose_methods
from consilience_ensemble.fusion import fuse
from consilience_workbench.bulk import scored_queries
from consilience_workbench.local import LocalBundle
from consilience_workbench.pair_tables import write_pair_table


def export(
    local: LocalBundle,
    out: Path,
    side: Side,
    settings: RankSettings,
    method: str | None,
    top: int | None,
    progress: Progress,
) -> int:
    """Write the fused lists, or one method's own, and return the number of rows."""
    if out.resolve().is_relative_to(local.bundle.folder.resolve()):
        raise InvalidInputError(f"{out} is inside the bundle, which must not change; choose another --out")
    entries = local.bundle.manifest.methods
    methods = choose_methods([method] if method else settings.methods, list(entries))
    if method and entries[methods[0]].abstention:
        raise InvalidInputError(f"{methods[0]} could not be fitted: {entries[methods[0]].abstention}")
    rows = _rows(local, side, settings, methods, bool(method), top)
    total = len(local.bundle.catalog.axis(side))
    return write_pair_table(out, local.bundle.catalog, tracked(rows, "ranking", total, progress))


def _rows(
    local: LocalBundle, side: Side, settings: RankSettings, methods: Sequence[str], alone: bool, top: int | None
) -> Iterator[dict[str, Array]]:
    catalog = local.bundle.catalog
    candidates = catalog.axis(side.other)
    absent = np.full(len(candidates), np.nan)
    queries = np.argsort(catalog.axis(side).id_order)
    for query, scores, known in scored_queries(local.rankers(methods), catalog, side, queries):
        fused = fuse(scores, known, settings)
        if alone:
            rank = fused.method_ranks.get(methods[0], absent)
            columns = {"rank": rank, "score": np.where(np.isnan(rank), np.nan, scores.get(methods[0], absent))}
        else:
            columns = {"rank": fused.rank, "score": fused.score, "mean_rank": fused.mean_rank}
            columns |= {f"rank_{name}": fused.method_ranks.get(name, absent) for name in methods}
        chosen = best_first(columns["score"], candidates.id_order, top)
        ends = {str(side): np.full(len(chosen), query), str(side.other): chosen}
        yield ends | {name: column[chosen] for name, column in columns.items()} | {"known": known[chosen]}
