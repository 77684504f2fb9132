"""How long work tells its caller where it stands."""

from collections.abc import Callable, Iterable, Iterator

type Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def labelled(progress: Progress, label: str) -> Progress:
    """Report each stage as a part of something larger."""
    return lambda stage, done, total: progress(f"{label}: {stage}", done, total)


def tracked[T](items: Iterable[T], stage: str, total: int, progress: Progress) -> Iterator[T]:
    """Yield the items, reporting each as done once the caller asks for the next."""
    progress(stage, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        progress(stage, done, total)
