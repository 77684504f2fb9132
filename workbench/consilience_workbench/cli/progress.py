"""Showing progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from consilience.progress import Progress
from consilience_workbench.cli.terminal import note

LOG_SECONDS = 15.0


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line when the part before a stage's colon changes, and now and then after."""
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


class _LogLines:
    def __init__(self) -> None:
        self._subject = ""
        self._due = 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        subject = stage.partition(":")[0]
        if subject != self._subject or time.monotonic() > self._due:
            note(f"{stage} ({done / total:.0%})" if done else stage)
            self._subject, self._due = subject, time.monotonic() + LOG_SECONDS
