"""Opening a bundle. Each file is checked against the manifest before it is used."""

import json
from collections.abc import Container
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from consilience.arrays import Array
from consilience.bundle.manifest import checksum, read_manifest
from consilience.errors import BundleError
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph
from consilience.graph.links import Links
from consilience.graph.nodes import Nodes
from consilience.graph.pairs import Pairs
from consilience.graph.schema import Schema
from consilience.methods import Context, Part, Runtime


class Bundle:
    """Loads a part only when it is asked for, so each service maps just what it needs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest, self.digest = read_manifest(folder)

    @cached_property
    def catalog(self) -> Catalog:
        schema = TypeAdapter(Schema).validate_json(self._verified("catalog/schema.json").read_bytes())
        nodes = Nodes(self._table("catalog/nodes.parquet"), schema.kinds)
        return Catalog(schema, nodes, Pairs(*self._array("catalog/indications.npy")))

    @cached_property
    def graph(self) -> Graph:
        return self.graph_of(range(len(self.catalog.schema.metaedges)))

    def graph_of(self, metaedges: Container[int]) -> Graph:
        """A graph that can be asked only about these metaedges."""
        steps = [step for step in self.catalog.schema.steps if step >> 1 in metaedges]
        links = {step: Links(*(self._array(f"edges/{step}.{name}.npy") for name in Links._fields)) for step in steps}
        annotated = [step for step in steps if f"edges/{step}.parquet" in self.manifest.files]
        return Graph(self.catalog, links, {step >> 1: self._table(f"edges/{step}.parquet") for step in annotated})

    def has_part(self, name: str) -> bool:
        return f"methods/{name}/facts.json" in self.manifest.files

    def part(self, name: str) -> Part:
        files = [file for file in self.manifest.files if file.startswith(f"methods/{name}/") and file.endswith(".npy")]
        facts = json.loads(self._verified(f"methods/{name}/facts.json").read_bytes())
        return Part({Path(file).stem: self._array(file) for file in files}, facts)

    def context(self, runtime: Runtime) -> Context:
        return Context(self.catalog, lambda: self.graph, self.digest, runtime)

    def _array(self, name: str) -> Array:
        return np.asarray(np.load(self._verified(name), mmap_mode="r", allow_pickle=False))

    def _table(self, name: str) -> pa.Table:
        return pq.ParquetFile(self._verified(name)).read()

    def _verified(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file():
            raise BundleError(f"{path} is missing from the bundle")
        if checksum(path) != self.manifest.files.get(name):
            raise BundleError(f"{path} is damaged or was altered: it does not match the manifest's checksum")
        return path
