"""Writing a bundle so that it appears whole or not at all."""

import ctypes
import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from consilience.arrays import Array
from consilience.bundle.manifest import MANIFEST, Manifest, checksum, write_manifest
from consilience.errors import InvalidInputError
from consilience.files import require_writable
from consilience.graph.graph import Graph
from consilience.methods import Part


def check_destination(folder: Path, replace: bool) -> None:
    """Refuse a place where writing a bundle would destroy something. Only a bundle is ever replaced."""
    require_writable(folder, folder=True)
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        own = {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["files"]}
    except OSError, ValueError, KeyError, TypeError:
        raise InvalidInputError(f"{folder} exists and is not a bundle; choose another --out") from None
    if not replace:
        raise InvalidInputError(f"{folder} already holds a bundle; choose another --out, or replace it with --force")
    if foreign := sorted(set(_files(folder)) - own):
        raise InvalidInputError(f"replacing {folder} would delete {foreign[0]}, which is not part of the bundle")


def write_bundle(
    folder: Path, graph: Graph, parts: Mapping[str, Part], manifest: Manifest, replace: bool, near: Path | None = None
) -> str:
    """Write beside the destination, or in a folder `near` it, then rename. Returns the digest."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=near or folder.parent) as scratch:
        new = Path(scratch, "new")
        _write_graph(new, graph)
        for name, part in parts.items():
            _write_arrays(new / "methods" / name, part.arrays)
            (new / "methods" / name / "facts.json").write_text(json.dumps(part.facts), encoding="utf-8")
        files = {name: checksum(new / name) for name in _files(new)}
        digest = write_manifest(new, manifest.model_copy(update={"files": files}))
        for name in _files(new):
            with (new / name).open("rb") as file:
                os.fsync(file)
        check_destination(folder, replace)
        if not folder.exists():
            new.rename(folder)
        elif not _exchanged(new, folder):
            # A kill between the two renames leaves the old bundle in plain sight.
            old = folder.rename(folder.with_name(f"{folder.name}.replaced-{digest[:8]}"))
            try:
                new.rename(folder)
            finally:
                old.rename(Path(scratch, "old") if folder.exists() else folder)
    return digest


def _exchanged(one: Path, other: Path) -> bool:
    """Swap two folders in one step, as Linux can on most file systems, so that a kill never finds neither in place."""
    here, exchange, rename = -100, 2, getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and not rename(here, bytes(one), here, bytes(other), exchange)


def _files(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _write_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    folder.mkdir(parents=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)


def _write_graph(folder: Path, graph: Graph) -> None:
    catalog = graph.catalog
    _write_arrays(
        folder / "catalog", {"indications": np.stack([catalog.indications.drugs, catalog.indications.diseases])}
    )
    (folder / "catalog/schema.json").write_text(json.dumps(asdict(catalog.schema), indent=1), encoding="utf-8")
    pq.write_table(catalog.nodes.table, folder / "catalog/nodes.parquet")
    links = {f"{step}.{name}": array for step, own in graph.links.items() for name, array in own._asdict().items()}
    _write_arrays(folder / "edges", links)
    for metaedge, table in graph.annotations.items():
        pq.write_table(table, folder / f"edges/{2 * metaedge}.parquet")
