"""Every drug's, or every disease's, ranking as one table, written as it is computed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from consilience.answers import Policy, Side
from consilience.arrays import Array
from consilience.errors import InvalidInputError
from consilience.progress import Progress, tracked
from consilience.ranking import best_first
from consilience.requests import RankSettings
from consilience_workbench.bulk import Bulk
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
    if method:
        settings = replace(settings, methods=[method], policy=Policy.UNION)
        [method] = local.fusion.methods(settings)
        if reason := local.bundle.manifest.methods[method].abstention:
            raise InvalidInputError(f"{method} could not be fitted: {reason}")
    return write_pair_table(out, local.bundle.catalog, _pieces(local, side, settings, bool(method), top, progress))


def _pieces(
    local: LocalBundle, side: Side, settings: RankSettings, alone: bool, top: int | None, progress: Progress
) -> Iterator[dict[str, Array]]:
    catalog, methods = local.bundle.catalog, local.fusion.methods(settings)
    id_order = catalog.axis(side.other).id_order
    progress("ranking", 0, 1)
    bulk = Bulk.of(catalog, local.rankers(methods))
    for queries in tracked(runs := bulk.runs(side), "ranking", len(runs), progress):
        fused = local.fusion.fuse(side, queries, scores := bulk.tables(side, queries), settings)
        if alone:
            rank = fused.method_ranks[methods[0]]
            columns = {"rank": rank, "score": np.where(np.isnan(rank), np.nan, scores[methods[0]])}
        else:
            columns = {name: getattr(fused, name) for name in ("rank", "score", "reliability", "mean_rank")}
            columns |= {f"rank_{name}": own for name, own in fused.method_ranks.items()}
        chosen = [best_first(row, id_order, top) for row in columns["score"]]
        rows, candidates = np.repeat(np.arange(len(queries)), list(map(len, chosen))), np.concatenate(chosen)
        ends = {str(side): queries[rows], str(side.other): candidates}
        yield ends | {name: own[rows, candidates] for name, own in (columns | {"known": fused.known}).items()}
