"""What all benchmarks share: their command line, the clock, and tables that print as they are measured."""

import argparse
import time
from collections.abc import Callable


def arguments(doc: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


class Table:
    """Prints a heading whenever the columns change."""

    def __init__(self) -> None:
        self._columns: list[str] = []

    def row(self, **cells: object) -> None:
        if self._columns != list(cells):
            self._columns = list(cells)
            print("\n" + "\t".join(cells))
        print(*map(_cell, cells.values()), sep="\t", flush=True)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return value
