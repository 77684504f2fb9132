"""Every drug's, or every disease's, ranking as one table. It is computed in pieces, and so can be resumed."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.ipc

from consilience.answers import Policy, Side
from consilience.arrays import Array, Ints
from consilience.bundle.manifest import MethodEntry
from consilience.bundle.reader import Bundle
from consilience.errors import InvalidInputError
from consilience.files import replacing, require_writable
from consilience.methods import Context, Part, Runtime
from consilience.progress import Progress, tracked
from consilience.ranks import best_first, ranks
from consilience.requests import RankSettings
from consilience_ensemble.fusion import Fusion
from consilience_ensemble.stack import STACK
from consilience_rephetio.workers import Worker, open_workers
from consilience_workbench.bulk import WHOLE_CELLS, Bulk, side_runs
from consilience_workbench.pair_tables import require_suffix, write_pair_table
from consilience_workbench.registry import method_of


@dataclass(frozen=True)
class Export:
    side: Side
    settings: RankSettings
    method: str | None
    """For that method's own scores, and not a fusion."""
    top: int | None


def export(bundle: Bundle, out: Path, asked: Export, ray_address: str | None, progress: Progress) -> int:
    """Write the lists, and return the number of rows. Finished pieces wait beside `out` until all are there."""
    if out.resolve().is_relative_to(bundle.folder.resolve()):
        raise InvalidInputError(f"{out} is inside the bundle, which must not change; choose another --out")
    require_suffix(out)
    require_writable(out)
    catalog, entries, stack = bundle.catalog, bundle.manifest.methods, bundle.part(STACK)
    if asked.method:
        asked = replace(asked, settings=replace(asked.settings, methods=[asked.method], policy=Policy.UNION))
    methods = Fusion(catalog, entries, stack).methods(asked.settings)
    if asked.method and (reason := entries[methods[0]].abstention):
        raise InvalidInputError(f"{methods[0]} could not be fitted: {reason}")

    queries = side_runs(catalog, asked.side)
    key = hashlib.sha256(f"{bundle.digest} {asked} {len(queries)}".encode()).hexdigest()[:16]
    folder = out.with_name(f"{out.name}.{key}.pieces")
    paths = [folder / f"{number}.arrow" for number in range(len(queries))]
    missing = {path: own for path, own in zip(paths, queries, strict=True) if not path.exists()}
    if ray_address is None and len(catalog.drugs) * len(catalog.diseases) > WHOLE_CELLS:
        ray_address = "local"
    progress("ranking", 0, 1)
    with bundle.context(Runtime(ray_address=ray_address if missing else None)) as context:
        workers = open_workers(context)
        parts = workers.share({name: bundle.part(name) for name in methods if not entries[name].abstention})
        piece = partial(_piece, key, asked, entries, parts, workers.share(stack))
        pieces = workers.run(partial(piece, own) for own in missing.values())
        for columns, path in zip(tracked(pieces, "ranking", len(missing), progress), missing, strict=True):
            _store(path, pa.table(columns))
    rows = write_pair_table(out, catalog, tracked(_stored(paths), "writing", len(paths), progress))
    shutil.rmtree(folder)
    return rows


def _store(path: Path, table: pa.Table) -> None:
    options = pyarrow.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with replacing(path) as scratch, pyarrow.ipc.new_file(scratch, table.schema, options=options) as writer:
        writer.write_table(table)


def _stored(paths: list[Path]) -> Iterator[dict[str, Array]]:
    for path in paths:
        try:
            table = pyarrow.ipc.open_file(path).read_all()
        except pa.ArrowInvalid, OSError:
            path.unlink()
            raise InvalidInputError(f"{path} was damaged, and is removed; run the command again") from None
        yield {name: table[name].to_numpy() for name in table.column_names}


def _piece(
    key: str,
    asked: Export,
    entries: Mapping[str, MethodEntry],
    parts: Callable[[], Mapping[str, Part]],
    stack: Callable[[], Part],
    queries: Ints,
    worker: Worker,
) -> dict[str, Array]:
    catalog, side = worker.graph.catalog, asked.side
    if key not in worker.kept:
        context = Context(catalog, lambda: worker.graph, "", Runtime())
        rankers = {name: method_of(entries[name]).load(context, part) for name, part in parts().items()}
        worker.kept[key] = Bulk.of(catalog, rankers), Fusion(catalog, entries, stack())
    bulk, fusion = worker.kept[key]
    fused = fusion.fuse(side, queries, scores := bulk.tables(side, queries), asked.settings)
    if asked.method:
        [own] = (np.where(fused.hidden, np.nan, table) for table in scores.values())
        columns = {"rank": ranks(own), "score": own}
    else:
        details = fused.details()
        columns = {name: getattr(details, name) for name in ("rank", "score", "reliability", "mean_rank")}
        columns |= {f"rank_{name}": own for name, own in details.method_ranks.items()}
    chosen = [best_first(row, catalog.axis(side.other).id_order, asked.top) for row in columns["score"]]
    rows, candidates = np.repeat(np.arange(len(queries)), list(map(len, chosen))), np.concatenate(chosen)
    ends = {str(side): queries[rows], str(side.other): candidates}
    return ends | {name: own[rows, candidates] for name, own in (columns | {"known": fused.known}).items()}
