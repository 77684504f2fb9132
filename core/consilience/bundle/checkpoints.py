"""What an unfinished training has fitted so far. It waits beside the bundle, for the next run to reuse."""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from consilience.bundle.values import read_value, write_value
from consilience.errors import InvalidInputError
from consilience.files import replacing
from consilience.methods import Part, Training


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reused: list[str] = []

    def fitted(self, training: Training, name: str, settings: object, fit: Callable[[], Part]) -> Part:
        """`fit`'s result, from an earlier run if that had the same graph, seed, settings, code and libraries.

        What `fit` made with `Training.once` is kept with it, as the folds need that too.
        """
        key = hashlib.sha256(f"{training.shared(_fingerprint)} {settings}".encode()).hexdigest()
        step = self.folder / f"{name}-{key[:16]}"
        with suppress(OSError, ValueError, KeyError):
            part, results = read_value(step)
            training.results |= {key: _giving(own) for key, own in results.items()}
            self.reused.append(name)
            return part  # type: ignore[no-any-return]
        shutil.rmtree(step, ignore_errors=True)
        before, part = set(training.results), fit()
        with replacing(step, folder=True) as scratch:
            write_value(scratch, (part, {key: give() for key, give in training.results.items() if key not in before}))
        return part


@contextmanager
def checkpoints(out: Path) -> Iterator[Checkpoints]:
    """Those of the bundle at `out`, for one training at a time. They are removed if the block ends well."""
    folder = out.resolve().with_name(f".{out.resolve().name}.partial")
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InvalidInputError(
                f"another training is writing {out}; wait for it, or choose another --out"
            ) from None
        except OSError:
            pass  # Some network file systems lock no folder.
        for unfinished in folder.glob(".*"):
            shutil.rmtree(unfinished)
        try:
            yield Checkpoints(folder)
        except BaseException:
            with suppress(OSError):
                folder.rmdir()
            raise
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        os.close(lock)


def _giving(value: object) -> Callable[[], object]:
    return lambda: value


def _fingerprint(training: Training) -> str:
    graph, catalog, digest = training.graph, training.catalog, hashlib.sha256()
    digest.update(f"{training.seed} {training.runtime.device} {graph.schema}".encode())
    for array in (*(own for links in graph.links.values() for own in links), *vars(catalog.indications).values()):
        digest.update(np.ascontiguousarray(array).data)
    for number in graph.annotations:
        digest.update(graph.confidences(2 * number).tobytes())
    digest.update(pa.RecordBatch.from_struct_array(catalog.nodes.table.to_struct_array().chunk(0)).serialize())
    digest.update(str(sorted(own.name for own in Path(np.__path__[0]).parent.glob("*.dist-info"))).encode())
    for name in sorted(own for own in sys.modules if own.startswith("consilience") and "." not in own):
        for source in sorted(Path(sys.modules[name].__path__[0]).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()
