"""Storing what training makes, which may nest, as checksummed arrays and JSON. Nothing is pickled."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from consilience.bundle.manifest import checksum
from consilience.examples import Examples
from consilience.graph.pairs import Pairs
from consilience.methods import Part

INDEX = "index.json"
_RECORDS = {own.__name__: own for own in (Part, Examples, Pairs)}


def write_value(folder: Path, value: object) -> None:
    checksums: list[str] = []

    def described(own: Any) -> Any:
        if isinstance(own, np.ndarray):
            np.save(path := folder / f"{len(checksums)}.npy", own, allow_pickle=False)
            checksums.append(checksum(path))
            return {"array": [path.name, checksums[-1]]}
        if isinstance(own, sparse.csr_array):
            return {"sparse": described([(own.data, own.indices, own.indptr), own.shape])}
        if type(own) in _RECORDS.values():
            return {type(own).__name__: described(list(vars(own).values()))}
        if isinstance(own, dict | tuple):
            return {"dict": described(list(own.items()))} if isinstance(own, dict) else {"tuple": described(list(own))}
        return list(map(described, own)) if isinstance(own, list) else own

    folder.mkdir()
    text = json.dumps(described(value))
    (folder / INDEX).write_text(json.dumps([hashlib.sha256(text.encode()).hexdigest(), text]), encoding="utf-8")


def read_value(folder: Path) -> Any:
    """Raises OSError, ValueError or KeyError unless the folder is as it was written."""

    def made(own: dict[str, Any]) -> Any:
        [(kind, content)] = own.items()
        if kind == "array":
            if checksum(folder / content[0]) != content[1]:
                raise ValueError(content[0])
            return np.load(folder / content[0], allow_pickle=False)
        return {"dict": dict, "tuple": tuple}[kind](content) if kind in ("dict", "tuple") else makers[kind](*content)

    makers: dict[str, Callable[..., object]] = {**_RECORDS, "sparse": sparse.csr_array}
    digest, text = json.loads((folder / INDEX).read_bytes())
    if digest != hashlib.sha256(text.encode()).hexdigest():
        raise ValueError(INDEX)
    return json.loads(text, object_hook=made)
